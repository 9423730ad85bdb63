import { type ArmRecord, numberAt, tagOf, textAt, textsAt } from '../client/records.ts';
import { isMachinePart } from '../marks/names.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

/** The driver, and the in-tree plugin before it, name no cluster. */
export function isFromCsi(record: ArmRecord): boolean {
  const creator = tagOf(record, 'k8s-azure-created-by') ?? tagOf(record, 'created-by');
  return creator === 'kubernetes-azure-dd' || tagOf(record, 'kubernetes.io-created-for-pv-name') !== undefined;
}

export const disk: AzureKind = {
  name: 'disk',
  type: 'Microsoft.Compute/disks',
  ...DISKS_API,
  listing: 'always',
  needs: ['virtual-machine'],
  isNamedFor: (name, cluster) => isMachinePart(name, cluster, '_OSDisk'),
  describe(record) {
    const usedBy = textsAt(record, 'managedBy', 'managedByExtended');
    const csi = isFromCsi(record);
    return {
      traits: {
        holdsData: csi || !(textAt(record, 'properties.osType') || /_osdisk(_|$)/i.test(record.name)),
        idle: usedBy.length ? undefined : 'attached to no machine',
        producer: csi ? 'disk-csi' : undefined,
        usage: { diskGb: numberAt(record, 'properties.diskSizeGB') },
      },
      usedBy,
      groupEvidence: csi ? 'CSI disk in' : undefined,
    };
  },
};
