// Other people's resources that have the cluster's tag because a tool copied it, or that were made from its image.
import { randomUUID } from 'node:crypto';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { type ClusterBuilder, csiFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { failing } from './faults.ts';

const SLOWER = 'the lab would only be slower';
const VELERO = { 'velero.io/backup': 'nightly-1', 'velero.io/pv': 'pvc-1' };

const restored = (builder: ClusterBuilder) =>
  builder.persistentVolume(A, { metadata: { src_backup_id: randomUUID() } });
const rhcos = (builder: ClusterBuilder) => builder.bootableImage(`${A}-rhcos`, { tags: [clusterTag(A)] });

export const copies: Scenario[] = [
  {
    name: 'copies: a Velero snapshot holds its volume, and a Velero clone outlives its own',
    exit: 3,
    async build({ gone, kept }) {
      const { metadata } = csiFields(A, VELERO);
      const snapshotted = await kept.persistentVolume(A);
      const cloned = await gone.persistentVolume(A);
      const snapshot = await kept.snapshot(`${snapshotted.id}.snap.4711`, snapshotted, { metadata });
      const clone = await kept.volume(`${cloned.id}.clone.4712`, { source_volid: cloned.id, metadata });
      return { verdicts: { kept: [snapshot, clone] }, says: ['velero.io/'] };
    },
  },
  {
    name: "copies: Velero's backups and shares, and the janitor's mark, block nothing",
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A, { metadata: { 'not-velero.io/backup': '1', 'velero.iox': '1' } });
      const spared = [
        await kept.backup(`${volume.id}.backup.4711`, volume, csiFields(A, VELERO)),
        await kept.persistentShare(A, VELERO),
        await kept.persistentVolume(A, { metadata: { 'velero.io-backup': 'nightly-1' } }),
        await kept.floatingIp(undefined, { tags: [clusterTag(A), 'janitor:keep'] }),
      ];
      return { verdicts: { kept: spared } };
    },
  },
  {
    name: "copies: a restored volume goes only if the cluster's machine carries it",
    async build({ gone, kept }) {
      const [ours, theirs] = await Promise.all([
        gone.server(`${A}-master-0`, [], { tags: [clusterTag(A)] }),
        kept.server('forensics', []),
      ]);
      await gone.attach(await restored(gone), ours);
      await kept.attach(await restored(kept), theirs);
      const idle = await restored(kept);
      return { verdicts: { suspected: [idle] }, says: ['--include'] };
    },
  },
  {
    name: "copies: a restored volume that cloudreap has tagged is blocked by another cluster's id in its CSI metadata",
    exit: 3,
    async build({ gone, kept }) {
      const metadata = { src_backup_id: randomUUID(), 'cloudreap-cluster': A };
      await gone.persistentVolume(A, { metadata });
      await kept.persistentVolume(B, { metadata });
      return { says: [B] };
    },
  },
  {
    name: "copies: the image that a neighbour's server was made from stays",
    exit: 3,
    async build({ gone, kept }) {
      const imageRef = (await rhcos(kept)).id;
      await Promise.all([
        gone.server(`${A}-master-0`, [], { tags: [clusterTag(A)], imageRef }),
        kept.server(`${B}-master-0`, [], { tags: [clusterTag(B)], imageRef }),
      ]);
      return { says: [`${B}-master-0`] };
    },
  },
  {
    name: "copies: the image that a neighbour's root volume was made from stays",
    exit: 3,
    async build({ kept }) {
      const rootVolume = await kept.rootVolume(`${B}-master-0`, { imageRef: (await rhcos(kept)).id });
      await kept.server(`${B}-master-0`, [], { tags: [clusterTag(B)], rootVolume });
      return { says: [`${B}-master-0`] };
    },
  },
  {
    name: 'copies: the image stays while the root volume of a neighbour cannot be read',
    simulatorOnly: 'one failed listing is enough for the lab',
    exit: 1,
    async build({ held, kept }) {
      await rhcos(held);
      await kept.server(`${B}-master-0`, [], { tags: [clusterTag(B)], rootVolume: 'new' });
      return { fault: failing('block-storage'), says: ['--skip'] };
    },
  },
  {
    name: "copies: the image goes when only the cluster's own machines were made from it",
    simulatorOnly: SLOWER,
    async build({ gone }) {
      const imageRef = (await rhcos(gone)).id;
      const tags = [clusterTag(A)];
      await gone.server(`${A}-master-0`, [], { tags, imageRef });
      await gone.server(`${A}-master-1`, [], {
        tags,
        rootVolume: await gone.rootVolume(`${A}-master-1`, { imageRef }),
      });
    },
  },
];
