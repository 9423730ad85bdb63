import { seedCluster } from '../simulators/openstack/producers.ts';
import type { ClusterReport } from '../src/index.ts';
import { groupBy } from '../src/plugin/index.ts';
import { onVirtualClock } from '../test/support/virtual-clock.ts';
import { clusterId, destroyAt, openstackSite, ROUND_TRIP_MS, runAt, type Site, SITES } from './clouds.ts';
import { amount, type Figure, type Part } from './part.ts';

const DEAD = clusterId(0);
const LIVE = clusterId(1);
const MACHINE_KINDS = ['server', 'virtual-machine', 'vm'];

const stepsOf = ({ resources }: ClusterReport) =>
  resources.filter(({ state, goesWith }) => state === 'planned' && !goesWith);

/** The longest chain of the cloud's own delete times, with one round trip for each step. */
function criticalPathSeconds(site: Site, plan: ClusterReport): number {
  const byKey = new Map(plan.resources.map((resource) => [resource.key, resource]));
  const ends = new Map<string, number>();
  let machinesEnd = 0;
  const endOf = (key: string): number => {
    const resource = byKey.get(key);
    if (resource.goesWith) return endOf(resource.goesWith);
    if (!ends.has(key)) {
      const start = Math.max(resource.waitsForMachines ? machinesEnd : 0, ...(resource.waitsFor ?? []).map(endOf));
      ends.set(key, start + ROUND_TRIP_MS + site.deleteMs(resource));
    }
    return ends.get(key);
  };
  // The machines come first, so that data which one of them has to wait for does not wait for them in turn.
  const machines = stepsOf(plan).filter(({ kind }) => MACHINE_KINDS.includes(kind));
  machinesEnd = Math.max(0, ...machines.map(({ key }) => endOf(key)));
  return Math.max(...stepsOf(plan).map(({ key }) => endOf(key))) / 1000;
}

/** The time to send one request for each step, and none for scans or polls, at the busiest service's default rate. */
async function rateBoundSeconds(site: Site, plan: ClusterReport): Promise<number> {
  const { services } = await site.provider.load();
  const byService = groupBy(stepsOf(plan), (step) => site.serviceOf(step));
  return Math.max(...[...byService].map(([service, steps]) => steps.length / services[service].rate));
}

function tearDown(name: string, makeSite: () => Site, build: (site: Site) => unknown): Promise<Figure> {
  return onVirtualClock(async () => {
    const site = makeSite();
    await build(site);
    await site.addCluster(LIVE, 3);
    const { report: plan } = await runAt(site, ['destroy', '--cluster-id', DEAD, '--dry-run']);
    const path = criticalPathSeconds(site, plan);
    const rateBound = await rateBoundSeconds(site, plan);
    const { seconds } = await destroyAt(site, DEAD);
    const basis = `1.1 x the longer of the critical path, ${amount(path, 's')}, and the rate's ${amount(rateBound, 's')}`;
    return { name, value: seconds, unit: 's', must: 'at most', limit: 1.1 * Math.max(path, rateBound), basis };
  });
}

function addManyPorts({ cloud }: ReturnType<typeof openstackSite>): void {
  const seed = cloud.seed();
  const { network, apiPort } = seedCluster(seed, DEAD);
  for (let count = 0; count < 3000; count++) seed.port(network, { tags: apiPort.tags });
}

export const teardown: Part = {
  name: 'teardown',
  about: 'simulated clouds with realistic delete times, on a virtual clock',
  async *measure() {
    for (const [cloud, makeSite] of Object.entries(SITES)) {
      for (const machines of [6, 100])
        yield tearDown(`${cloud}, ${machines} machines`, makeSite, (site) => site.addCluster(DEAD, machines - 3));
    }
    yield tearDown('OpenStack, 6 machines and 3,000 ports', openstackSite, addManyPorts);
  },
};
