import { describe, expect, it } from 'vitest';
import { machine as machineObject } from '../../simulators/kubernetes/objects.ts';
import { seedCluster, seedLeakedPort } from '../../simulators/openstack/producers.ts';
import { DEAD, fileWith, hoursAgo, json, machine, put, tenant } from '../cli/commands/scenes.ts';
import { RARELY, start } from '../daemon/in-process.ts';
import { ID, OTHER, runningCluster } from '../prune/support.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { Site } from '../sweeper/support.ts';
import { chooseAnswer, splitCommand } from './pasting.ts';

const createdAt = hoursAgo(100);
const idle = (key: string, usage = {}) => thing(key, { idle: 'is detached', createdAt, usage });
const listActions = async (cloud: MemoryCloud, ...flags: string[]) => (await json(cloud, ['audit', ...flags])).actions;
const listFirstNames = (actions) => actions.map(({ resources }) => resources[0].name);

describe('what to do', () => {
  it('is ordered by size, or by cost, and does not take a missing price for zero', async () => {
    const cloud = new MemoryCloud([
      idle('volume/big', { diskGb: 500 }),
      idle('address/spare', { floatingIps: 1 }),
      idle('balancer/unpriced', { loadBalancers: 1 }),
      idle('port/free'),
    ]);
    const actions = await listActions(cloud);
    expect(listFirstNames(actions)).toEqual(['big', 'unpriced', 'spare', 'free']);
    expect(actions[0].command).toContain('prune --unowned --kind volume --data');
    const prices = fileWith({ currency: 'EUR', diskGb: 0.01, floatingIp: 90, kinds: { port: 0 } });
    expect(listFirstNames(await listActions(cloud, '--prices', prices))).toEqual(['spare', 'unpriced', 'big', 'free']);
  });

  it('has nothing for a stopped cluster or an idle resource that is kept', async () => {
    const kept = { labels: ['cloudreap-keep'], createdAt };
    const cloud = new MemoryCloud([
      machine('server/asleep', 'asleep-x7k2p', { running: false, createdAt }),
      machine('server/wanted', 'wanted-x7k2p', { running: false, ...kept }),
      { ...idle('volume/archive', { diskGb: 9 }), ...kept },
    ]);
    expect(await listActions(cloud)).toMatchObject([{ type: 'stopped', cluster: 'asleep-x7k2p' }]);
  });

  it('promises nothing while a listing fails', async () => {
    const cloud = put(tenant(), idle('port/spare'));
    cloud.unreadable.add('volume');
    const actions = await listActions(cloud);
    expect(actions.filter(({ command }) => command)).toEqual([]);
    expect(actions.at(-1).cautions.join()).toMatch(/could not list volume|failed listing/);
  });

  it('plans only the largest suspected resources of a large project, and offers dry runs for the others', async () => {
    const suspects = Array.from({ length: 300 }, (_, n) => idle(`volume/${DEAD}-old-${n}`, { diskGb: n + 1 }));
    const actions = (await listActions(put(tenant(), ...suspects))).filter(({ type }) => type === 'suspected');
    expect(actions[0].effect.delete.map(({ name }) => name)).toContain(`${DEAD}-old-299`);
    expect([actions.at(-1).effect, actions.at(-1).command]).toEqual([undefined, expect.stringMatching(/ --dry-run$/)]);
  });
});

describe('with a kubeconfig', () => {
  it.each([
    ['orphans', ID],
    ['orphaned-data', ID],
    ['idle', undefined],
  ])('the command for %s deletes what it says', async (type, cluster) => {
    const site = await runningCluster();
    site.leakPort();
    site.leakService();
    site.leakVolume();
    site.seed.volume({ name: 'scratch', size: 500 });
    const { actions } = (await site.run(['audit', ...site.asking])).report;
    const { command, effect } = actions.find((one) => one.type === type && one.cluster === cluster);
    const argv = splitCommand(command);
    const { code, report } = await site.run(argv, { answer: chooseAnswer(argv) });
    const deleted = report.resources.filter(({ state }) => state === 'deleted');
    expect([code, deleted.map(({ key }) => key).sort()]).toEqual([0, effect.delete.map(({ key }) => key).sort()]);
    expect(effect.delete.filter(site.exists)).toEqual([]);
    expect(effect.delete.some(({ holdsData }) => holdsData)).toBe(type !== 'orphans');
  });

  it("leaves it out of another cluster's prune, which would refuse it", async () => {
    const site = await runningCluster();
    const { network } = seedCluster(site.seed, OTHER, { masters: 1, workers: 0 });
    const { port } = seedLeakedPort(site.seed, OTHER, network, `${OTHER}-worker-0-b7x2k`);
    const { actions } = (await site.run(['audit', ...site.asking])).report;
    const { command } = actions.find(({ type }) => type === 'orphans');
    expect([(await site.run([...splitCommand(command), '--yes'])).code, site.exists(port)]).toEqual([0, false]);
  });

  it("the daemon's pages, chart and metrics count the orphans that its prune finds", async () => {
    const cloud = await runningCluster();
    cloud.leakService();
    // Only Kubernetes shows that this port is no orphan, since its machine is about to be created.
    const { port } = cloud.leakPort();
    cloud.kube.put([machineObject(port.name.replace(/-0$/, ''))]);
    const prune = { kubeconfigs: [cloud.kube.kubeconfig], limits: { percent: 50 } };
    const site = new Site([], {
      ...RARELY,
      target: { provider: 'openstack' },
      sweep: { select: ['none'], prune: { ...prune, select: [ID] } },
    });
    const { get } = await start(site, [], cloud.io);
    const [sweep, home, report, metrics] = await Promise.all(
      ['/sweep.json', '/', '/report', '/metrics'].map(async (path) => (await get(path)).body),
    );
    const { orphans } = JSON.parse(sweep);
    expect(orphans.map(({ kind }) => kind).sort()).toEqual(['floating-ip', 'load-balancer']);
    for (const page of [home, report]) expect(page).toMatch(/<dt>Orphans<\/dt><dd>2<[^]* and 2 orphans now/);
    expect(metrics.match(/^cloudreap_orphans\{/gm)).toHaveLength(2);
  });
});
