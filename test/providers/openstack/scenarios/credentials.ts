// Application credentials and key pairs, which belong to the user and not to the project.
import { expect } from 'vitest';
import { installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const SLOWER = 'the lab would only be slower';
const UUID = '6f1d2c3b-4a59-4e6f-8a7b-9c0d1e2f3a4b';
const FINGERPRINT = Array.from({ length: 16 }, () => 'a1').join('_');

const ofCi = (cluster: string, more?: object) => ({
  description: `PROW_CLUSTER_NAME=${cluster} PROW_JOB_ID=7`,
  ...more,
});
const ofKops = (cluster: string) => `kubernetes-${cluster.replaceAll('.', '-')}-${FINGERPRINT}`;

export const credentials: Scenario[] = [
  {
    name: "credentials: the cluster's goes last, and the neighbours', the user's and a colleague's stay",
    flags: ['--alias', UUID],
    async build({ gone, kept, colleague }) {
      const group = await gone.securityGroup(`${A}-master`, installerFields(A));
      const ours = [
        await gone.credential('prow-1', ofCi(A)),
        await gone.credential(UUID, { description: `Magnum cluster (${UUID})` }),
      ];
      for (const cluster of [B, `${A}-2`, `x${A}`]) await kept.credential(`prow-${cluster}`, ofCi(cluster));
      await kept.credential('notes', { description: `Magnum cluster (${UUID})` });
      const marked = await kept.credential('prow-2', { description: `${ofCi(A).description} cloudreap-keep` });
      const suspected = [await kept.credential(A), await kept.credential('prow-3', ofCi('ci-a'))];
      const theirs = await colleague();
      const colleagues = await theirs.credential('prow-1', ofCi(A));
      const path = `/users/${theirs.session.userId}/application_credentials/${colleagues.id}`;
      return {
        order: ours.map((one) => [group, one]),
        verdicts: { marked: ours, kept: [marked], suspected },
        audit: { before: { [A]: 'remains' } },
        verify: () => theirs.session.call('identity', 'GET', path),
      };
    },
  },
  {
    name: 'credentials: the login in use stays, and the teardown succeeds',
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, installerFields(A));
      const inUse = await kept.credential('prow-1', ofCi(A, { unrestricted: true }));
      await gone.credential('prow-2', ofCi(A));
      return { login: inUse.login, verdicts: { suspected: [inUse] }, says: ['the login that cloudreap is using'] };
    },
  },
  {
    name: 'credentials: the login in use stays even if it is included',
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      const inUse = await kept.credential('prow-1', ofCi(A, { unrestricted: true }));
      return { login: inUse.login, flags: ['--include', inUse.id] };
    },
  },
  {
    name: "credentials: a restricted login cannot delete the cluster's, and says so",
    exit: 3,
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, installerFields(A));
      await kept.credential('prow-1', ofCi(A));
      return { login: (await kept.credential('janitor')).login, says: ['restricted', '--skip identity'] };
    },
  },
  {
    name: 'credentials: one stays for as long as the cluster has a machine that needs it',
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      await kept.lock(await kept.server(`${A}-master-0`, [], { tags: installerFields(A).tags }));
      await kept.credential('prow-1', ofCi(A));
    },
  },
  {
    name: "key pairs: the one that kOps named for the cluster goes, and the neighbours' and the user's stay",
    cluster: 'my-shop.k8s.local',
    async build({ gone, kept }) {
      await gone.persistentVolume('my-shop.k8s.local');
      const ours = await gone.keyPair(ofKops('my-shop.k8s.local'));
      for (const name of [
        ofKops('my-shop.k8s.local.two'),
        ofKops('shop.k8s.local'),
        'kubernetes-my-shop-k8s-local',
        'laptop',
      ])
        await kept.keyPair(name);
      return { verdicts: { marked: [ours] }, audit: { after: {} } };
    },
  },
  {
    name: "key pairs: a Gardener shoot's goes, and that of a shoot with a longer name stays",
    simulatorOnly: SLOWER,
    cluster: 'shoot--web--shop',
    async build({ gone, kept }) {
      await gone.keyPair('shoot--web--shop');
      await kept.keyPair('shoot--web--shop-2');
    },
  },
  {
    name: "key pairs: a Rancher node's goes with its server, and one that is only named like the cluster stays",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const nodeKey = (node: string) => `${node}-${'c0'.repeat(32)}`;
      const ours = await gone.keyPair(nodeKey('pool-1'));
      await gone.server('pool-1', [], { key_name: ours.name, tags: installerFields(A).tags });
      await kept.server('pool-2', [], { key_name: (await kept.keyPair(nodeKey('pool-2'))).name });
      const shared = await kept.keyPair(`${A}-key`);
      await gone.server(`${A}-master-0`, [], { key_name: shared.name, tags: installerFields(A).tags });
      return { verdicts: { inherited: [ours], suspected: [shared] } };
    },
  },
  {
    name: "key pairs: the cluster's is blocked by somebody else's server that has it",
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      await kept.server('database', [], { key_name: (await kept.keyPair(ofKops(A))).name });
      return { says: ['Server database'] };
    },
  },
  {
    name: 'key pairs: more than a page holds',
    settings: { maxPage: 2 },
    async build({ gone, kept }) {
      for (const name of ['a', 'b', 'c', 'z']) await kept.keyPair(name);
      await gone.keyPair(ofKops(A));
      return { verify: ({ report }) => expect(report.gaps).toEqual([]) };
    },
  },
];
