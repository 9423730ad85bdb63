import { getNumber, getText } from '../client/records.ts';
import { findExport } from './shared/exports.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

export const snapshot: AzureKind = {
  name: 'snapshot',
  type: 'Microsoft.Compute/snapshots',
  ...DISKS_API,
  listing: 'if-offered',
  describe(record) {
    const usage = { diskGb: getNumber(record, 'properties.diskSizeGB') };
    return {
      traits: { holdsData: true, usage, protection: findExport(record), purpose: { type: 'copy' } },
      unusedEvidence: findExport(record) ? undefined : 'neither its disk nor a disk that was created from it is in use',
      copyOf: getText(record, 'properties.creationData.sourceResourceId'),
    };
  },
};
