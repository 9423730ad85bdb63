// Services that fail, and a program that dies.
import { expect } from 'vitest';
import type { Service } from '../../../../simulators/openstack/index.ts';
import { clusterTag, machineApiTags } from '../../../../simulators/openstack/producers.ts';
import type { Middleware } from '../../../../simulators/shared/server.ts';
import { seededRandom } from '../../../support/virtual-clock.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario, type Stage } from '../support/scenario.ts';

const tags = [clusterTag(A)];

export const failing =
  (service: Service, status = 500, path = /./): Middleware =>
  async (exchange, next) =>
    exchange.service === service && path.test(exchange.url.pathname) ? { status, body: '{}' } : next();

/** Builds one resource of each kind. One that a scenario does not mention may be deleted in either run. */
async function oneOfEach({ delayed, kept }: Stage) {
  const cluster = await delayed.cluster(A);
  await kept.cluster(B);
  const rooted = await delayed.machine(A, `${A}-master-1`, cluster.network, { rootVolume: 'new' });
  return {
    ...cluster,
    rooted,
    servers: [cluster.masters[0].server, cluster.workers[0].server],
    balancer: await delayed.service(A, 'front', cluster.network),
    volume: await delayed.persistentVolume(A),
    share: await delayed.persistentShare(A),
    registry: await delayed.registry(A),
  };
}

type Parts = Awaited<ReturnType<typeof oneOfEach>>;

/** Lists what a machine may still be using while its deletion is blocked. */
const inUse = (p: Parts) => [p.volume, p.share, p.registry, p.balancer, p.balancer.floatingIp];

/** While `fault` lasts, the first list must be kept and the second must be deleted. */
const buildFailedListing = (
  what: string,
  fault: Middleware,
  fates: (parts: Parts) => [held: Item[], gone: Item[]],
): Scenario => ({
  name: `a failed listing: ${what}`,
  simulatorOnly: 'one failed listing is enough for the lab',
  // The deletions of the first round can resolve a doubt that the failed listing left.
  surprises: true,
  exit: 1,
  async build(stage) {
    const [held, gone] = fates(await oneOfEach(stage));
    stage.held.claim(held);
    stage.gone.claim(gone);
    return { fault, says: ['--skip'], verify: ({ report }) => expect(report.gaps).not.toEqual([]) };
  },
});

