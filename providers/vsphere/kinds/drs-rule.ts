import { createDrsKind } from './shared/drs.ts';
import type { VsphereKind } from './shared/kind.ts';

export const drsRule: VsphereKind = createDrsKind('drs-rule', 'rules');
