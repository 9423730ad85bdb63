// The name that a cluster's controllers were given can differ from its id, and other clusters can use it too.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { type ClusterBuilder, csiFields } from '../support/cluster-builder.ts';
import { show } from '../support/inventory.ts';
import { ANY } from '../support/judge.ts';
import type { Scenario } from '../support/scenario.ts';

const ID = 'team1-demo';
const NAMESAKE = 'team2-demo';
const MACHINE = 'demo-md-0-x2x4z';
const SLOWER = 'the lab would only be slower';

/** A cluster whose controllers, under `name`, made a balancer on its network and a volume on its node. */
async function buildWithControllerName(builder: ClusterBuilder, id: string, name: string) {
  const network = await builder.upstreamSite(id);
  const { server } = await builder.upstreamMachine('demo', MACHINE, network);
  await builder.attach(await builder.persistentVolume(name), server);
  await builder.service(name, 'front', network);
}

/** The ways in which an untagged machine can be a probable node of the cluster that its controllers call `shop`. */
const UNTAGGED_MACHINES: Record<string, (kept: ClusterBuilder) => Promise<unknown>> = {
  'carries its volume': async (kept) =>
    kept.attach(await kept.persistentVolume('shop'), await kept.server('node-1', [])),
  async 'is a member of its balancer'(kept) {
    const network = await kept.network('nodes');
    const port = await kept.port('port-1', network);
    await kept.server('node-1', [port]);
    await kept.service('shop', 'front', network, { address: false, members: [port] });
  },
  'has the id as a value': (kept) => kept.server('node-1', [], { metadata: { cluster: 'shop' } }),
  'has the id at the end of a key': (kept) => kept.server('node-1', [], { metadata: { 'owned-by-shop': '1' } }),
};

export const controllerNames: Scenario[] = [
  {
    name: "controller's name: volumes on the cluster's node under other names stay, are named, and give exit 3",
    cluster: ID,
    exit: 3,
    async build({ gone, kept, session }) {
      const { server } = await gone.upstreamMachine(ID, MACHINE, await gone.upstreamSite(ID));
      const names = { 'pvc-by-uuid': randomUUID(), 'pvc-by-default': 'kubernetes' };
      const suspected = [];
      for (const [name, cluster] of Object.entries(names)) {
        const volume = await kept.attach(await kept.volume(name, csiFields(cluster)), server);
        // Cinder may change keys of its own on a detach, so `verify` checks the metadata.
        suspected.push(kept.claim(volume, { status: 'available', metadata: ANY }));
      }
      return {
        verdicts: { suspected },
        tells: [...Object.keys(names), `--alias ${names['pvc-by-uuid']}`],
        audit: { before: { [ID]: 'running' } },
        async verify({ stdout }) {
          expect(stdout.trimEnd().split('\n').at(-1)).toMatch(/\b2\b.*suspected|suspected.*\b2\b/);
          for (const { id } of suspected) {
            const { name, metadata } = await show(session, 'volume', id);
            expect(metadata).toMatchObject(csiFields(names[name], { 'cloudreap-suspected': ID }).metadata);
          }
        },
      };
    },
  },
  {
    name: "controller's name: as --cluster-id it is refused, with the cluster that uses it",
    cluster: 'prod',
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      await buildWithControllerName(kept, ID, 'prod');
      await kept.persistentVolume('prod');
      return { says: [ID], audit: { before: { [ID]: 'running' } } };
    },
  },
  {
    name: "controller's name: the end of a Cluster API id is no cluster, and its idle volume is suspected",
    cluster: ID,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await gone.upstreamMachine('demo', MACHINE, await gone.upstreamSite(ID));
      const suspected = [await kept.persistentVolume('demo')];
      return { verdicts: { suspected }, says: ['--alias demo'], audit: { before: { [ID]: 'running' } } };
    },
  },
  {
    name: "controller's name: where two clusters use it, --alias takes only what is tied to this one",
    cluster: ID,
    flags: ['--alias', 'demo'],
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await Promise.all([buildWithControllerName(gone, ID, 'demo'), buildWithControllerName(kept, NAMESAKE, 'demo')]);
      return { verdicts: { suspected: [await kept.persistentVolume('demo')] } };
    },
  },
  {
    name: "controller's name: a sweep leaves the idle volume of a cluster that runs under another",
    swept: true,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      await buildWithControllerName(kept, ID, 'prod');
      await Promise.all([kept.persistentVolume('prod'), kept.persistentVolume('demo')]);
    },
  },
  ...Object.entries(UNTAGGED_MACHINES).flatMap(([how, make]): Scenario[] => {
    const build: Scenario['build'] = async ({ kept }) => {
      await Promise.all([make(kept), kept.persistentVolume('shop')]);
      return { says: ['node-1'], audit: { before: { shop: 'running' } } };
    };
    return [
      { name: `no half teardown: an unmarked machine ${how}`, cluster: 'shop', exit: 3, simulatorOnly: SLOWER, build },
      { name: `no sweep: an unmarked machine ${how}`, swept: true, simulatorOnly: SLOWER, build },
    ];
  }),
  {
    name: "controller's name: a machine whose name or tags merely hold the id does not stop the destroy",
    cluster: 'shop',
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await gone.persistentVolume('shop');
      await kept.server('shop-node-1', [], { metadata: { cluster: 'shop-2', workshop: '1' } });
    },
  },
];
