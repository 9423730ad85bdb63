// The purge as a command: bad input, consent, saved plans, the formats, the journal and the library.
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { providers as all } from '../../providers/index.ts';
import { seedCluster, seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { connect } from '../../src/index.ts';
import { expectExit } from '../prune/support.ts';
import { A } from '../tenant/support.ts';
import { itOnVirtualClock as it, project } from './support.ts';

describe('bad input exits 2 and changes nothing', () => {
  const CASES = {
    '': 'name what to purge',
    '--project other': 'cannot access a project "other"',
    '--project demo --project other': 'one project',
    '--project demo --kind servers': 'not a kind of resource',
    '--project demo --exclude-kind volumes': 'not a kind of resource',
    '--project demo --kind port --exclude-kind port': 'both selected and excluded',
    '--project demo --older-than 5': 'not a valid duration',
    '--project demo --skip compute': 'cannot skip compute',
    '--project demo --all-projects': 'not both',
    '--project demo --vm-folder /dc/vm/ci': 'not both',
    '--resource-group *': 'does not say what to purge',
    '--provider openstack --resource-group ci': 'applies only to azure',
  };
  for (const [flags, message] of Object.entries(CASES))
    it(`purge ${flags}`, async () => {
      const { seed, text, writes } = project();
      seed.floatingIp();
      const providers = /--vm-folder|--resource-group/.test(flags) ? { providers: all } : {};
      const result = await text(['purge', ...flags.split(' ').filter(Boolean), '--yes'], providers);
      expectExit(result, 2);
      expect(result.stderr).toContain(message);
      expect(writes()).toEqual([]);
    });

  it("the config's project does not name the place", async () => {
    const { text, config } = project();
    expectExit(await text(['purge', ...config({ target: { project: 'demo' } }), '--yes']), 2);
  });
});

it("asks for the project's name at a terminal, also if the flag gave its id", async () => {
  const { seed, text, exist, cloud } = project();
  const address = seed.floatingIp();
  const argv = ['purge', '--project', cloud.user().project.id];
  expectExit(await text(argv), 2);
  const refused = await text(argv, { answer: 'yes' });
  expect(refused.stderr).toContain('Type the name of the project (demo) to go ahead');
  expect(exist(address)).toEqual([true]);
  expectExit(await text(argv, { answer: 'demo' }), 0);
  expect(exist(address)).toEqual([false]);
});

it('applies only what is both in the saved plan and still due, and records it in the journal', async () => {
  const { seed, dead, purge, run, exist, dir } = project();
  const borrowed = seedSite(seed, { network: 'byo', subnet: 'byo', router: 'byo' });
  const cluster = dead(A, seed, { site: borrowed });
  const [address, keptSince] = [seed.floatingIp(), seed.floatingIp()];
  const file = join(dir, 'plan.json');
  await purge(['--dry-run', '--save-plan', file]);
  keptSince.tags = ['cloudreap-keep'];
  const unlisted = seed.floatingIp();
  const result = await run(['apply', file, '--yes']);
  expectExit(result, 0);
  expect(exist(cluster.apiPort, borrowed.network, address, keptSince, unlisted)).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
  expect(result.report.notes).toEqual([
    expect.stringMatching(/is in the saved plan, but was skipped .* cloudreap-keep/),
  ]);
  const history = await run(['history']);
  expect([address, cluster.apiPort].map((one) => history.entry(one).cluster)).toEqual(['', A]);
});

it('apply --keep-data keeps the data of a plan that deletes it', async () => {
  const { seed, dead, purge, run, exist, dir } = project();
  dead(A);
  const volumes = [seed.volume(), seedPersistentVolume(seed, A, 'pvc-1')];
  await purge(['--data', '--dry-run', '--save-plan', join(dir, 'plan.json')]);
  expectExit(await run(['apply', join(dir, 'plan.json'), '--keep-data', '--yes']), 0);
  expect(exist(...volumes)).toEqual([true, true]);
});

for (const format of ['text', 'csv', 'markdown', 'html'])
  it(`shows clusters and single resources as ${format}`, async () => {
    const { seed, dead, text } = project();
    dead(A);
    seed.network({ name: 'scratch' });
    seed.volume({ name: 'precious' });
    const { stdout } = await text(['purge', '--project', 'demo', '--dry-run', '--format', format]);
    for (const words of [`${A}-openshift`, 'scratch', 'precious', '--data']) expect(stdout).toContain(words);
  });

it('names the services that it cannot empty', async () => {
  const { purge, front } = project();
  front.middleware.push(async (exchange, next) => {
    const reply = await next();
    if (reply === 'cut' || !exchange.url.pathname.endsWith('/auth/tokens')) return reply;
    const { token } = JSON.parse(reply.body);
    token.catalog.push(...['database', 'placement'].map((type) => ({ ...token.catalog[0], type })));
    return { ...reply, body: JSON.stringify({ token }) };
  });
  const { report } = await purge();
  expect(report.scope).toEqual({ type: 'project', names: ['demo'], unsupportedServices: ['database'] });
  expect(report.notes).toEqual([expect.stringContaining('database')]);
});

it('the library purges only the project that it names', async () => {
  const { seed, exist, as } = project();
  const address = seed.floatingIp();
  const { env, providers } = as('demo');
  const cloud = await connect({ provider: providers[0], env });
  await expect(cloud.purge({} as never)).rejects.toThrow('purge needs the option "within"');
  await expect(cloud.purge({ within: 'ci' })).rejects.toThrow(
    'the purge is for the project ci, but this login reached',
  );
  expect(await cloud.purge({ within: 'demo', dryRun: true })).toMatchObject({ outcome: 'planned' });
  expect(exist(address)).toEqual([true]);
  expect(await cloud.purge({ within: 'demo' })).toMatchObject({ outcome: 'purged' });
  expect(exist(address)).toEqual([false]);
  await cloud.close();
});

it('destroy --tag --older-than keeps young resources and what they need, also in a saved plan', async () => {
  const { seed, young, run, exist, dir } = project();
  const tags = ['team=shop'];
  const { network } = seedSite(seed, { network: 'web', subnet: 'web', router: 'web' }, { tags });
  const [old, recent] = [seed, young].map((one) => one.server({ name: 'web', tags, networks: [{ uuid: network.id }] }));
  const argv = ['destroy', '--tag', 'team=shop', '--older-than', '1h'];
  expectExit(await run([...argv, '--dry-run', '--save-plan', join(dir, 'plan.json')]), 0);
  expectExit(await run(['apply', join(dir, 'plan.json'), '--yes']), 0);
  expect(exist(old, recent, network)).toEqual([false, true, true]);
  const again = await run([...argv, '--yes']);
  expectExit(again, 0);
  expect(again.entry(network).reason).toMatch(/^(server|port) .* is younger than 1h$/);
});

it('an audit suggests a purge of exactly its idle resources', async () => {
  const { seedIn, run, exist } = project();
  const seed = seedIn('demo', 3 * 86_400_000);
  const idle = seedSite(seed, { network: 'idle', subnet: 'idle', router: 'idle' });
  const port = seed.port(idle.network, { name: 'leaked' });
  const used = seed.network({ name: 'used' });
  const server = seed.server({ name: 'web', ports: [seed.port(used, { name: 'web' })] });
  const { report } = await run(['audit']);
  const [, ...argv] = report.actions.find(({ type }) => type === 'purge').command.split(' ');
  expect(argv).not.toContain('--data');
  const later = seed.network({ name: 'later' });
  expectExit(await run(argv.map((word) => (word === '--dry-run' ? '--yes' : word))), 0);
  expect(exist(idle.network, idle.router, port, used, server, later)).toEqual([false, false, false, true, true, true]);
});

it('an audit suggests no purge of data that a running cluster may use', async () => {
  const { seedIn, run } = project();
  const seed = seedIn('demo', 3 * 86_400_000);
  seedCluster(seed, A, { masters: 1, workers: 0 });
  seed.snapshot(seed.volume({ name: 'static' }));
  const network = seed.network({ name: 'idle' });
  const { report } = await run(['audit']);
  const commands = report.actions.flatMap(({ type, command }) => (type === 'purge' ? command : []));
  expect(commands).toEqual([expect.stringContaining(`--older-than 1d --only ${network.id} --dry-run`)]);
});
