// From 0.11 on, Cluster API for OpenStack describes a machine's port with the cluster's name and no namespace.
import { capoDescription } from '../../../../simulators/openstack/producers.ts';
import type { ClusterBuilder } from '../support/cluster-builder.ts';
import { B, type Scenario } from '../support/scenario.ts';

const ID = 'team1-demo';
const NAMESAKE = 'team2-demo';
const MACHINE = 'demo-md-0-x2x4z';
const SLOWER = 'the lab would only be slower';

/** Only the floating IP has the cluster's id. */
async function onUsersNetwork(ours: ClusterBuilder, kept: ClusterBuilder) {
  const groups = [await kept.securityGroup('corp')];
  await ours.upstreamMachine('demo', MACHINE, await kept.network('byo'), { groups });
  await ours.floatingIp(undefined, { description: capoDescription(ID) });
}

const withMachine = async (builder: ClusterBuilder, id: string, machine = MACHINE) =>
  builder.upstreamMachine('demo', machine, await builder.upstreamSite(id));

export const bareNames: Scenario[] = [
  {
    name: "bare name: a port's name means the cluster whose network it is on",
    cluster: ID,
    async build({ gone }) {
      const { port, server } = await withMachine(gone, ID);
      return { order: [[port, server]], audit: { before: { [ID]: 'running' }, after: {} } };
    },
  },
  {
    name: 'bare name: a whole cluster goes, and its running namesake loses nothing',
    cluster: ID,
    async build({ gone, kept }) {
      await Promise.all([gone.upstreamCluster('team1', 'demo'), kept.upstreamCluster('team2', 'demo')]);
      return { audit: { before: { [ID]: 'running', [NAMESAKE]: 'running' }, after: { [NAMESAKE]: 'running' } } };
    },
  },
  {
    name: "bare name: machines from before and after an upgrade, with trunks and a second port on the user's network",
    cluster: ID,
    async build({ gone, kept }) {
      const storage = await kept.network('storage');
      const both = async (builder: ClusterBuilder, id: string) => {
        const network = await builder.upstreamSite(id);
        for (const [describedAs, name] of [
          [id, 'demo-md-0-b2c4d'],
          ['demo', MACHINE],
        ]) {
          const otherPorts = [
            await builder.upstreamPort(describedAs, `${name}-1`, storage, { groups: network.groups }),
          ];
          await builder.upstreamMachine(describedAs, name, network, { trunk: true, otherPorts });
        }
      };
      await Promise.all([both(gone, ID), both(kept, NAMESAKE)]);
    },
  },
  {
    name: "bare name: a second port in none of the cluster's groups does not save its server, and is named",
    cluster: ID,
    async build({ gone, kept, either }) {
      const second = await either.upstreamPort('demo', `${MACHINE}-1`, await kept.network('storage'), { groups: [] });
      await gone.upstreamMachine('demo', MACHINE, await gone.upstreamSite(ID), { otherPorts: [second] });
      return { says: [second.name], audit: { before: { [ID]: 'running' } } };
    },
  },
  {
    name: "bare name: on the user's network, the security group tells three namesakes apart",
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      for (const [builder, id] of [
        [gone, ID],
        [kept, NAMESAKE],
        [kept, `x-${ID}`],
      ] as const) {
        const groups = [await builder.upstreamGroup(id)];
        const rootVolume = await builder.rootVolume(MACHINE);
        const { port } = await builder.upstreamMachine('demo', MACHINE, network, { groups, rootVolume, trunk: true });
        await builder.apiBalancer(id, network, [port]);
      }
      return { audit: { after: { [NAMESAKE]: 'running', [`x-${ID}`]: 'running' } } };
    },
  },
  {
    name: "bare name: on the user's network and group nothing proves whose a machine is, so nothing changes",
    cluster: ID,
    exit: 3,
    async build({ kept }) {
      await onUsersNetwork(kept, kept);
      const words = [MACHINE, '--alias demo'];
      return { says: words, tells: words, audit: { before: { [ID]: 'running' } } };
    },
  },
  {
    name: 'bare name: one unproven machine keeps the proven ones too',
    cluster: ID,
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      await onUsersNetwork(kept, kept);
      await withMachine(kept, ID, 'demo-control-plane-b2c4d');
      return { says: [MACHINE, '--alias demo'] };
    },
  },
  {
    name: "bare name: --alias takes the unproven machine, and not the namesake's",
    cluster: ID,
    flags: ['--alias', 'demo'],
    async build({ gone, kept }) {
      await Promise.all([onUsersNetwork(gone, kept), withMachine(kept, NAMESAKE, 'demo-md-0-q8r7t')]);
    },
  },
  {
    name: 'bare name: as --cluster-id it is refused, with the ids that it stands for',
    cluster: 'demo',
    exit: 3,
    async build({ kept }) {
      await Promise.all([withMachine(kept, ID), withMachine(kept, NAMESAKE)]);
      return { says: [ID, NAMESAKE] };
    },
  },
  {
    name: 'bare name: where no id ends in it, it is a cluster of its own',
    cluster: 'demo',
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await gone.upstreamMachine('demo', MACHINE, await kept.network('byo'));
      await kept.upstreamMachine('mydemo', 'mydemo-md-0-q8r7t', await kept.upstreamSite('team1-mydemo'));
      return { audit: { before: { demo: 'running', 'team1-mydemo': 'running' } } };
    },
  },
  {
    name: "bare name: one that equals another cluster's id still means the cluster whose network it is on",
    cluster: ID,
    simulatorOnly: SLOWER,
    // Once nothing has the id any more, the name matches only the neighbour, and a destroy is refused.
    runsOnce: true,
    async build({ gone, kept }) {
      await withMachine(gone, ID);
      await kept.upstreamMachine(ID, `${ID}-md-0-q8r7t`, await kept.upstreamSite(`x-${ID}`));
      return { audit: { after: { [`x-${ID}`]: 'running' } } };
    },
  },
  {
    name: 'bare name: it must be a whole word at the end of the id',
    cluster: 'team1-mydemo',
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept, either }) {
      const network = await either.upstreamNetwork('team1-mydemo');
      kept.claim([network, network.subnet]);
      await kept.upstreamMachine('demo', MACHINE, network);
      return { says: [MACHINE] };
    },
  },
  {
    name: "bare name: a port on one cluster's network and in its namesake's group is contested",
    cluster: ID,
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept, either }) {
      const network = await either.upstreamSite(ID);
      kept.claim([network, network.subnet]);
      await kept.upstreamMachine('demo', MACHINE, network, { groups: [await kept.upstreamGroup(NAMESAKE)] });
      return { says: [NAMESAKE] };
    },
  },
  ...[NAMESAKE, B].map(
    (alias): Scenario => ({
      name: `bare name: --alias ${alias} is refused, since that is another cluster`,
      cluster: ID,
      flags: ['--alias', alias],
      exit: 3,
      simulatorOnly: SLOWER,
      async build({ kept }) {
        await Promise.all([withMachine(kept, ID), withMachine(kept, NAMESAKE), kept.cluster(B)]);
        return { says: [alias] };
      },
    }),
  ),
  {
    name: 'bare name: an id that two API balancers have is refused',
    cluster: ID,
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      const network = await kept.routedNetwork('shared');
      const balancers = [await kept.apiBalancer(ID, network), await kept.apiBalancer(ID, network)];
      return { says: ['may match more than one cluster', ...balancers.map(({ id }) => id)] };
    },
  },
  {
    name: 'bare name: a sweep takes the namesake with no server left, and not the young one that runs',
    swept: true,
    async build({ gone, kept }) {
      const running = await kept.upstreamSite(ID);
      const dead = await gone.upstreamSite(NAMESAKE);
      await gone.upstreamPort('demo', 'demo-md-0-q8r7t-0', dead);
      await Promise.all([kept.apiBalancer(ID, running), kept.upstreamMachine('demo', MACHINE, running)]);
    },
  },
  {
    name: 'bare name: a sweep leaves a cluster with an unproven machine, and a name that has no id',
    swept: true,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      await onUsersNetwork(kept, kept);
      await kept.upstreamPort('shop', 'shop-md-0-q8r7t-0', await kept.network('other'));
    },
  },
];
