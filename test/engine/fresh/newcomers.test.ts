// Somebody else's server starts to use what the plan is about to delete, on the simulated OpenStack.
import { expect, it } from 'vitest';
import { clusterTag, seedCluster, seedPersistentVolume } from '../../../simulators/openstack/producers.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { A, Project } from './project.ts';

const marks = () => ({ tags: [clusterTag(A)] });
const newcomer = ({ seed, site }: Project, input = {}) =>
  seed.server({ name: 'newcomer', ports: [seed.port(site.network)], ...input });

/** Each gives the newcomer's arrival, and what it then needs. */
const ARRIVALS: Record<string, (project: Project) => [() => unknown, Record<string, { id: string }>]> = {
  port(project) {
    const port = project.seed.port(project.site.network, marks());
    return [() => newcomer(project, { ports: [port] }), { port }];
  },
  volume(project) {
    const volume = seedPersistentVolume(project.seed, A, 'pvc');
    return [() => project.seed.attach(volume, newcomer(project)), { volume }];
  },
  'floating IP'(project) {
    const [address, port] = [project.seed.floatingIp(marks()), project.seed.port(project.site.network)];
    newcomer(project, { ports: [port] });
    const bound = { port_id: port.id, revision_number: address.revision_number + 1 };
    return [() => project.cloud.tables.floatingIp.update(address, bound), { address }];
  },
  network(project) {
    const { network, subnet, router } = seedCluster(project.seed, A, { masters: 1, workers: 0 });
    const joint = project.cloud.tables.port.by('device_id', router.id).find((one) => one.network_id === network.id);
    return [() => newcomer(project, { ports: [project.seed.port(network)] }), { network, subnet, router, joint }];
  },
  'server group'(project) {
    const group = project.seed.serverGroup({ name: `${A}-worker` });
    project.seed.securityGroup(marks());
    return [() => newcomer(project, { group: group.id }), { group }];
  },
  image(project) {
    const image = project.seed.image({ name: 'os', ...marks() });
    return [() => newcomer(project, { imageRef: image.id }), { image }];
  },
};

it.each(Object.keys(ARRIVALS))("the cluster's %s goes if nobody comes, and stays for who does", async (what) => {
  const lost = (comes: boolean) =>
    onVirtualClock(async () => {
      const project = new Project({ deleteMs: { server: 3000 } });
      const [arrive, needed] = ARRIVALS[what](project);
      if (comes) project.afterTheScan(arrive);
      await project.destroy();
      expect(project.cloud.tables.image.all().filter(({ status }) => status !== 'active')).toEqual([]);
      return [project.lostOf(needed), Object.keys(needed)];
    });
  const [lostAlone, all] = await lost(false);
  expect([lostAlone, (await lost(true))[0]]).toEqual([all, []]);
});

it('a port that a newcomer takes between its trunk and itself stays', () =>
  onVirtualClock(async () => {
    const project = new Project({ trunkRule: 'ovs', deleteMs: { server: 2000 } });
    const { masters } = seedCluster(project.seed, A, { masters: 1, workers: 0, site: project.site });
    const [{ server, port, trunk }] = masters;
    project.after(
      ({ method, url }) =>
        method === 'DELETE' && url.pathname.endsWith(trunk.id) && project.lostOf({ trunk }).length > 0,
      () => newcomer(project, { ports: [port] }),
    );
    await project.destroy();
    expect(project.lostOf({ server, trunk, port })).toEqual(['server', 'trunk']);
  }));

it('a newcomer on the network keeps its router while the machines are still going', () =>
  onVirtualClock(async () => {
    const project = new Project({ deleteMs: { server: 3000 } });
    const [arrive, needed] = ARRIVALS.network(project);
    project.after(({ write }) => write, arrive);
    expect([(await project.destroy()).code, project.lostOf(needed)]).toEqual([3, []]);
  }));
