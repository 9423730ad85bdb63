import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { clusterTag, seedService } from '../../simulators/openstack/producers.ts';
import { Front, json } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { command, expectExit } from '../prune/support.ts';
import { expectSchema } from '../report/schemas.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { A, B, C, tenant } from './support.ts';

const BOTH = ['--cluster-id', A, '--cluster-id', B];
const SELECT = ['--select', 'ci-*'];
const outcomes = ({ clusters }) => Object.fromEntries(clusters.map(({ id, outcome }) => [id, outcome]));

describe('a destroy of several clusters', () => {
  it('asks once, with the state and age of each', async () => {
    const { text, dead, running, exist } = tenant();
    const networks = [dead(A).network, running(B).network];
    const { stderr } = await text(['destroy', ...BOTH], { answer: A });
    expect(stderr).toMatch(new RegExp(`${A} +remains +1d[^]*${B} +running +1d`));
    expect(exist(...networks)).toEqual([true, true]);
    expectExit(await text(['destroy', ...BOTH], { answer: '2' }), 0);
    expect(exist(...networks)).toEqual([false, false]);
  });

  it('shares its scans', async () => {
    const { run, dead, front } = tenant();
    for (let n = 0; n < 8; n++) dead(`ci-${n}-x7k2p`);
    await run(['destroy', ...SELECT, '--dry-run']);
    front.log.length = 0;
    expectExit(await onVirtualClock(() => run(['destroy', ...SELECT, '--yes'])), 0);
    expect(front.log.filter(({ url }) => url.pathname.endsWith('/shares/detail')).length).toBeLessThan(8);
  });

  it("lets no cluster's block stop another", async () => {
    const { run, dead, seed } = tenant();
    seed.server({ name: 'payroll', ports: [seed.port(dead(A).network)] });
    dead(B);
    const result = await run(['destroy', ...BOTH, '--cluster-id', C, '--yes']);
    expectExit(result, 3);
    expect(outcomes(result.report)).toEqual({ [A]: 'blocked', [B]: 'destroyed', [C]: 'nothing-found' });
  });

  it.each(['--yes', 'a saved plan'])('removes what only another of them held, with %s', async (how) => {
    const { run, dead, seed, exist } = tenant({ deleteMs: { loadBalancer: 300 } });
    const site = dead(A);
    dead(B);
    seedService(seed, B, site.subnet, 'shop', 'web');
    expectExit(await run(['destroy', '--cluster-id', A, '--dry-run']), 3);
    expectExit(await run(['destroy', ...BOTH, '--dry-run', '--save-plan', 'plan.json']), 0);
    expectExit(await run([...(how === '--yes' ? ['destroy', ...BOTH] : ['apply', 'plan.json']), '--yes']), 0);
    expect(exist(site.network)).toEqual([false]);
  });

  it('keeps the shape for one id, even if it is repeated', async () => {
    const { run, dead } = tenant();
    dead(A);
    const { report } = await run(['destroy', '--cluster-id', A, '--cluster-id', A, '--dry-run']);
    expect([report.cluster, report.clusters]).toEqual([A, undefined]);
  });

  it.each(['text', 'csv', 'markdown', 'html'])('has a part for each in %s', async (format) => {
    const { text, dead, running } = tenant();
    const made = [dead(A), dead(B), running(C)];
    const { stdout } = await text(['destroy', ...SELECT, '--dry-run', '--format', format]);
    expect(made.map(({ id }) => stdout.includes(`${id}-external-router`))).toEqual([true, true, false]);
    expect(stdout).toContain('state running');
  });
});

