import type { SignOfLife } from 'cloudreap/plugin';
import type { Machine } from '../client/inventory.ts';
import type { Producer, ScanView } from './producer.ts';
import { findCurrentPods } from './vsphere-csi.ts';

/** Rancher's CSI chart uses the id of the management cluster object as the CNS cluster id. */
function isClusterId(id: string): boolean {
  return /^c-([a-z0-9]{5}|m-[a-z0-9]{8})$/.test(id);
}

/** The node driver uploads the node's cloud-init data under this name, and mounts it. */
function isNode({ iso }: Machine): boolean {
  return iso?.endsWith('/user-data.iso') ?? false;
}

/**
 * A node does not say which cluster it is in, so any Rancher node, running or not, may belong to any Rancher cluster.
 */
function findPossibleNodes({ entities, volumes }: ScanView): Map<string, SignOfLife> {
  const own = [...volumes.values()].filter(({ clusters }) => clusters.some(isClusterId));
  const node = own.length ? [...entities.values()].find(({ machine }) => machine && isNode(machine)) : undefined;
  if (!node) return new Map();
  const sign = { reason: `has a Rancher cluster's id, and the Rancher node ${node.name} could be in that cluster` };
  return new Map(own.map(({ id }) => [id, sign]));
}

export const rancher: Producer = {
  name: 'rancher',
  source: 'https://github.com/rancher/machine/tree/master/drivers/vmwarevsphere',
  hasMadeVm: (_name, machine) => isNode(machine),
  findSignsOfLife: (scan) => new Map([...findPossibleNodes(scan), ...findCurrentPods(scan, isClusterId)]),
};
