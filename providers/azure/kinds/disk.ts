import { type Item, numberAt, tagOf, textAt, textsAt } from '../client/records.ts';
import { isMachinePart } from '../marks/names.ts';
import { DISKS_API, type Facts, type Spec } from './shared/kind.ts';

/** The driver, and the in-tree plugin before it, name no cluster. */
function isFromCsi(item: Item): boolean {
  const creator = tagOf(item, 'k8s-azure-created-by') ?? tagOf(item, 'created-by');
  return creator === 'kubernetes-azure-dd' || tagOf(item, 'kubernetes.io-created-for-pv-name') !== undefined;
}

export const disk: Spec = {
  kind: 'disk',
  type: 'Microsoft.Compute/disks',
  service: 'compute',
  apiVersion: DISKS_API,
  listing: 'always',
  needs: ['virtual-machine'],
  isNamedFor: (name, cluster) => isMachinePart(name, cluster, '_OSDisk'),
  describe(item: Item): Facts {
    const usedBy = textsAt(item, 'managedBy', 'managedByExtended');
    const csi = isFromCsi(item);
    return {
      traits: {
        holdsData: csi || !(textAt(item, 'properties.osType') || /_osdisk(_|$)/i.test(item.name)),
        idle: usedBy.length ? undefined : 'attached to no machine',
        producer: csi ? 'disk-csi' : undefined,
        usage: { diskGb: numberAt(item, 'properties.diskSizeGB') },
      },
      usedBy,
      groupEvidence: csi ? 'CSI disk in' : undefined,
    };
  },
};

export const snapshot: Spec = {
  kind: 'snapshot',
  type: 'Microsoft.Compute/snapshots',
  service: 'compute',
  apiVersion: DISKS_API,
  listing: 'if-offered',
  describe(item: Item): Facts {
    const traits = { holdsData: true, usage: { diskGb: numberAt(item, 'properties.diskSizeGB') } };
    return isFromCsi(item)
      ? { traits: { ...traits, producer: 'disk-csi' }, groupEvidence: 'CSI snapshot in' }
      : { traits };
  },
};
