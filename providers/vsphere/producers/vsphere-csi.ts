import type { SignOfLife } from 'cloudreap/plugin';
import type { Volume } from '../client/volumes.ts';
import type { Producer, ScanView } from './producer.ts';

function describePod({ pod }: Volume): string {
  return `is used by the pod ${pod}, according to CNS`;
}

/**
 * Finds the volumes whose pod records are plausible. The driver records each running pod on its volumes, and nothing
 * removes the record when the whole cluster dies. A real pod needs a running VM with its block volumes attached.
 */
export function findCurrentPods(
  { entities, volumes }: ScanView,
  fits: (id: string) => boolean,
): Map<string, SignOfLife> {
  const used = [...volumes.values()].filter(({ pod, clusters }) => pod && clusters.some(fits));
  const vms = used.length ? [...entities.values()].flatMap(({ machine }) => machine ?? []) : [];
  const running = vms.filter(({ powerState }) => powerState === 'poweredOn');
  const attached = new Set(running.flatMap(({ disks = [] }) => disks.map(({ volumeId }) => volumeId)));
  const isStale = ({ id, isFileVolume }: Volume): boolean => (isFileVolume ? !running.length : !attached.has(id));
  const staleIds = new Set(used.filter(isStale).flatMap(({ clusters }) => clusters));
  const current = used.filter(({ clusters }) => !clusters.some((id) => staleIds.has(id)));
  return new Map(current.map((volume) => [volume.id, { reason: describePod(volume), isCurrent: true }]));
}

export const vsphereCsi: Producer = {
  name: 'vsphere-csi',
  source: 'https://github.com/kubernetes-sigs/vsphere-csi-driver/blob/master/pkg/syncer/fullsync.go',

  claimVolume: ({ clusters }) =>
    clusters.map((cluster) => ({
      cluster,
      strength: 'mark',
      evidence: `CNS cluster id ${cluster}`,
      nameKind: 'controller',
    })),

  findSignsOfLife({ volumes }) {
    const used = [...volumes.values()].filter(({ pod }) => pod);
    return new Map(used.map((volume) => [volume.id, { reason: describePod(volume) }]));
  },

  tagHazard: {
    volume: {
      reason: "the vSphere CSI driver resets a volume's labels to those of its PersistentVolume every 30 minutes",
      endsWithCluster: true,
      remedy: 'label a PersistentVolume with cloudreap-keep=whole-cluster. The driver copies the label to its volume',
    },
  },
};
