// The library offers what the command line does, behind the same guards.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect, UsageError } from '../../src/index.ts';
import { expectExit, runningCluster } from '../prune/support.ts';
import { expectSchema } from '../report/schemas.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { A, B, C, tenant } from '../tenant/support.ts';

const HOUR = 3_600_000;

async function open({ providers: [provider], env, cwd }, options = {}) {
  const connection = await connect({ provider, env, cwd, rate: { '*': 1000 }, ...options });
  onTestFinished(() => connection.close());
  return connection;
}

async function openTenant(options = {}) {
  const site = tenant();
  return { ...site, library: await open(site.as('demo'), options) };
}

/** JSON leaves out the fields that are undefined, and the schemas describe JSON. */
const expectJson = (name: string, report) => expectSchema(name, JSON.parse(JSON.stringify(report)));

/** An age depends on the second in which a report was made. */
const withoutAges = (report) => JSON.parse(JSON.stringify(report, (key, value) => (key === 'ageSeconds' ? 0 : value)));

describe('destroy', () => {
  it('selects by a pattern, and spares what is running or kept', async () => {
    const { library, dead, running, exist, run, writes } = await openTenant();
    const networks = [dead(A).network, running(B).network, dead(C).network];
    await library.keep({ cluster: C });
    const before = writes().length;

    const plan = await library.plan({ select: ['ci-*'] });
    const printed = await run(['destroy', '--select', 'ci-*', '--dry-run']);
    expect(plan.clusters.map(({ cluster }) => cluster)).toEqual([A]);
    expect(withoutAges(plan).clusters).toEqual(withoutAges(printed.report).clusters);
    expect(writes()).toHaveLength(before);

    expect(expectJson('batch', await library.destroy({ select: ['ci-*'] }))).toMatchObject({ exitCode: 0 });
    expect(exist(...networks)).toEqual([false, true, true]);
  });

  it('takes a list of ids', async () => {
    const { library, dead, exist } = await openTenant();
    const networks = [A, B, C].map((id) => dead(id).network);
    const events = [];
    await library.destroy({ cluster: [A, B], onEvent: (event) => events.push(event) });
    expect(exist(...networks)).toEqual([false, false, true]);
    expect(new Set(events.map(({ cluster }) => cluster))).toEqual(new Set([A, B]));
  });

  it('names a list of ids in each of its scans, whatever else runs on the connection', async () => {
    const { entry } = new MemoryCloud([thing('server/s', { of: A })]);
    const provider = await entry.load();
    const named = [];
    async function connectAndWatch(request, host) {
      const session = await provider.connect(request, host);
      return { ...session, scan: (one) => (named.push(one.clusters), session.scan(one)) };
    }
    const library = await open({
      providers: [{ ...entry, load: async () => ({ ...provider, connect: connectAndWatch }) }],
    });
    await Promise.all([library.destroy({ cluster: [A, B] }), library.plan({ cluster: C })]);
    expect(named.at(-1)).toEqual([A, B]);
  });

  it('takes what has a tag, and leaves the connection as it was', async () => {
    const { library, seed, exist } = await openTenant();
    const groups = ['stack=review', 'stack=prod'].map((tag) => seed.securityGroup({ tags: [tag] }));
    const result = expectJson('plan', await library.destroy({ tags: ['stack=review'] }));
    expect(result).toMatchObject({ outcome: 'destroyed', tags: ['stack=review'] });
    expect(exist(...groups)).toEqual([false, true]);
    expect((await library.audit()).clusters).toEqual([]);
  });

  it('writes a journal that history reads', async () => {
    const { library, dead, text } = await openTenant({ journal: 'library.jsonl' });
    const { network } = dead(A);
    await library.destroy({ cluster: A });
    const { resources } = (await text(['history', '--journal', 'library.jsonl', '--format', 'json'])).json();
    expect(resources).toContainEqual(expect.objectContaining({ id: network.id, cluster: A, state: 'deleted' }));
  });
});

describe('a saved plan', () => {
  it('is applied by the command line', async () => {
    const { library, dead, exist, run, dir } = await openTenant();
    const { network } = dead(A);
    await library.plan({ cluster: A, savePlan: 'plan.json' });
    expectJson('saved-plan', JSON.parse(readFileSync(join(dir, 'plan.json'), 'utf8')));
    expectExit(await run(['apply', 'plan.json', '--yes']), 0);
    expect(exist(network)).toEqual([false]);
  });

  it('approves only what it lists', async () => {
    const { library, dead, exist, run, seed } = await openTenant();
    const { network } = dead(A);
    expectExit(await run(['destroy', '--cluster-id', A, '--dry-run', '--save-plan', 'plan.json']), 0);
    const newer = seed.securityGroup({ tags: [`openshiftClusterID=${A}`] });
    expect(await library.apply({ file: 'plan.json' })).toMatchObject({ exitCode: 1 });
    expect(exist(network, newer)).toEqual([false, true]);
  });

  it('is refused in another project', async () => {
    const site = tenant();
    site.dead(A);
    site.seedIn('other');
    expectExit(await site.run(['destroy', '--cluster-id', A, '--dry-run', '--save-plan', 'plan.json']), 0);
    const elsewhere = await open(site.as('other'));
    await expect(elsewhere.apply({ file: 'plan.json' })).rejects.toThrow(UsageError);
    expect(site.writes()).toEqual([]);
  });
});

