import { ignoreGone } from '../client/faults.ts';
import { TASK_SERVICE } from '../client/services.ts';
import { buildCnsCall, buildIdElement, readSnapshots, type Snapshot } from '../client/volumes.ts';
import { element } from '../client/xml.ts';
import { VOLUME_TRAITS } from '../producers/registry.ts';
import type { Listing } from '../scan/listings.ts';
import type { VsphereKind } from './shared/kind.ts';
import type { VolumeData } from './volume.ts';

const SNAPSHOTS: Listing<Snapshot> = {
  service: 'volumes',
  scope: 'volume snapshots',
  read: ({ tasks }, signal) => readSnapshots(tasks, signal),
};

export const volumeSnapshot: VsphereKind<VolumeData> = {
  name: 'volume-snapshot',
  service: TASK_SERVICE,
  lists: [SNAPSHOTS],
  describe: ({ vcenter, all, volumes }) =>
    all(SNAPSHOTS).flatMap(({ id, volumeId, name, createdAt }) => {
      const volume = volumes.get(volumeId);
      if (!volume) return [];
      const key = vcenter.key('volume-snapshot', `${volumeId}+${id}`);
      const parent = vcenter.key('volume', volumeId);
      return {
        key,
        kind: 'volume-snapshot',
        id,
        name,
        createdAt,
        // The snapshot may be older than the cluster, because its volume may have served an earlier one.
        dating: 'doubtful',
        claims: [],
        inherits: [{ from: [parent], evidence: 'snapshot of' }],
        links: [
          { relation: 'uses', to: parent },
          { relation: 'keeps', from: parent, to: key },
        ],
        needs: [vcenter.scope('inventory'), vcenter.scope('tags')],
        holdsData: true,
        idleUnlessUsed: { evidence: 'its volume is idle' },
        producer: VOLUME_TRAITS.producer,
        purpose: { type: 'copy', copyOf: parent },
        data: { vcenter, volume },
      };
    }),
  actions: {
    // A snapshot needs no re-read: it has no tags of its own, and its volume is checked before it.
    isConditional: () => true,
    remove: ({ id, data }, context) =>
      data.vcenter.runExclusively(data.volume.id, () => {
        const spec = element(
          'snapshotDeleteSpecs',
          buildIdElement('volumeId', data.volume.id),
          buildIdElement('snapshotId', id),
        );
        return ignoreGone(data.vcenter.tasks.run(buildCnsCall('CnsDeleteSnapshots', [spec], context.signal)));
      }),
  },
};
