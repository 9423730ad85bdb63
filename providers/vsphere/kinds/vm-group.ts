import { createDrsKind } from './shared/drs.ts';
import type { VsphereKind } from './shared/kind.ts';

export const vmGroup: VsphereKind = createDrsKind('vm-group', 'groups');
