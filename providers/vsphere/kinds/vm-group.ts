import { drsKind } from './shared/drs.ts';
import type { VsphereKind } from './shared/kind.ts';

export const vmGroup: VsphereKind = drsKind('vm-group', 'groups');
