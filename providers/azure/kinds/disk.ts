import type { Purpose } from 'cloudreap/plugin';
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
        purpose: purposeOf(record, usedBy.length > 0),
      },
      usedBy,
      groupEvidence: csi ? 'CSI disk in' : undefined,
    };
  },
};

/** A machine's data disk has none: it may be meant to outlive the machine. */
function purposeOf(record: ArmRecord, isAttached: boolean): Purpose | undefined {
  const state = textAt(record, 'properties.diskState') ?? 'Unattached';
  const inUse = isAttached ? 'is attached' : state === 'Unattached' ? undefined : `has the state ${state}`;
  if (!isFromCsi(record)) {
    const machine = /^(.+)_OSDisk$/i.exec(record.name)?.[1];
    return machine === undefined ? undefined : { type: 'machine-part', machines: [machine], inUse };
  }
  const [volume, namespace, claim] = ['pv-name', 'pvc-namespace', 'pvc-name'].map((key) =>
    tagOf(record, `kubernetes.io-created-for-${key}`),
  );
  const objects = namespace && claim ? [`persistentvolumeclaim ${namespace}/${claim}`] : undefined;
  return { type: 'data', names: volume ? [volume] : undefined, objects, inUse };
}
