import { numberAt } from '../client/records.ts';
import { isFromCsi } from './disk.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

export const snapshot: AzureKind = {
  name: 'snapshot',
  type: 'Microsoft.Compute/snapshots',
  ...DISKS_API,
  listing: 'if-offered',
  describe(record) {
    const traits = { holdsData: true, usage: { diskGb: numberAt(record, 'properties.diskSizeGB') } };
    return isFromCsi(record)
      ? { traits: { ...traits, producer: 'disk-csi' }, groupEvidence: 'CSI snapshot in' }
      : { traits };
  },
};
