import type { Facts } from '../facts.ts';
import type { Producer, Subject } from './producer.ts';

const CREATED_FOR = 'kubernetes.io-created-for-';

/** The Azure Disk CSI driver, and the in-tree plugin before it. Neither names a cluster. */
export const diskCsi: Producer = {
  name: 'disk-csi',
  source: 'https://github.com/kubernetes-sigs/azuredisk-csi-driver/tree/master/pkg/azureconstants',
  hasMade: (subject) => (subject.kind === 'disk' || subject.kind === 'snapshot') && hasDriversTags(subject),
  describe: {
    disk: (subject, facts) => (hasDriversTags(subject) ? describeVolume(subject, facts) : undefined),
    snapshot: (subject) => (hasDriversTags(subject) ? { groupEvidence: 'CSI snapshot in' } : undefined),
  },
};

function hasDriversTags({ tags }: Subject): boolean {
  const creator = tags.get('k8s-azure-created-by') ?? tags.get('created-by');
  return creator === 'kubernetes-azure-dd' || tags.has(`${CREATED_FOR}pv-name`);
}

function describeVolume({ tags }: Subject, { inUse }: Facts): Facts {
  const volume = tags.get(`${CREATED_FOR}pv-name`);
  const namespace = tags.get(`${CREATED_FOR}pvc-namespace`);
  const claim = tags.get(`${CREATED_FOR}pvc-name`);
  const objects = namespace && claim ? [`persistentvolumeclaim ${namespace}/${claim}`] : undefined;
  return {
    traits: { holdsData: true, purpose: { type: 'data', names: volume ? [volume] : undefined, objects, inUse } },
    renamed: false,
    groupEvidence: 'CSI disk in',
  };
}
