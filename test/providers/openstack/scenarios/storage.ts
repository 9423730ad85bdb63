// Volumes, shares and containers: where a wrong verdict loses data.
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { csiFields } from '../support/cluster-builder.ts';
import { ANY } from '../support/judge.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { times } from '../support/session.ts';

const tags = [clusterTag(A)];

export const storage: Scenario[] = [
  {
    name: "root volumes go if they die with the server, even past a snapshot, and the user's volumes stay",
    async build({ gone, kept }) {
      const golden = await kept.volume('golden', { bootable: true });
      const [made] = await Promise.all([
        gone.server(`${A}-master-0`, [], { tags, rootVolume: 'new' }),
        gone.server(`${A}-master-1`, [], {
          tags,
          rootVolume: golden,
          keepRoot: true,
        }),
      ]);
      await gone.snapshot('snapshot-1', made.rootVolume, csiFields(A));
      kept.claim(golden, { status: 'available' });
      kept.claim(await kept.attach(await kept.volume('scratch'), made), { status: 'available' });
      return { verdicts: { inherited: [made.rootVolume] } };
    },
  },
  {
    name: 'root volumes of machines that never booted',
    async build({ gone, kept }) {
      await gone.image(`${A}-rhcos`, { tags });
      await gone.rootVolume(`${A}-master-0`);
      await gone.rootVolume(`${A}-worker-0-q8r9s`);
      await kept.rootVolume('gpu-7xk2p');
      await kept.rootVolume(`${B}-worker-0-q8r9s`);
    },
  },
  {
    name: "the user's snapshot holds a root volume, and the user's volume would die with a server",
    exit: 3,
    async build({ kept, either }) {
      const [first, second] = await Promise.all([
        either.server(`${A}-master-0`, [], { tags, rootVolume: 'new' }),
        kept.server(`${A}-master-1`, [], { tags }),
      ]);
      await kept.snapshot('before-upgrade', kept.claim(first.rootVolume, { status: ANY }));
      await kept.attach(await kept.volume('ledger'), second, { delete_on_termination: true });
      return { says: ['before-upgrade', 'ledger'] };
    },
  },
  {
    name: "a volume that another cluster has imported, and snapshots that are the user's",
    exit: 3,
    async build({ gone, kept }) {
      const imported = await kept.persistentVolume(A);
      await kept.attach(imported, await kept.server(`${B}-worker-0-q8r9s`, [], { tags: [clusterTag(B)] }));
      await kept.snapshot('month-end', await kept.persistentVolume(A));
      await kept.shareSnapshot('year-end', await kept.persistentShare(A));
      await gone.persistentVolume(A);
      return { says: [imported.name, `${B}-worker-0-q8r9s`, 'month-end', 'year-end'] };
    },
  },
  {
    name: 'old CSI snapshots, hidden images, and objects with awkward names',
    async build({ gone, kept }) {
      const old = await gone.snapshot(
        'snapshot-7c9e6679-7425-40de-944b-e07fc1f90ae7',
        await gone.persistentVolume(A),
        csiFields(),
      );
      await kept.snapshot('snapshot-16fd2706-8baf-433b-82eb-8c7fada847da', await kept.persistentVolume(B), csiFields());
      await kept.csiShareSnapshot(
        await kept.share('pvc-unmarked', { description: 'provisioned-by=manila.csi.openstack.org' }),
      );
      await gone.image(`${A}-rhcos`, { tags, os_hidden: true });
      await kept.image('retired', { os_hidden: true });
      await gone.container('name chosen by the user ü', { Openshiftclusterid: A }, [
        'a b',
        '50%25',
        'x?y#z',
        'dir/',
        'ü/+&=',
        ' padded ',
      ]);
      await gone.registry(A, []);
      return { verdicts: { inherited: [old] } };
    },
  },
  {
    name: 'on Ceph, a volume goes before the snapshot that it was made from',
    settings: { clonesHoldSnapshots: true },
    async build({ gone }) {
      const snapshot = await gone.snapshot('snapshot-1', await gone.persistentVolume(A), csiFields(A));
      return { order: [[await gone.persistentVolume(A, { snapshot_id: snapshot.id }), snapshot]] };
    },
  },
  ...Object.entries({
    'a low bulk limit': { bulkDeleteLimit: 7, swiftPage: 20 },
    'a bulk delete that drops the excess': { bulkDeleteLimit: 7, bulkDeleteDropsExcess: true },
    'no bulk delete': { bulkDeleteLimit: 0, swiftPage: 20 },
  }).map(
    ([swift, settings]): Scenario => ({
      name: `a container on a Swift with ${swift}`,
      settings,
      async build({ gone, kept }) {
        await gone.registry(A, await times(45, (index) => `blobs/${index}`));
        await kept.registry(B);
      },
    }),
  ),
];
