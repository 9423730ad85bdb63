// What outlasts the last deletion of a `--select`, and so has to show by itself that the teardown has begun.
import { describe, expect, it } from 'vitest';
import { shared } from '../../simulators/azure/parts.ts';
import {
  capoDescription,
  clusterTag,
  seedCluster,
  seedPersistentVolume,
  seedSite,
} from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { ID as AZURE_ID, LIVE, Scene, timed } from '../providers/azure/scene.ts';
import { expectExit } from '../prune/support.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

describe('a rerun of --select', () => {
  it(
    'takes the tag off a borrowed Azure network, after a kill as the group goes',
    timed(async () => {
      const scene = new Scene({ borrows: true });
      const argv = ['destroy', '--select', AZURE_ID, '--state', 'running', '--yes'];
      const life = new AbortController();
      scene.front.middleware.push(async ({ method, url }, next) => {
        const reply = await next();
        if (method === 'DELETE' && /\/resourcegroups\/[^/]+$/i.test(url.pathname)) life.abort(new Error('killed'));
        return reply;
      });
      await scene.run(argv, { signal: life.signal });
      await new Promise((resolve) => setTimeout(resolve, 600_000));
      expect([life.signal.aborted, scene.has(scene.dead.group.id)]).toEqual([true, false]);
      expect(scene.cloud.get(scene.hub).body.tags).toMatchObject(shared(AZURE_ID));

      expect((await scene.run(argv)).code).toBe(0);
      expect(scene.cloud.get(scene.hub).body.tags).toEqual({ team: 'network', ...shared(LIVE) });
    }),
  );

  it.each(['primaryClusterNetwork', 'cloudreap-deleting'])(
    'takes both tags off a borrowed OpenStack network, after the removal of %s has failed',
    async (refused) => {
      const { seed, front, runJson, exists } = openProject();
      const { network } = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
      network.tags = ['team=network', `${ID}-primaryClusterNetwork`];
      const port = seed.port(network, { name: `${ID}-api-port`, tags: [clusterTag(ID)] });
      const argv = ['destroy', '--select', 'ci-*', '--yes'];
      front.middleware.push(async ({ method, url }, next) =>
        method === 'DELETE' && url.pathname.includes(refused) ? json(403, {}) : next(),
      );
      expectExit(await runJson(argv), 1);
      expect(exists(port)).toBe(false);

      front.middleware.pop();
      expectExit(await runJson(argv), 0);
      expect(network.tags).toEqual(['team=network']);
    },
  );

  it("writes its tag on Cluster API's network, and not on a security group whose tags that provider guards", async () => {
    const { seed, front, runJson } = openProject();
    const name = 'k8s-clusterapi-cluster-team1-shop';
    const network = seed.network({ name, description: capoDescription('team1-shop') });
    for (const role of ['controlplane', 'worker'])
      seed.securityGroup({ name: `k8s-cluster-team1-shop-secgroup-${role}` });
    const tagged: string[] = [];
    front.middleware.push(({ method, url }, next) => {
      if (method === 'PUT' && url.pathname.includes('cloudreap-deleting')) tagged.push(url.pathname);
      return next();
    });
    expectExit(await runJson(['destroy', '--select', 'team1-*', '--yes']), 0);
    expect(tagged).toEqual([expect.stringContaining(`/networks/${network.id}/`)]);
  });

  it('names a blocked volume again, and deletes it once it is free, although the proof of death is gone', async () => {
    const { seed, cloud, runJson, exists } = openProject();
    seedCluster(seed, ID, SMALL);
    const { network } = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
    seed.server({ name: 'build-cache', ports: [seed.port(network)] });
    const volume = seedPersistentVolume(seed, ID, 'pvc-orders');
    const snapshot = seed.snapshot(volume, { name: 'before-upgrade' });
    const argv = ['destroy', '--select', 'ci-*', '--state', 'running', '--yes'];
    expectExit(await runJson(argv), 3);
    expectExit(await runJson(argv), 3);

    cloud.tables.snapshot.delete(snapshot);
    expectExit(await runJson(argv), 0);
    expect(exists(volume)).toBe(false);
  });

  it('does not take the tag on a resource of two clusters as proof that the other is dead', async () => {
    const { seed, runJson, exists } = openProject();
    const { network } = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
    seed.server({ name: 'k8s-node1', ports: [seed.port(network)] });
    const other = 'ci-b-b2c4d';
    const [contested, wanted] = ['pvc-imported', 'pvc-orders'].map((name) => seedPersistentVolume(seed, other, name));
    const begun = `remains-${new Date().toISOString().slice(0, 19)}Z`;
    Object.assign(contested.metadata, { 'cloudreap-cluster': ID, 'cloudreap-deleting': begun });

    const { report } = await runJson(['destroy', '--select', other, '--yes']);
    expect([exists(wanted), report.passedOver]).toMatchObject([true, [{ id: other, state: 'unknown' }]]);
  });
});