describe('--select', () => {
  it('picks a cluster with machines only if --state names its state', async () => {
    const { run, dead, running } = tenant();
    dead(A);
    running(B).masters[0].server.status = 'SHUTOFF';
    running(C);
    const picked = async (...flags: string[]) =>
      Object.keys(outcomes((await run(['destroy', ...SELECT, ...flags, '--dry-run'])).report));
    expect(await picked()).toEqual([A]);
    expect(await picked('--state', 'stopped,remains')).toEqual([A, B]);
    expect(await picked('--state', 'running')).toEqual([C]);
    expect(await picked('--state', 'running', '--state', 'stopped')).toEqual([B, C]);
  });

  it('does not take a cluster for old because of one old volume', async () => {
    const { run, dead, seed, seedIn } = tenant();
    dead(A, seedIn('demo', 60_000));
    seed.volume({ metadata: { 'cinder.csi.openstack.org/cluster': A } });
    dead(B);
    const { report } = await run(['destroy', ...SELECT, '--older-than', '8h', '--dry-run']);
    expect(outcomes(report)).toEqual({ [B]: 'planned' });
  });

  it('picks nothing while the servers cannot be listed', async () => {
    const { run, running, front, writes } = tenant();
    running(A);
    front.middleware.push(async ({ service }, next) => (service === 'compute' ? json(403, {}) : next()));
    const result = await run(['destroy', ...SELECT, '--yes']);
    expectExit(result, 1);
    expect([result.report.passedOver, writes()]).toMatchObject([[{ id: A, state: 'unknown' }], []]);
  });

  it('does not take a stopped cluster for running while its power states cannot be read', async () => {
    const cloud = new AzureCloud();
    for (const { id } of addCluster(cloud, { id: A, workers: 0 }).masters) cloud.get(id).stopped = true;
    const front = new Front(cloud);
    front.middleware.push(async ({ url }, next) => (url.searchParams.has('statusOnly') ? json(403, {}) : next()));
    const argv = ['destroy', '--provider', 'azure', ...FLAGS, ...SELECT, '--state', 'running', '--yes'];
    expectExit(await command(argv, { env: ENV, providers: [azureAt(front)] }), 1);
    expect(front.log.filter(({ write }) => write)).toEqual([]);
  });

  it('saves a list: a new cluster is not picked, and one that has come to life stays', async () => {
    const { run, dead, seed, exist, dir } = tenant();
    const [gone, revived] = [dead(A), dead(B)];
    await run(['destroy', ...SELECT, '--dry-run', '--save-plan', 'plan.json']);
    expectSchema('saved-plan', JSON.parse(readFileSync(join(dir, 'plan.json'), 'utf8')));
    seed.server({ name: `${B}-master-0`, tags: [clusterTag(B)] });
    const later = dead(C);
    const result = await run(['apply', 'plan.json', '--yes']);
    expectExit(result, 3);
    expect(outcomes(result.report)).toEqual({ [A]: 'destroyed', [B]: 'blocked' });
    expect(exist(gone.network, revived.network, revived.apiPort, later.network)).toEqual([false, true, true, true]);
  });
});

describe('what a script gets wrong', () => {
  it.each([
    [['--cluster-id', 'ci-*'], '--select'],
    [['--cluster-id', `${A},${B}`], 'pass each id as a separate --cluster-id value'],
    [['--cluster-id', `${A} ${B}`], 'pass each id as a separate --cluster-id value'],
    [['--cluster-id', A, '--cluster-id', ''], 'empty'],
    [['--select', 'a-*,b-*'], 'Pass each pattern as a separate value'],
    [['--select', 'ci-[ab]*'], 'The only wildcards are * and ?'],
    [['--cluster-id', A, '--older-than', '1d'], 'works only with --select'],
    [[...SELECT, '--state', 'dead'], 'running'],
    [[...BOTH, '--include', 'port/1'], 'works only for a single cluster'],
  ])('%j exits 2 before any request', async (flags, why) => {
    const { run, front } = tenant();
    expect(await run(['destroy', ...flags, '--yes'])).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
    expect(front.log).toEqual([]);
  });

  it.each([
    [['--cluster-id', A], 0],
    [['--cluster-id', B], 3],
    [BOTH, 3],
    [SELECT, 0],
    [['--select', 'prod-*'], 3],
  ])('--fail-if-not-found with %j exits %i', async (flags, code) => {
    const { run, dead } = tenant();
    dead(A);
    expectExit(await run(['destroy', ...flags, '--dry-run']), 0);
    expectExit(await run(['destroy', ...flags, '--yes', '--fail-if-not-found']), code);
  });
});
