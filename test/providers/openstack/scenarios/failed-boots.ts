// A machine's port and volumes are made before its server. If that never boots, only names join them.
import type { ClusterBuilder } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, type Scenario, type Stage } from '../support/scenario.ts';

const [ID, NAMESAKE, MACHINE] = ['team1-demo', 'team2-demo', 'demo-md-0-x2x4z'];
const SLOWER = 'the lab would only be slower';

const unboundPort = async (builder: ClusterBuilder, id = ID) =>
  builder.upstreamPort('demo', `${MACHINE}-0`, await builder.upstreamSite(id));

async function hostless({ kept }: Stage, builder: ClusterBuilder, ports: Item[], { fromVolume = false } = {}) {
  const imageRef = (await kept.hostlessImage()).id;
  const disk = fromVolume ? { rootVolume: await builder.rootVolume(MACHINE, { imageRef }) } : { imageRef };
  return builder.server(MACHINE, ports, { status: 'ERROR', ...disk });
}

export const failedBoots: Scenario[] = [
  ...[false, true].map(
    (fromVolume): Scenario => ({
      name: `failed boot: a server that found no host goes with its unbound port${fromVolume ? ' and root volume' : ''}`,
      cluster: ID,
      // A server in ERROR refuses a tag and metadata.
      surprises: true,
      async build(stage) {
        const server = await hostless(stage, stage.gone, [await unboundPort(stage.gone)], { fromVolume });
        return { verdicts: { inherited: [server] }, audit: { after: {} } };
      },
    }),
  ),
  {
    name: 'failed boot: with no server at all, the port vouches for the volumes of its machine alone',
    cluster: ID,
    async build({ gone, kept }) {
      await unboundPort(gone);
      const inherited = [
        await gone.rootVolume(MACHINE),
        await gone.volume(`${MACHINE}-etcd`, { description: `Additional block device for ${MACHINE}` }),
      ];
      await Promise.all([
        kept.rootVolume(`${MACHINE}-2`),
        kept.rootVolume('demo-md-0'),
        kept.volume(`${MACHINE}-root`),
      ]);
      return { verdicts: { inherited } };
    },
  },
  {
    name: 'failed boot: of two servers with that name neither is taken, and both are named',
    cluster: ID,
    simulatorOnly: SLOWER,
    async build(stage) {
      const { gone, kept } = stage;
      const suspected = [await hostless(stage, kept, [await unboundPort(gone)]), await hostless(stage, kept, [])];
      return { verdicts: { suspected } };
    },
  },
  {
    name: "failed boot: a server of that name that has a port of its own is somebody else's, with its root volume",
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await unboundPort(gone);
      const port = await kept.port('own', await kept.network('other'));
      await kept.server(MACHINE, [port], { rootVolume: await kept.rootVolume(MACHINE) });
    },
  },
  {
    name: "failed boot: the namesake's running machine of that name keeps its root volume",
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await unboundPort(gone);
      const rootVolume = await kept.rootVolume(MACHINE);
      await kept.upstreamMachine('demo', MACHINE, await kept.upstreamSite(NAMESAKE), { rootVolume });
    },
  },
  {
    name: "failed boot: a server and a volume that the namesake's port vouches for too stay",
    cluster: ID,
    exit: 3,
    simulatorOnly: SLOWER,
    async build(stage) {
      const { either, kept } = stage;
      await unboundPort(either);
      await hostless(stage, kept, [await unboundPort(kept, NAMESAKE)], { fromVolume: true });
    },
  },
  {
    name: "failed boot: a volume whose name fits the cluster's machines is the neighbour's if its port is",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const [neighbour, network] = [`${A}-worker-b2c4d`, await kept.network('shared')];
      await gone.upstreamPort(`openshift-machine-api-${A}`, `${A}-worker-0-q8r7t-0`, network);
      await gone.rootVolume(`${A}-worker-0-q8r7t`);
      await kept.upstreamPort(`openshift-machine-api-${neighbour}`, `${neighbour}-gpu-x2x4z-0`, network);
      await kept.rootVolume(`${neighbour}-gpu-x2x4z`);
    },
  },
  {
    name: "failed boot: a port without Cluster API's description vouches for nothing",
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await gone.port('database-0', await gone.upstreamSite(ID));
      await Promise.all([kept.server('database', []), kept.rootVolume('database')]);
    },
  },
];