describe('with a kubeconfig', () => {
  it('an audit finds the orphan that the command line finds', async () => {
    const site = await runningCluster();
    const service = site.leakService();
    const library = await open(site.io);
    const { orphans } = await library.audit({ kubeconfigs: [site.kube.kubeconfig] });
    expect(orphans.map(({ id }) => id)).toContain(service.id);
    expect(withoutAges(orphans)).toEqual(withoutAges((await site.run(['audit', ...site.asking])).report.orphans));
  });

  it('a context that the file lacks is refused', async () => {
    const site = await runningCluster();
    const library = await open(site.io);
    const kubeconfigs = [{ kubeconfig: site.kube.kubeconfig, context: 'elsewhere' }];
    await expect(library.prune({ kubeconfigs })).rejects.toThrow('elsewhere');
    expect(site.writes()).toEqual([]);
  });

  it('a prune deletes an orphan, and data only from a saved plan', async () => {
    const site = await runningCluster();
    const orphans = [site.leakPort().port, site.leakVolume()];
    const library = await open(site.io);
    const kubeconfigs = [site.kube.kubeconfig];
    expectJson('prune', await library.prune({ kubeconfigs, dryRun: true }));
    expect(site.writes()).toEqual([]);
    await library.prune({ kubeconfigs });
    expect(orphans.map(site.exists)).toEqual([false, true]);
    await expect(library.prune({ kubeconfigs, data: true })).rejects.toThrow('a person must review the plan first');
    await library.prune({ kubeconfigs, data: true, dryRun: true, savePlan: 'plan.json' });
    await library.apply({ file: 'plan.json' });
    expect(orphans.map(site.exists)).toEqual([false, false]);
  });
});

it('repairs a missing ownership tag', async () => {
  const { library, running } = await openTenant();
  const [{ port }] = running(A).masters;
  port.tags = [];
  expectJson('repair', await library.repair({ dryRun: true }));
  expect(port.tags).toEqual([]);
  expect(await library.repair({ cluster: A })).toMatchObject({ outcome: 'repaired', exitCode: 0 });
  expect(port.tags).toContain(`openshiftClusterID=${A}`);
});

it('protects a cluster with keep and extend, until unkeep', async () => {
  const { library, dead } = await openTenant();
  dead(A);
  dead(B);
  const selected = async () => (await library.plan({ select: ['ci-*'] })).clusters.map(({ cluster }) => cluster);
  expectJson('reprieve', await library.keep({ cluster: A }));
  expectJson('reprieve', await library.extend({ cluster: B, forMs: HOUR }));
  expect(await selected()).toEqual([]);
  await library.unkeep({ cluster: A });
  expect(await selected()).toEqual([A]);
});

it.each([
  ['audit', { kubeconfig: 'config' }, '"kubeconfig" is not a known option of audit'],
  ['plan', { cluster: A, keepdata: true }, '"keepdata" is not a known option of plan'],
  ['destroy', { cluster: A, keepData: 'true' }, '"keepData" must be true or false'],
  ['destroy', { cluster: A, savePlan: 'plan.json' }, '"savePlan" is not a known option of destroy'],
  ['destroy', { tags: [] }, '"tags" must not be empty'],
  ['destroy', { select: [] }, '"select" must not be empty'],
  ['destroy', { cluster: A, keep: [{ nmae: 'x' }] }, '"keep.0"'],
  ['destroy', {}, 'cluster'],
  ['prune', { dryrun: true }, '"dryrun" is not a known option of prune'],
  ['prune', { savePlan: 'plan.json' }, 'Also set "dryRun"'],
  ['repair', { clusters: [A] }, '"clusters" is not a known option of repair'],
  ['keep', {}, 'keep needs the option "cluster"'],
  ['unkeep', { cluster: A, dryRun: true }, '"dryRun" is not a known option of unkeep'],
  ['extend', { cluster: A }, 'forMs'],
  ['apply', { plan: 'plan.json' }, '"plan" is not a known option of apply'],
])('%s rejects %j before any request', async (call, options, message) => {
  const { library, dead, front } = await openTenant();
  dead(A);
  front.log.length = 0;
  const error = await library[call](options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(message);
  expect(front.log).toEqual([]);
});

it('refuses a list of more than 10,000 values before any request', async () => {
  const { library, front } = await openTenant();
  front.log.length = 0;
  const only = Array.from({ length: 10_001 }, (_, index) => `id-${index}`);
  await expect(library.purge({ within: 'demo', only })).rejects.toThrow('"only" must have at most 10000 values');
  expect(front.log).toEqual([]);
});
