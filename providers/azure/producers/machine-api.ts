import type { Producer, Subject } from './producer.ts';
import { isOpenShiftMachineName, MACHINE_PART_NAMES } from './shared/names.ts';

/** OpenShift's Machine API. From 4.13 it writes the installer's tag in place of its own. */
export const machineApi: Producer = {
  name: 'machine-api',
  source: 'https://github.com/openshift/machine-api-provider-azure/tree/main/pkg/cloud/azure',
  ownershipTagPrefixes: ['kubernetes.io-cluster-'],
  hasMade: ({ kind, owners }) => kind === 'virtual-machine' && owners.length > 0,
  describe: {
    'virtual-machine': (subject) => (isControlPlane(subject) ? { traits: { urgent: true } } : undefined),
  },
  isNamedFor: {
    disk: (name, cluster) => isOpenShiftMachineName(name, cluster, '_OSDisk'),
    'network-interface': (name, cluster) => isOpenShiftMachineName(name, cluster, '-nic'),
  },
  machinePartNames: MACHINE_PART_NAMES,
};

/** The cluster's id may itself contain a word such as "master", so only the rest of the name is checked. */
function isControlPlane({ record: { name }, owners }: Subject): boolean {
  const cluster = owners.find((id) => name.startsWith(`${id}-`)) ?? '';
  return /-(master|control-?plane|bootstrap)(-|\d|$)/.test(name.slice(cluster.length));
}
