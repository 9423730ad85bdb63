import { describe, expect, it } from 'vitest';
import { clusterTag } from '../../simulators/openstack/producers.ts';
import { azureAt } from '../providers/azure/in-memory.ts';
import { expectExit } from '../prune/support.ts';
import { A, tenant } from './support.ts';

const TAG = ['--tag', 'stack=review'];
const tags = ['stack=review'];

describe('destroy --tag', () => {
  it("blocks what also bears a cluster's mark, and names the cluster", async () => {
    const { seed, run, exist } = tenant();
    const [free, marked] = [seed.securityGroup({ tags }), seed.securityGroup({ tags: [...tags, clusterTag(A)] })];
    const result = await run(['destroy', ...TAG, '--yes']);
    expectExit(result, 3);
    expect(result.entry(marked)).toMatchObject({ state: 'blocked', reason: expect.stringContaining(A) });
    expect(exist(free, marked)).toEqual([false, true]);
  });

  it("leaves a tagged network that a stranger's server is on", async () => {
    const { seed, run, exist } = tenant();
    const network = seed.network({ tags });
    seed.subnet(network, { tags });
    const port = seed.port(network);
    const server = seed.server({ name: 'payroll', ports: [port] });
    expectExit(await run(['destroy', ...TAG, '--yes']), 3);
    expect(exist(network, port, server)).toEqual([true, true, true]);
  });

  it("spares a volume of another stack, and one of nobody's, that a tagged server has attached", async () => {
    const { seed, run, exist } = tenant();
    const server = seed.server({ name: 'web', tags });
    const volumes = [seed.volume({ metadata: { stack: 'prod' } }), seed.volume()];
    for (const volume of volumes) seed.attach(volume, server);
    expectExit(await run(['destroy', ...TAG, '--yes']), 0);
    expect(exist(server, ...volumes)).toEqual([false, true, true]);
  });

  it("does not let a server take another stack's volume with it", async () => {
    const { seed, run, exist } = tenant();
    const rootVolume = seed.volume({ metadata: { stack: 'prod' } });
    seed.server({ name: 'web', tags, rootVolume });
    await run(['destroy', ...TAG, '--yes']);
    expect(exist(rootVolume)).toEqual([true]);
  });

  it('spares what loses the tag after the scan', async () => {
    const { seed, run, exist, front } = tenant();
    const group = seed.securityGroup({ tags });
    front.middleware.push(async ({ url }, next) => {
      const reply = await next();
      if (url.pathname.endsWith('/security-groups')) group.tags = [];
      return reply;
    });
    await run(['destroy', ...TAG, '--yes']);
    expect(exist(group)).toEqual([true]);
  });

  it('obeys --keep-data, and asks for the tag at a terminal', async () => {
    const { seed, text, exist } = tenant();
    const made = [seed.securityGroup({ tags }), seed.volume({ metadata: { stack: 'review' } })];
    await text(['destroy', ...TAG, '--keep-data'], { answer: 'yes' });
    expect(exist(...made)).toEqual([true, true]);
    expectExit(await text(['destroy', ...TAG, '--keep-data'], { answer: 'stack=review' }), 0);
    expect(exist(...made)).toEqual([false, true]);
  });

  it('saves a plan that approves only what it lists', async () => {
    const { seed, run, exist } = tenant();
    const [listed, untagged] = [seed.securityGroup({ tags }), seed.securityGroup({ tags })];
    expectExit(await run(['destroy', ...TAG, '--dry-run', '--save-plan', 'plan.json']), 0);
    untagged.tags = [];
    const later = seed.securityGroup({ tags });
    expectExit(await run(['apply', 'plan.json', '--yes']), 1);
    expect(exist(listed, untagged, later)).toEqual([false, true, true]);
  });

  it('names a tag that is close when it finds nothing', async () => {
    const { seed, run } = tenant();
    seed.securityGroup({ tags: ['Stack=Review'] });
    const result = await run(['destroy', ...TAG, '--yes', '--fail-if-not-found']);
    expectExit(result, 3);
    expect(result.report.outcome).toBe('nothing-found');
    expect(result.report.notes.join()).toContain('Stack=Review');
  });

  it.each([
    [['--tag', 'stack='], 'has no value'],
    [['--tag', '=review'], 'has no key'],
    [['--tag', ''], 'is empty'],
    [['--tag', 'stack=rev*'], 'does not support wildcards'],
    [[...TAG, '--cluster-id', A], 'cannot be combined with --tag'],
    [[...TAG, '--select', '*'], 'cannot be combined with --tag'],
    [[...TAG, '--provider', 'azure', '--resource-group', 'shop'], 'cannot be used with tags or several clusters'],
  ])('refuses %j before any request', async (flags, why) => {
    const { run, front, as } = tenant();
    const providers = [...as('demo').providers, azureAt(front)];
    expect(await run(['destroy', ...flags, '--yes'], { providers })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(why),
    });
    expect(front.log).toEqual([]);
  });
});

describe("the config's marks", () => {
  function jobs() {
    const site = tenant();
    const [job, longer] = ['e2e-41', 'e2e-411'].map((id) => [
      site.seed.securityGroup({ tags: [`ci-job=${id}`] }),
      site.seed.volume({ metadata: { 'ci-job': id } }),
    ]);
    const config = site.config({ marks: ['ci-job'], target: { sweep: { select: ['e2e-41'], grace: 0 } } });
    return { ...site, config, left: () => site.exist(...job, ...longer) };
  }

  it('make each value a cluster of an audit, whose command works', async () => {
    const { run, config, left } = jobs();
    expect((await run(['audit'])).report.clusters).toEqual([]);
    const { clusters } = (await run(['audit', ...config])).report;
    expect(clusters).toMatchObject(['e2e-41', 'e2e-411'].map((id) => ({ id, state: 'remains', total: 2 })));
    expectExit(await run([...clusters[0].command.split(' ').slice(1), '--yes']), 0);
    expect(left()).toEqual([false, false, true, true]);
  });

  it('are swept', async () => {
    const { run, config, left } = jobs();
    for (let pass = 0; pass < 2; pass++) expectExit(await run(['sweep', ...config]), 0);
    expect(left()).toEqual([false, false, true, true]);
  });

  it('are kept in a saved plan', async () => {
    const { run, config, left } = jobs();
    await run(['destroy', '--cluster-id', 'e2e-41', ...config, '--dry-run', '--save-plan', 'plan.json']);
    expectExit(await run(['apply', 'plan.json', '--yes']), 0);
    expect(left()).toEqual([false, false, true, true]);
  });

  it("do not give a job what bears a cluster's mark", async () => {
    const { run, config, running, exist } = jobs();
    const [{ server }] = running(A).masters;
    server.tags = [...server.tags, 'ci-job=e2e-41'];
    expectExit(await run(['destroy', '--cluster-id', 'e2e-41', ...config, '--yes']), 3);
    expect(exist(server)).toEqual([true]);
    const blocked = await run(['destroy', '--cluster-id', A, ...config, '--dry-run']);
    expect(blocked.entry(server)).toMatchObject({ state: 'blocked', reason: expect.stringContaining('e2e-41') });
  });

  it.each(['ci-job=1', 'ci-*', 'cloudreap-keep'])('refuse the key %s', async (key) => {
    const { run, config } = tenant();
    expect(await run(['audit', ...config({ marks: [key] })])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('marks'),
    });
  });
});
