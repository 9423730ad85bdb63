import type { Purpose } from 'cloudreap/plugin';
import { type ArmRecord, numberAt, tagOf, textAt, textsAt } from '../client/records.ts';
import { isMachinePart } from '../marks/names.ts';
import { type AzureKind, DISKS_API } from './shared/kind.ts';

/** The driver, and the in-tree plugin before it, name no cluster. */
export function isFromCsi(record: ArmRecord): boolean {
  const creator = tagOf(record, 'k8s-azure-created-by') ?? tagOf(record, 'created-by');
  return creator === 'kubernetes-azure-dd' || tagOf(record, 'kubernetes.io-created-for-pv-name') !== undefined;
}

/** `<machine>_OSDisk` from OpenShift and Cluster API, and the names that Azure itself generates. */
const OS_DISK_NAME = /_osdisk$|_(osdisk_|disk)\d+_[0-9a-f]{32}$/i;

/** A disk cannot be renamed, so a person who sets an OS disk aside makes a copy, which may have the original's tags. */
function isSetAside(record: ArmRecord): boolean {
  const origin = textAt(record, 'properties.creationData.createOption') ?? '';
  return !OS_DISK_NAME.test(record.name) || /^(Copy|CopyStart|Restore)$/i.test(origin);
}

export const disk: AzureKind = {
  name: 'disk',
  type: 'Microsoft.Compute/disks',
  ...DISKS_API,
  listing: 'always',
  reportsIdle: true,
  needs: ['virtual-machine'],
  isNamedFor: (name, cluster) => isMachinePart(name, cluster, '_OSDisk'),
  describe(record) {
    const usedBy = textsAt(record, 'managedBy', 'managedByExtended');
    const csi = isFromCsi(record);
    const isOsDisk = Boolean(textAt(record, 'properties.osType')) || /_osdisk(_|$)/i.test(record.name);
    const renamed = !csi && isOsDisk && isSetAside(record);
    const inUse = usedBy.length ? 'is attached' : useOf(record);
    return {
      traits: {
        holdsData: csi || !isOsDisk || (renamed && !usedBy.length),
        idle: inUse ? undefined : 'attached to no machine',
        producer: csi ? 'disk-csi' : undefined,
        usage: { diskGb: numberAt(record, 'properties.diskSizeGB') },
        purpose: purposeOf(record, inUse, renamed),
      },
      renamed,
      usedBy,
      groupEvidence: csi ? 'CSI disk in' : undefined,
    };
  },
};

/** A detached disk can be in use too, as Site Recovery's replicas are. */
function useOf(record: ArmRecord): string | undefined {
  const state = textAt(record, 'properties.diskState') ?? 'Unattached';
  return state === 'Unattached' ? undefined : `has the state ${state}`;
}

/** A machine's data disk has none: it may be meant to outlive the machine. */
function purposeOf(record: ArmRecord, inUse: string | undefined, renamed: boolean): Purpose | undefined {
  if (!isFromCsi(record)) {
    const machine = /^(.+)_OSDisk$/i.exec(record.name)?.[1];
    return machine === undefined ? undefined : { type: 'machine-part', machines: [machine], inUse, renamed };
  }
  const [volume, namespace, claim] = ['pv-name', 'pvc-namespace', 'pvc-name'].map((key) =>
    tagOf(record, `kubernetes.io-created-for-${key}`),
  );
  const objects = namespace && claim ? [`persistentvolumeclaim ${namespace}/${claim}`] : undefined;
  return { type: 'data', names: volume ? [volume] : undefined, objects, inUse };
}
