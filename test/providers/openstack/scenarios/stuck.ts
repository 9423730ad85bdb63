// These resources cannot be deleted, or come back. Each ends in a named failure, and the rest is deleted.
import { expect } from 'vitest';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { pause } from '../../../support/virtual-clock.ts';
import { csiFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, type Expectations, type Scenario, type Stage } from '../support/scenario.ts';

const tags = [clusterTag(A)];
const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const onSimulator = { simulatorOnly: "the lab's backends never fail", surprises: true };

/** `jam` builds what cannot be deleted, and returns the resource to blame and the way to free it. */
const stuck = (name: string, jam: (stage: Stage) => Promise<[Item, Expectations['recover']]>): Scenario => ({
  name: `stuck: ${name}`,
  ...onSimulator,
  exit: 1,
  dryExit: 0,
  async build(stage) {
    await stage.gone.securityGroup(`${A}-worker`, { tags });
    const [culprit, recover] = await jam(stage);
    return {
      recover,
      verify({ report, log, elapsedMs }) {
        expect(report.resources.find(({ id }) => id === culprit.id)).toMatchObject({
          state: 'failed',
          reason: expect.any(String),
        });
        expect(elapsedMs, 'it ends by itself').toBeLessThan(DEFAULT_TIMEOUT_MS);
        expect(log.filter(({ write, url }) => write && url.pathname.includes(culprit.id)).length, 'tries').toBeLessThan(
          100,
        );
      },
    };
  },
});

async function balancerOnItsNetwork({ held, delayed }: Stage) {
  const network = await delayed.clusterNetwork(A);
  held.claim([network, network.subnet]);
  return held.service(A, 'front', network, { address: false });
}

export const stuckStates: Scenario[] = [
  stuck('a balancer that stays PENDING_UPDATE', async (stage) => {
    const row = stage.sim.tables.loadBalancer.get((await balancerOnItsNetwork(stage)).id);
    row.provisioning_status = 'PENDING_UPDATE';
    return [row, () => (row.provisioning_status = 'ERROR')];
  }),
  stuck('a balancer whose delete ends in ERROR', async (stage) => {
    const balancer = await balancerOnItsNetwork(stage);
    stage.sim.stick(balancer, 'fails');
    return [balancer, () => stage.sim.stick(balancer)];
  }),
  stuck('a volume whose delete ends in error_deleting', async ({ held, sim }) => {
    const row = sim.tables.volume.get((await held.persistentVolume(A)).id);
    sim.stick(row, 'fails');
    return [row, () => sim.stick(Object.assign(row, { status: 'error' }))];
  }),
  stuck('a snapshot that comes back', async ({ held, sim }) => {
    const snapshot = await held.snapshot('snapshot-1', await held.persistentVolume(A), csiFields(A));
    sim.stick(snapshot, 'returns');
    return [snapshot, () => sim.stick(snapshot)];
  }),
  stuck('a share that is deleting for ever', async ({ held, sim }) => {
    const row = sim.tables.share.get((await held.persistentShare(A)).id);
    sim.stick(row, 'hangs');
    return [row, () => sim.stick(Object.assign(row, { status: 'error' }))];
  }),
  stuck('a server whose delete ends in ERROR', async ({ held, sim }) => {
    const server = await held.server(`${A}-master-0`, [], { tags });
    await held.attach(await held.persistentVolume(A), server);
    sim.stick(server, 'fails');
    return [server, () => sim.stick(server)];
  }),
  stuck('an image that the store is using', async ({ held, sim }) => {
    const image = await held.image(`${A}-rhcos`, { tags });
    sim.stick(image, 'fails');
    return [image, () => sim.stick(image)];
  }),
  stuck('objects that a bulk delete answers 200 for, and leaves', async ({ held, sim }) => {
    const registry = await held.registry(A);
    const [row] = sim.tables.container.all();
    sim.stick(row, 'fails');
    return [registry, () => sim.stick(row)];
  }),
  {
    name: 'a server that hangs ends the run at --timeout, with the data still there',
    ...onSimulator,
    flags: ['--timeout', '1m'],
    exit: 1,
    dryExit: 0,
    async build({ gone, either, held, sim }) {
      await gone.image(`${A}-rhcos`, { tags });
      await held.registry(A);
      const server = await either.server(`${A}-master-0`, [], { tags });
      sim.stick(server, 'hangs');
      return {
        verify({ elapsedMs, report }) {
          expect(elapsedMs).toBeLessThan(65_000);
          expect(report.resources.find(({ id }) => id === server.id).state).not.toBe('deleted');
        },
      };
    },
  },
  stuck('a server that is only soft-deleted', async ({ delayed, sim, session }) => {
    sim.settings.softDelete = true;
    const { server } = (await delayed.cluster(A, { workers: 0, trunk: true })).masters[0];
    const reclaim = () => session.call('compute', 'POST', `/servers/${server.id}/action`, { forceDelete: null });
    return [server, () => reclaim().then(() => pause(5000))];
  }),
  {
    name: 'a server that was soft-deleted before the run, which listings leave out, is not taken for gone',
    ...onSimulator,
    settings: { softDelete: true },
    exit: 1,
    dryExit: 0,
    async build({ either, session }) {
      const server = await either.server(`${A}-master-0`, [], { tags });
      await session.call('compute', 'DELETE', `/servers/${server.id}`);
      return { verify: ({ report }) => expect(report.resources).toMatchObject([{ id: server.id, state: 'failed' }]) };
    },
  },
  {
    name: 'resources that are still being made, or already on their way out',
    ...onSimulator,
    async build({ gone, sim, session }) {
      const { network, masters, workers } = await gone.cluster(A);
      sim.tables.server.get(masters[0].server.id).status = 'ERROR';
      Object.assign(sim.settings, { buildMs: 20_000, deleteMs: { server: 20_000 } });
      await session.call('compute', 'DELETE', `/servers/${workers[0].server.id}`);
      const loadbalancer = { name: `kube_service_${A}_web_late`, vip_subnet_id: network.subnet.id };
      const balancer = (await session.call('balancer', 'POST', '/lbaas/loadbalancers', { loadbalancer })).loadbalancer;
      const { volume } = await session.call('volume', 'POST', '/volumes', { volume: { size: 1, ...csiFields(A) } });
      gone.claim([balancer, { id: balancer.vip_port_id }, volume]);
    },
  },
  {
    name: 'the machine API makes a new worker during the run',
    ...onSimulator,
    async build({ gone, sim }) {
      const { network, workerGroup } = await gone.cluster(A);
      let replaced = false;
      return {
        fault(exchange, next) {
          if (exchange.write && !replaced) {
            replaced = true;
            const port = sim.seed().port(network, { tags, security_groups: [workerGroup.id] });
            gone.claim([port, sim.seed().server({ name: `${A}-worker-0-b2c4d`, tags, ports: [port] })]);
          }
          return next();
        },
        verify: () => expect(replaced).toBe(true),
      };
    },
  },
  {
    name: 'a controller that never stops making ports ends the run',
    ...onSimulator,
    exit: 3,
    dryExit: 0,
    // It takes several rounds of one run to see that the ports keep coming.
    runsOnce: true,
    async build({ gone, kept, delayed, sim }) {
      const network = await kept.network('shared');
      await gone.port('first', network, { tags });
      return {
        fault(exchange, next) {
          if (exchange.write) delayed.claim(sim.seed().port(network, { tags }));
          return next();
        },
      };
    },
  },
];
