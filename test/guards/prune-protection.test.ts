// A tag that keeps the whole cluster is on another resource than the orphan, and may be set after the scan.
import { expect, it } from 'vitest';
import { addLeakedParts } from '../../simulators/azure/cluster.ts';
import { expectExit, ID, runningCluster, runningOnAzure, runningOnVsphere } from '../prune/support.ts';

const KEEP = 'cloudreap-keep=whole-cluster';

/** Kubernetes is first read just after the scan. */
async function expectNoWrite(site, keep: () => unknown) {
  const prune = ['prune', ...site.asking];
  expect((await site.run([...prune, '--dry-run'])).report.resources[0].state).toBe('planned');
  site.kube.answer('apis', () => void keep());
  const result = await site.run([...prune, '--yes']);
  expectExit(result, 0);
  expect(site.front.log.filter(({ write }) => write)).toEqual([]);
  expect(result.report.resources[0].reason).toContain(`all of cluster ${ID}`);
}

it('on OpenStack, it is obeyed before the first step', async () => {
  const site = await runningCluster();
  site.leakPort();
  site.leakService();
  await expectNoWrite(site, () => Object.assign(site.cluster.network, { tags: [`openshiftClusterID=${ID}`, KEEP] }));
});

it('on Azure, it is obeyed before the first step', async () => {
  const site = await runningOnAzure();
  addLeakedParts(site.cluster, `${ID}-worker-centralus1-b7x2k`);
  const { body } = site.cloud.get(site.cluster.masters[0].id);
  await expectNoWrite(site, () => (body.tags = { ...body.tags, 'cloudreap-keep': 'whole-cluster' }));
});

it('on vSphere, it is obeyed before the first step', async () => {
  const site = await runningOnVsphere();
  site.leakVm('b7x2k');
  await expectNoWrite(site, () => site.state.setAttribute(site.cluster.vms[0], 'cloudreap-keep', 'whole-cluster'));
});

it('it is obeyed before a machine, once the run has begun', async () => {
  const site = await runningCluster();
  const { server } = site.leakServer();
  site.front.middleware.push(async ({ method }, next) => {
    if (method === 'DELETE') site.cluster.workers[0].server.metadata['cloudreap-keep'] = 'whole-cluster';
    return next();
  });
  expectExit(await site.prune(), 0);
  expect(site.exists(server)).toBe(true);
});
