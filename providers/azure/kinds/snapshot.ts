import { numberAt, textAt } from '../client/records.ts';
import { isFromCsi } from './disk.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

export const snapshot: AzureKind = {
  name: 'snapshot',
  type: 'Microsoft.Compute/snapshots',
  ...DISKS_API,
  listing: 'if-offered',
  describe(record) {
    const usage = { diskGb: numberAt(record, 'properties.diskSizeGB') };
    const csi = isFromCsi(record);
    return {
      traits: { holdsData: true, usage, producer: csi ? 'disk-csi' : undefined, purpose: { type: 'copy' } },
      copyOf: textAt(record, 'properties.creationData.sourceResourceId'),
      groupEvidence: csi ? 'CSI snapshot in' : undefined,
    };
  },
};