export const faults: Scenario[] = [
  {
    name: 'killed after every third write, and started again',
    killEvery: 3,
    async build({ gone }) {
      const group = await gone.serviceSecurityGroup('kubernetes', 'one');
      const cluster = await gone.cluster(A, {
        masters: 0,
        trunk: true,
        workerGroups: [group],
        workerTags: machineApiTags(A),
      });
      await gone.service('kubernetes', 'one', cluster.network);
    },
  },
  {
    name: 'one request in five gets a 429 or a 503, or loses its reply',
    surprises: true,
    async build({ gone, kept }) {
      await Promise.all([gone.cluster(A, { trunk: true }), kept.cluster(B, { masters: 0, workers: 0 })]);
      const random = seededRandom(7);
      return {
        async fault(_exchange, next) {
          const draw = Math.floor(random() * 15);
          if (draw === 0) return { status: 429, headers: { 'retry-after': '1' } };
          if (draw === 1) return { status: 503, body: '<html>Service Unavailable</html>' };
          const reply = await next();
          return draw === 2 ? 'cut' : reply;
        },
      };
    },
  },
  {
    name: 'tokens are revoked during the run',
    simulatorOnly: 'revoking on the lab is up to a second late',
    surprises: true,
    async build({ gone, sim }) {
      await gone.cluster(A);
      let writes = 0;
      return {
        fault(exchange, next) {
          if (exchange.write && ++writes === 8) sim.keystone.revokeTokens();
          return next();
        },
      };
    },
  },
  {
    name: 'a failed listing: unreadable block storage holds back only the server whose volume would die with it',
    exit: 1,
    async build({ gone, held }) {
      await Promise.all([
        gone.cluster(A, { workers: 0 }),
        held.server(`${A}-master-1`, [], { tags, rootVolume: 'new' }),
        held.persistentVolume(A),
      ]);
      return { fault: failing('block-storage'), says: ['--skip'] };
    },
  },
  buildFailedListing('compute', failing('compute'), (p) => [
    [...p.servers, p.masters[0].port, p.image, p.network, ...inUse(p)],
    [],
  ]),
  buildFailedListing('networking', failing('network'), (p) => [[...p.servers, p.network, ...inUse(p)], []]),
  buildFailedListing('ports alone', failing('network', 500, /\/ports/), (p) => [
    [...p.servers, p.network, ...inUse(p)],
    [],
  ]),
  buildFailedListing('load balancers', failing('load-balancer', 503), (p) => [
    [p.balancer, p.network],
    [...p.servers, p.volume],
  ]),
  buildFailedListing('images', failing('image'), (p) => [[p.image], [...p.servers, p.network, p.volume]]),
  buildFailedListing('snapshots alone', failing('block-storage', 500, /\/snapshots/), (p) => [
    [p.rooted.server, ...inUse(p)],
    p.servers,
  ]),
  buildFailedListing('shares', failing('shared-file-system'), (p) => [
    // Only the subnet shows which cluster owns a share network on it.
    [p.share, p.network],
    [...p.servers, p.registry],
  ]),
  buildFailedListing('Swift denies the account', failing('object-store', 403), (p) => [
    [p.registry],
    [...p.servers, p.network, p.share],
  ]),
  buildFailedListing("a container's metadata", failing('object-store', 500, /image-registry/), (p) => [
    [p.registry],
    [...p.servers, p.network],
  ]),
  {
    name: 'a failed listing: trunks alone, and a subport that only its parent names',
    simulatorOnly: 'one failed listing is enough for the lab',
    exit: 1,
    async build({ gone, held }) {
      const network = await held.clusterNetwork(A);
      const parent = await held.port('node', network, { tags });
      const subport = await held.port('pod', network, { tags });
      await held.trunk('node', parent, { tags, subports: [subport] });
      await gone.registry(A);
      return {
        fault: failing('network', 500, /\/trunks/),
        verify: ({ log }) => expect(log.filter(({ write, url }) => write && url.href.includes(subport.id))).toEqual([]),
      };
    },
  },
  {
    name: 'a failed listing: a server in a cell that is down keeps its port',
    simulatorOnly: 'the lab has one cell',
    exit: 1,
    async build({ held, sim }) {
      const { port, server } = await held.machine(A, `${A}-master-0`, await held.clusterNetwork(A));
      await held.registry(A);
      const row = Object.assign(sim.tables.server.get(server.id), { cell_down: true });
      return { untouched: [port], recover: () => (row.cell_down = false) };
    },
  },
  ...(['compute', 'block-storage'] as const).map(
    (service): Scenario => ({
      name: `a failed listing: without ${service}, the unbound port that leads to a failed machine stays`,
      simulatorOnly: 'one failed listing is enough for the lab',
      cluster: 'team1-demo',
      surprises: true,
      exit: 1,
      async build({ held, kept }) {
        const machine = 'demo-md-0-x2x4z';
        const imageRef = (await kept.hostlessImage()).id;
        const port = await held.upstreamPort('team1-demo', `${machine}-0`, await kept.network('shared'));
        if (service === 'compute') await held.server(machine, [port], { imageRef, status: 'ERROR' });
        else await held.rootVolume(machine);
        return { fault: failing(service) };
      },
    }),
  ),
  {
    name: '--skip accepts a failed listing, and sends that service nothing',
    simulatorOnly: 'the lab would only be slower',
    flags: ['--skip', 'object-store'],
    async build({ gone, kept }) {
      await gone.cluster(A, { masters: 0, workers: 0 });
      await kept.registry(A);
      return { verify: ({ log }) => expect(log.filter(({ service }) => service === 'object-store')).toEqual([]) };
    },
  },
];
