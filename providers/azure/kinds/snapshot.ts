import { type ArmRecord, numberAt } from '../client/records.ts';
import { isFromCsi } from './disk.ts';
import { type AzureKind, DISKS_API, type Facts } from './shared/kind.ts';

export const snapshot: AzureKind = {
  name: 'snapshot',
  type: 'Microsoft.Compute/snapshots',
  service: 'compute',
  apiVersion: DISKS_API,
  listing: 'if-offered',
  describe(record: ArmRecord): Facts {
    const traits = { holdsData: true, usage: { diskGb: numberAt(record, 'properties.diskSizeGB') } };
    return isFromCsi(record)
      ? { traits: { ...traits, producer: 'disk-csi' }, groupEvidence: 'CSI snapshot in' }
      : { traits };
  },
};
