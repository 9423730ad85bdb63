// A machine's port and volumes are created before its server. If the server never boots, only names connect them.
import type { ClusterBuilder } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, type Scenario, type Stage } from '../support/scenario.ts';

const ID = 'team1-demo';
const NAMESAKE = 'team2-demo';
const MACHINE = 'demo-md-0-x2x4z';
const SLOWER = 'the lab would only be slower';

const unboundPort = async (builder: ClusterBuilder, id = ID, name = `${MACHINE}-0`) =>
  builder.upstreamPort('demo', name, await builder.upstreamSite(id));

async function hostless(
  { kept }: Stage,
  builder: ClusterBuilder,
  ports: Item[],
  { fromVolume = false, name = MACHINE } = {},
) {
  const imageRef = (await kept.hostlessImage()).id;
  const disk = fromVolume ? { rootVolume: await builder.rootVolume(name, { imageRef }) } : { imageRef };
  return builder.server(name, ports, { status: 'ERROR', ...disk });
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
  ...[
    [MACHINE, 'primary'],
    [MACHINE, 'storage-net'],
    [MACHINE, 'net-1'],
    ['demo-md-0-f5g6h-err44', 'primary'],
    ['demo-md-0-f5g6h-err44', 'data-net'],
    ['demo-database', 'primary'],
  ].map(
    ([name, suffix], index): Scenario => ({
      name: `failed boot: the port ${name}-${suffix} takes its server and root volume along, and none with a shorter name`,
      cluster: ID,
      surprises: true,
      simulatorOnly: index ? SLOWER : undefined,
      async build(stage) {
        const port = await unboundPort(stage.gone, ID, `${name}-${suffix}`);
        const server = await hostless(stage, stage.gone, [port], { fromVolume: true, name });
        await hostless(stage, stage.kept, [], { fromVolume: true, name: name.replace(/-[^-]+$/, '') });
        return { verdicts: { inherited: [server] }, audit: { after: {} } };
      },
    }),
  ),
  {
    name: 'failed boot: a port with a suffix vouches for the volumes of a machine that got no server',
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone }) {
      await unboundPort(gone, ID, `${MACHINE}-primary`);
      return { verdicts: { inherited: [await gone.rootVolume(MACHINE)] } };
    },
  },
  ...[`${MACHINE}-primary`, 'demo-md-0-f5g6h-err44-primary', MACHINE].map(
    (port): Scenario => ({
      name: `failed boot: with its own machine gone, the port ${port} takes nothing that its name only starts with`,
      cluster: ID,
      simulatorOnly: SLOWER,
      async build(stage) {
        await unboundPort(stage.gone, ID, port);
        for (const name of ['demo', 'demo-md-0', 'demo-md-0-f5g6h']) await hostless(stage, stage.kept, [], { name });
        await stage.kept.rootVolume('demo-md');
        await stage.kept.rootVolume('demo-md-0');
      },
    }),
  ),
  {
    name: 'failed boot: where the suffix could be the end of a longer machine name, the server is only suspected',
    cluster: ID,
    simulatorOnly: SLOWER,
    async build(stage) {
      const port = await unboundPort(stage.gone, ID, `${MACHINE}-mgmt2-net`);
      return { verdicts: { suspected: [await hostless(stage, stage.kept, [port])] } };
    },
  },
  {
    name: 'failed boot: beside a port with a suffix, a server that booted is only suspected',
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await unboundPort(gone, ID, 'database-primary');
      return { verdicts: { suspected: [await kept.server('database', [])] } };
    },
  },
  {
    name: 'failed boot: beside a port with a suffix, a server that is older than the port is only suspected',
    cluster: ID,
    simulatorOnly: 'the lab cannot date a server back',
    async build(stage) {
      const server = await hostless(stage, stage.kept, [], { name: 'database' });
      Object.assign(stage.sim?.tables.server.get(server.id) ?? {}, { created_at: '2020-01-01T00:00:00' });
      await unboundPort(stage.gone, ID, 'database-primary');
      return { verdicts: { suspected: [server] } };
    },
  },
  {
    name: "failed boot: a server and a volume that the namesake's port vouches for under another suffix stay",
    cluster: ID,
    exit: 3,
    simulatorOnly: SLOWER,
    async build(stage) {
      const { either, kept } = stage;
      await unboundPort(either, ID, `${MACHINE}-primary`);
      await hostless(stage, kept, [await unboundPort(kept, NAMESAKE)], { fromVolume: true });
    },
  },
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
      const neighbour = `${A}-worker-b2c4d`;
      const network = await kept.network('shared');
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
