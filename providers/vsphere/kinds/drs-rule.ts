import { drsKind } from './shared/drs.ts';
import type { VsphereKind } from './shared/kind.ts';

export const drsRule: VsphereKind = drsKind('drs-rule', 'rules');
