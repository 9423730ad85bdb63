// Marks that change between the plan and the step, on the simulated OpenStack.
import { describe, expect, it } from 'vitest';
import {
  CINDER_CLUSTER,
  clusterTag,
  MANILA_CLUSTER,
  seedCluster,
  seedPersistentVolume,
} from '../../../simulators/openstack/producers.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { A, OTHER, Project } from './project.ts';

function oneOfEachKind({ seed, site }: Project) {
  const tagged = () => ({ tags: [clusterTag(A)] });
  const ofCinder = () => ({ metadata: { [CINDER_CLUSTER]: A } });
  const [parent, subport] = [seed.port(site.network, tagged()), seed.port(site.network, tagged())];
  return {
    server: seed.server({ name: 'node', ports: [seed.port(site.network)], ...tagged() }),
    port: seed.port(site.network, tagged()),
    parent,
    subport,
    trunk: seed.trunk(parent, tagged(), [subport]),
    network: seed.network(tagged()),
    subnet: seed.subnet(seed.network(), tagged()),
    pool: seed.subnetPool(tagged()),
    router: seed.router(tagged()),
    address: seed.floatingIp(tagged()),
    group: seed.securityGroup(tagged()),
    balancer: seed.loadBalancer(site.subnet, tagged()),
    image: seed.image({ name: 'os', ...tagged() }),
    volume: seed.volume(ofCinder()),
    snapshot: seed.snapshot(seed.volume(), ofCinder()),
    backup: seed.backup(seed.volume(), ofCinder()),
    share: seed.share({ metadata: { [MANILA_CLUSTER]: A } }),
    container: seed.container({ name: 'blobs', metadata: { Openshiftclusterid: A }, objects: ['layer'] }),
  };
}

type Marks = [key: string, value: string][];

function remark(row, change: (marks: Marks) => Marks) {
  if (row.tags) row.tags = change(row.tags.map((tag) => tag.split('='))).map((mark) => mark.join('='));
  else row.metadata = Object.fromEntries(change(Object.entries(row.metadata)));
  if ('revision_number' in row) row.revision_number++;
}

const keep = (row) => remark(row, (marks) => [...marks, ['cloudreap-keep', 'true']]);
const giveAway = (row) => remark(row, (marks) => marks.map(([key]) => [key, OTHER]));
const unmark = (row) => remark(row, () => []);

describe('after the scan', () => {
  it('with no change, every kind goes', () =>
    onVirtualClock(async () => {
      const project = new Project();
      const rows = oneOfEachKind(project);
      expect([(await project.destroy()).code, project.lostOf(rows)]).toEqual([0, Object.keys(rows)]);
    }));

  // Beside the 18, the server and the balancer have three ports.
  it.each([
    ['a keep mark', keep, /21 protected resources are kept/],
    ["another cluster's mark", giveAway, /21 resources are skipped, after changing during the run/],
    ['the loss of its mark', unmark, /21 resources are skipped, after changing during the run/],
  ])('%s spares every kind, and the last line counts them', (_what, change, counted) =>
    onVirtualClock(async () => {
      const project = new Project();
      const rows = oneOfEachKind(project);
      project.afterTheScan(() => Object.values(rows).forEach(change));
      const { code, stdout } = await project.destroy(['--yes']);
      expect([code, project.lostOf(rows), [...rows.container.objects]]).toEqual([0, [], ['layer']]);
      expect(stdout.trim().split('\n').at(-1)).toMatch(counted);
    }),
  );

  it.each([
    ['a keep mark', ({ server }) => keep(server), 'cloudreap-keep'],
    ['a lock', ({ server }) => Object.assign(server, { locked_by: 'owner' }), 'is locked'],
    ['a keep mark on its root volume', ({ root }) => keep(root), 'root-disk'],
  ])('a server that is spared by %s keeps its ports and its network', (_what, change, reason) =>
    onVirtualClock(async () => {
      const project = new Project();
      const { seed } = project;
      const { network, subnet, router, masters } = seedCluster(seed, A, { masters: 1, workers: 0 });
      const marks = { tags: [clusterTag(A)] };
      const group = seed.securityGroup(marks);
      const port = seed.port(network, { security_groups: [group.id], ...marks });
      const [trunk, root] = [seed.trunk(port, marks), seed.volume({ name: 'root-disk' })];
      const server = seed.server({ name: 'rescued', ports: [port], rootVolume: root, ...marks });
      const [joint] = project.cloud.tables.port
        .by('device_id', router.id)
        .filter((one) => one.network_id === network.id);
      project.afterTheScan(() => change({ server, root }));
      const { code, report } = await project.destroy();
      const rows = { server, root, port, trunk, group, network, subnet, router, joint, other: masters[0].server };
      expect([code, project.lostOf(rows)]).toEqual([3, ['other']]);
      expect(JSON.stringify(report.resources.find(({ id }) => id === server.id))).toContain(reason);
    }),
  );
});

it("a restored volume on the cluster's server stays if its copied mark changes", () =>
  onVirtualClock(async () => {
    const project = new Project();
    const { seed, site } = project;
    const server = seed.server({ name: 'node', ports: [seed.port(site.network)], tags: [clusterTag(A)] });
    const restored = () => seed.volume({ metadata: { [CINDER_CLUSTER]: A, src_backup_id: seed.unusedId() } });
    const [moved, plain] = [restored(), restored()];
    for (const volume of [moved, plain]) seed.attach(volume, server);
    project.afterTheScan(() => Object.assign(moved.metadata, { [CINDER_CLUSTER]: OTHER }));
    await project.destroy();
    expect(project.lostOf({ server, moved, plain })).toEqual(['server', 'plain']);
  }));

it('what is marked while the prompt waits stays, even if it was named with --include', () =>
  onVirtualClock(async () => {
    const project = new Project();
    const [kept, moved, plain] = ['a', 'b', 'c'].map((name) => seedPersistentVolume(project.seed, A, name));
    const named = project.seed.volume({ name: 'scratch' });
    const terminal = project.atThePrompt(() => {
      keep(kept);
      giveAway(moved);
      named.metadata[CINDER_CLUSTER] = OTHER;
    });
    await project.destroy(['--include', 'scratch'], terminal);
    expect(project.lostOf({ kept, moved, plain, named })).toEqual(['plain']);
  }));
