import type { EntityData } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { vm } from './vm.ts';

/**
 * A VM that has been converted to a template. vm.ts describes both kinds. A clone does not record its template, so a
 * template is never known to be idle.
 */
export const template: VsphereKind<EntityData> = {
  ...vm,
  name: 'template',
  describe: () => [],
  actions: { ...vm.actions, reportsIdle: false, inspectIdleness: undefined },
};
