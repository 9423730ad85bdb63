import type { SignOfLife } from 'cloudreap/plugin';
import type { Volume } from '../client/volumes.ts';
import type { Producer } from './producer.ts';

const EXTENSION = 'com.vmware.vcenter.wcp';
const ID_PREFIX = 'vSphereSupervisorID-';
/** CNS records the first for the Supervisor itself, and the second for each guest cluster on it. */
const FLAVORS = new Set(['WORKLOAD', 'GUEST_CLUSTER']);

/** A Supervisor's VMs do not show the cluster id of its volumes, so finding no VM does not mean that it is dead. */
const MANAGED: SignOfLife = { reason: 'is managed by a vSphere Supervisor', isCurrent: true };

function isManaged({ clusters, flavors = [] }: Volume): boolean {
  return flavors.some((flavor) => FLAVORS.has(flavor)) || clusters.some((id) => id.startsWith(ID_PREFIX));
}

/** The Kubernetes control plane that is built into vSphere, with its guest clusters. It deletes its own resources. */
export const supervisor: Producer = {
  name: 'vsphere-supervisor',
  source: 'https://github.com/kubernetes-sigs/vsphere-csi-driver/tree/master/pkg/csi/service/wcp',
  hasMadeVm: (_name, { managedBy }) => managedBy === EXTENSION,
  findSignsOfLife: ({ volumes }) => new Map([...volumes.values()].filter(isManaged).map(({ id }) => [id, MANAGED])),
};
