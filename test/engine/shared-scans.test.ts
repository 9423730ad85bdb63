// The clusters of one run share its scans and its ownership, so that the cost grows with the cloud and not with its square.
import { expect, it, onTestFinished, vi } from 'vitest';
import { openshift } from '../../simulators/kubernetes/objects.ts';
import { providerIds, seedLeakedPort } from '../../simulators/openstack/producers.ts';
import { InventoryIndex } from '../../src/core/inventory.ts';
import { Names } from '../../src/core/names/names.ts';
import { shareRead } from '../../src/engine/shared-read.ts';
import { DAY, expectExit, simulatedKube } from '../prune/support.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { fakeDate } from '../sweeper/support.ts';
import { tenant } from '../tenant/support.ts';

const listIds = (count: number) => Array.from({ length: count }, (_, index) => `prod-${index}-x7k2p`);

it('a dry run of --select resolves four times as many ownership tags for four times as many clusters', async () => {
  const resolve = vi.spyOn(Names.prototype, 'read');
  onTestFinished(() => resolve.mockRestore());
  async function countResolved(clusters: number) {
    const { dead, run } = tenant();
    for (const id of listIds(clusters)) dead(id);
    resolve.mockClear();
    const result = await run(['destroy', '--select', 'prod-*', '--dry-run', '--rate', '10000']);
    expect(result.report.clusters).toHaveLength(clusters);
    return resolve.mock.calls.length;
  }
  const few = await countResolved(5);
  expect(few).toBeGreaterThan(0);
  expect(await countResolved(20)).toBeLessThanOrEqual(4 * few);
});

it('a sweep prunes six clusters with as many scans as two', async () => {
  const later = fakeDate();
  async function countScans(clusters: number) {
    const site = tenant();
    const seed = site.seedIn('demo', 3 * DAY);
    const ports = [];
    const kubes = [];
    for (const id of listIds(clusters)) {
      const cluster = site.running(id, seed);
      ports.push(seedLeakedPort(seed, id, cluster.network, `${id}-worker-0-b7x2k`).port);
      kubes.push(await simulatedKube(openshift(id, providerIds(cluster))));
    }
    const prune = { kubeconfigs: kubes.map(({ kubeconfig }) => kubeconfig), limits: { percent: 50 } };
    const config = site.config({ target: { rate: 10_000, sweep: { select: ['prod-*'], prune } } });
    expectExit(await site.run(['sweep', ...config]), 0);
    later(1);
    site.front.log.length = 0;
    expectExit(await site.run(['sweep', ...config]), 0);
    expect(site.exist(...ports)).not.toContain(true);
    return site.front.log.filter(({ url }) => url.pathname.endsWith('/routers')).length;
  }
  expect(await countScans(6)).toBe(await countScans(2));
});

it('pauses before a read that callers had to wait for, and lets later callers join it', () =>
  onVirtualClock(async () => {
    const begun = Date.now();
    const read = shareRead(
      async () => {
        const startedAt = Date.now() - begun;
        await pause(100);
        return startedAt;
      },
      (readMs) => pause(2 * readMs),
    );
    const calls = [0, 50, 250, 1000].map((at) => pause(at).then(() => read()));
    // The last caller finds no read running, so it does not wait.
    expect(await Promise.all(calls)).toEqual([0, 300, 300, 1000].map((ms) => expect.closeTo(ms, -1)));
  }));

it('a scan counts many listings of one sort, since the report of every cluster repeats them', () => {
  const scanned = ['disks', 'links of a', 'links of b', ...listIds(21).map((id) => `dns-records of ${id}`)];
  const inventory = new InventoryIndex({ resources: [], gaps: [], scanned });
  const expected = ['disks', 'links of a', 'links of b', 'dns-records of 21 resources'];
  expect([inventory.scanned, inventory.with([]).scanned]).toEqual([expected, expected]);
});
