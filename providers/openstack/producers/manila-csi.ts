// The Manila CSI driver. It knows its cluster only by its own `--cluster-id`, and does not record that on snapshots.
import type { Producer } from './producer.ts';
import { matchMetadata } from './shared/patterns.ts';

const CLUSTER_KEY = 'manila.csi.openstack.org/cluster';
const SNAPSHOT_DESCRIPTION = 'snapshotted-by=manila.csi.openstack.org';

export const manilaCsi: Producer = {
  name: 'manila-csi',
  source: 'https://github.com/kubernetes/cloud-provider-openstack/tree/c453fb7/pkg/csi/manila',
  sign: /manila\.csi\.openstack\.org$/,
  mayHaveMade: ({ metadata }, kind) => kind === 'share' && Boolean(metadata?.[CLUSTER_KEY]),
  claims: { share: (share) => matchMetadata(share, CLUSTER_KEY, 'controller') },
  storage: { driver: 'csi', hasMade: { 'share-snapshot': ({ description }) => description === SNAPSHOT_DESCRIPTION } },
};
