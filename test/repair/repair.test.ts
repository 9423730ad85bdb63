import { describe, expect, it } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { owned } from '../../simulators/azure/parts.ts';
import { capoDescription, clusterTag, seedCluster, seedSite } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster as seedVms } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { command, expectExit, ID, OTHER, runningCluster } from '../prune/support.ts';
import { afterScans } from '../support/after-scans.ts';
import { inProcess } from '../support/in-process.ts';

async function withUntaggedWorkers() {
  const site = await runningCluster();
  const users = seedSite(site.seed, { network: 'users', subnet: 'users', router: 'users' });
  const { workers } = seedCluster(site.seed, OTHER, { site: users, masters: 1, workers: 2, untaggedWorkers: true });
  const isTagged = () =>
    workers.flatMap(({ port, trunk }) => [port, trunk].map(({ tags }) => tags.includes(clusterTag(OTHER))));
  return { ...site, users, workers, isTagged };
}

describe('repair', () => {
  it("tags the workers' ports and trunks, and nothing borrowed, suspected or upstream", async () => {
    const site = await withUntaggedWorkers();
    site.seed.port(site.users.network, { name: `${OTHER}-helper` });
    site.seed.port(site.users.network, { name: 'demo-0', description: capoDescription('team-demo') });
    const { leaks } = (await site.run(['audit'])).report;
    expect(leaks.find(({ id }) => id === site.workers[0].port.id).command).toContain(
      `cloudreap repair --cluster-id ${OTHER}`,
    );
    expect([(await site.run(['repair', '--dry-run'])).report.outcome, site.writes()]).toEqual(['planned', []]);
    expect([(await site.run(['repair'], { answer: 'no' })).code, site.writes()]).toEqual([2, []]);
    const { code, report } = await site.run(['repair']);
    expect([code, report.outcome, site.isTagged(), site.writes().length]).toEqual([
      0,
      'repaired',
      [true, true, true, true],
      4,
    ]);
    expect((await site.run(['repair'])).report.outcome).toBe('nothing-found');
  });

  it('leaves what a destroy would leave, and what another cluster has marked since the scan', async () => {
    const site = await withUntaggedWorkers();
    const [kept, taken] = site.workers;
    kept.server.metadata['cloudreap-keep'] = 'true';
    const providers = [afterScans(site.io.providers[0], () => void (taken.port.tags = [clusterTag(ID)]))];
    expectExit(await site.run(['repair', '--cluster-id', OTHER], { providers }), 0);
    expect(site.writes()).toEqual([]);
  });

  it('fails if a fresh scan does not show the mark', async () => {
    const site = await withUntaggedWorkers();
    site.front.middleware.push(async (exchange, next) => (exchange.write ? { status: 201 } : next()));
    const { code, entry } = await site.run(['repair', '--yes']);
    expect([code, entry(site.workers[0].port).state]).toEqual([1, 'failed']);
  });

  it("tags a machine's interface and disk on Azure, and keeps their other tags", async () => {
    const cloud = new AzureCloud();
    const { workers } = addCluster(cloud, { id: ID, workers: 1, machines: { partTags: { team: 'web' } } });
    expectExit(
      await command(['repair', '--provider', 'azure', ...FLAGS], { env: ENV, providers: [azureAt(new Front(cloud))] }),
      0,
    );
    for (const id of [workers[0].nic, workers[0].disk])
      expect(cloud.get(id).body.tags).toEqual({ team: 'web', ...owned(ID) });
  });

  it("attaches the cluster's tag on vSphere, and not to a copy", async () => {
    const simulator = new SimulatedVCenter();
    const { state } = simulator;
    const { tag, folder } = await seedVms(state, ID);
    const vms = [`${ID}-worker-0-b7x2k`, `${ID}-worker-0-clone`].map((name) => state.vm(name, { folder }));
    expectExit(
      await command(['repair'], {
        env: govcEnv('https://vc.test'),
        providers: [inProcess(vsphere, new Front(simulator))],
      }),
      0,
    );
    expect(vms.map((vm) => state.tags.get(tag).objects.has(vm))).toEqual([true, false]);
  });
});
