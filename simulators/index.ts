import type { Io } from '../src/cli/io.ts';

/** The demo of each provider. A simulator is loaded only when its demo runs. */
export const demos: Io['demos'] = {
  openstack: async () => (await import('./openstack/demo.ts')).demo(),
  azure: async () => (await import('./azure/demo.ts')).startDemo(),
  vsphere: async () => (await import('./vsphere/demo.ts')).startDemo(),
};
