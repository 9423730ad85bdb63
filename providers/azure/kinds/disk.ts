import { type ArmRecord, getNumber, getText, getTexts, parseTime } from '../client/records.ts';
import { findMachineIn } from '../marks/names.ts';
import { findExport } from './shared/exports.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

/** The names that Azure itself generates for an OS disk. */
const GENERATED_NAME = /_(osdisk_|disk)\d+_[0-9a-f]{32}$/i;

export const disk: AzureKind = {
  name: 'disk',
  type: 'Microsoft.Compute/disks',
  ...DISKS_API,
  listing: 'always',
  reportsIdle: true,
  needs: ['virtual-machine'],
  describe(record) {
    const usedBy = getTexts(record, 'managedBy', 'managedByExtended');
    const machine = findMachineIn(disk.name, record.name);
    const isOsDisk = Boolean(getText(record, 'properties.osType') ?? machine) || /_osdisk_/i.test(record.name);
    const hasUsualName = machine !== undefined || GENERATED_NAME.test(record.name);
    // A disk cannot be renamed, so a person who sets an OS disk aside makes a copy, which may have the original's tags.
    const renamed = isOsDisk && (!hasUsualName || isCopy(record));
    const inUse = usedBy.length ? 'is attached' : describeUse(record);
    return {
      traits: {
        holdsData: !isOsDisk || (renamed && !usedBy.length),
        idle: inUse ? undefined : 'it is not attached to a virtual machine',
        // The time changes when the disk is attached or detached, and when its machine is started or deallocated.
        idleSince: /^(Unattached|Reserved)$/.test(getText(record, 'properties.diskState') ?? '')
          ? parseTime(getText(record, 'properties.LastOwnershipUpdateTime'))
          : undefined,
        billing: { diskType: getText(record, 'sku.name') },
        protection: findExport(record),
        usage: { diskGb: getNumber(record, 'properties.diskSizeGB') },
        // A machine's data disk gets no `purpose`, and so is never an orphan, because it may be meant to outlive the
        // machine.
        purpose: machine === undefined ? undefined : { type: 'machine-part', machines: [machine], inUse, renamed },
      },
      unusedEvidence: usedBy.length ? 'it is attached only to a virtual machine that is not running' : undefined,
      createdFrom: getTexts(
        record,
        'properties.creationData.sourceResourceId',
        'properties.creationData.imageReference.id',
      ),
      inUse,
      renamed,
      usedBy,
    };
  },
};

function isCopy(record: ArmRecord): boolean {
  return /^(Copy|CopyStart|Restore)$/i.test(getText(record, 'properties.creationData.createOption') ?? '');
}

/** A detached disk can be in use too, as Site Recovery's replicas are. */
function describeUse(record: ArmRecord): string | undefined {
  const state = getText(record, 'properties.diskState') ?? 'Unattached';
  return state === 'Unattached' ? undefined : `is in the state ${state}`;
}
