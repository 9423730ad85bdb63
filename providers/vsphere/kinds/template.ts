import type { EntityData } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { vm } from './vm.ts';

/** A VM that has been marked as one. The VM's file describes both. */
export const template: VsphereKind<EntityData> = {
  ...vm,
  name: 'template',
  describe: () => [],
  actions: { ...vm.actions, reportsIdle: false },
};
