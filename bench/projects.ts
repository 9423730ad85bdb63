import { seedCluster, seedLeakedPort, seedPersistentVolume, seedService } from '../simulators/openstack/producers.ts';
import { onVirtualClock } from '../test/support/virtual-clock.ts';
import { clusterId, openstackSite, runAt } from './clouds.ts';
import { amount, type Figure, type Part } from './part.ts';

const PROJECTS = 200;

/** Every project has a running cluster. `leaking` of them also have a leaked port, and so have their quota read. */
async function compare(leaking: number): Promise<Figure> {
  const site = openstackSite();
  const { cloud } = site;
  cloud.settings.resellerAdmin = true;
  const names = Array.from({ length: PROJECTS }, (_, index) => cloud.keystone.addProject(`team-${index}`).name);
  for (const [index, project] of names.entries()) {
    const seed = cloud.seed({ project, ageMs: 86_400_000 });
    const id = clusterId(index);
    const { network, subnet } = seedCluster(seed, id, { workers: 2 });
    seedService(seed, id, subnet, 'web', 'front');
    seedPersistentVolume(seed, id, `pvc-${id}`);
    if (index < leaking) seedLeakedPort(seed, id, network, `${id}-worker-0-b7x2k`);
  }
  const audit = (user: string, ...flags: string[]) =>
    runAt(site, ['audit', ...flags], cloud.env('https://cloud.invalid', { user }));
  const findings = ({ clusters, leaks }): string[] => [
    ...clusters.flatMap(({ id, state, resources }) => resources.map(({ key }) => `${id} ${state} ${key}`)),
    ...leaks.map(({ key }) => key),
  ];

  const apart = { requests: 0, found: [] as string[] };
  for (const name of names) {
    const { report, log } = await audit(name);
    apart.requests += log.length;
    apart.found.push(...findings(report));
  }
  const { report, log } = await audit('admin', '--all-projects');
  if (report.clusters.length !== PROJECTS || findings(report).sort().join() !== apart.found.sort().join())
    throw new Error("the admin's audit does not find what the separate audits find");
  return {
    name: `an admin's audit of ${PROJECTS} projects, ${leaking} with leaks: requests`,
    value: log.length,
    must: 'at most',
    limit: apart.requests / 10,
    basis: `a tenth of the ${amount(apart.requests)} of separate audits`,
  };
}

export const projects: Part = {
  name: 'projects',
  about: 'many projects of the simulated OpenStack, on a virtual clock',
  async *measure() {
    for (const leaking of [20, PROJECTS]) yield onVirtualClock(() => compare(leaking));
  },
};
