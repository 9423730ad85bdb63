// `--context`, with a kubeconfig that holds a workload cluster, its management cluster and an unrelated cluster.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, ID, runningUpstream } from '../prune/support.ts';
import { expectSchema } from '../report/schemas.ts';

const CLUSTER = 'team1-demo';
const BOTH = ['--context', 'workload', '--context', 'management'];

async function setUp() {
  const { site, own, workload, management } = await runningUpstream();
  const servers = { workload, management, other: site.kube };
  type Name = keyof typeof servers;
  const readConfig = (name: Name) => JSON.parse(readFileSync(servers[name].kubeconfig, 'utf8'));

  function write(file: string, current: Name, names = Object.keys(servers) as Name[]): string {
    const path = site.file(file);
    const config = {
      'current-context': current,
      clusters: names.map((name) => ({ ...readConfig(name).clusters[0], name })),
      users: names.map((name) => ({ ...readConfig(name).users[0], name })),
      contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
    };
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(config));
    return path;
  }

  /** Runs a command, and also returns the names of the API servers that it asked. */
  async function run(argv: string[], env = {}) {
    const before = Object.values(servers).map(({ front }) => front.log.length);
    const result = await site.run(argv, { env: { ...site.io.env, HOME: site.io.cwd, ...env } });
    const asked = Object.keys(servers).filter((name, index) => servers[name].front.log.length > before[index]);
    return { ...result, asked };
  }

  return { site, write, run, orphan: own.portOf('demo-gone'), file: write('.kube/config', 'other') };
}

describe('--context', () => {
  it.each([
    ['prune', CLUSTER, '--dry-run'],
    ['destroy', CLUSTER, '--dry-run'],
    ['audit', '--cluster-id', CLUSTER],
    ['explain', 'demo-gone-0'],
  ])('makes %s ask those contexts of ~/.kube/config, which it otherwise ignores', async (...argv) => {
    const { run } = await setUp();
    expect((await run(argv)).asked).toEqual([]);
    expect((await run([...argv, ...BOTH])).asked).toEqual(['workload', 'management']);
  });

  it('belongs to the only --kubeconfig, or else to the one before it', async () => {
    const { run, write } = await setUp();
    const all = write('all', 'other');
    const hub = write('hub', 'management', ['management']);
    for (const flags of [
      [...BOTH, '--kubeconfig', all],
      ['--kubeconfig', all, '--context', 'workload', '--kubeconfig', hub],
      ['--kubeconfig', hub, '--kubeconfig', all, '--context', 'workload'],
      ['--kubeconfig', all, '--context', 'workload', '--kubeconfig', './all', '--context', 'management'],
    ])
      expect((await run(['prune', CLUSTER, '--dry-run', ...flags])).asked).toEqual(['workload', 'management']);
  });

  it('lets prune use --data', async () => {
    const { run } = await setUp();
    expectExit(await run(['prune', CLUSTER, '--data', '--dry-run', ...BOTH]), 0);
  });

  it.each([
    [['--context', 'typo'], {}, 'there is no context "typo". Its contexts are: workload, management, other'],
    [['--context', ''], {}, '--context is empty'],
    [['--context', 'workload'], { KUBECONFIG: 'absent' }, 'there is none at absent'],
    [['--context', 'workload', '--kubeconfig', 'a', '--kubeconfig', 'b'], {}, 'after its --kubeconfig'],
    [['--context', 'workload', '--out', '.kube/config'], {}, '--out would overwrite the kubeconfig'],
  ])('%j with %j is refused before any request', async (flags, env, words) => {
    const { run, site } = await setUp();
    const { code, stderr, asked } = await run(['destroy', CLUSTER, '--yes', ...flags], env);
    expect([code, stderr, asked, site.front.log]).toEqual([2, expect.stringContaining(words), [], []]);
  });

  it("is refused if it is another cluster's", async () => {
    const { run, file } = await setUp();
    const { code, stderr } = await run(['prune', CLUSTER, '--yes', '--context', 'other']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${file} (other)`)]);
    expect(stderr).toContain(ID);
  });

  it('is part of the command that an audit suggests', async () => {
    const { run, file } = await setUp();
    const { report } = await run(['audit', '--cluster-id', CLUSTER, ...BOTH]);
    expect(report.orphans[0].command).toContain(
      `--kubeconfig ${file} --context workload --kubeconfig ${file} --context management`,
    );
  });
});

describe('apply', () => {
  const SAVE = ['--dry-run', '--save-plan', 'plan.json'];

  it('asks the contexts of the dry run, although KUBECONFIG has changed', async () => {
    const { run, write, site, orphan, file } = await setUp();
    const files = [write('a', 'other', ['other', 'workload']), write('b', 'management', ['management'])];
    await run(['prune', CLUSTER, ...BOTH, ...SAVE], { KUBECONFIG: files.join(delimiter) });
    expectSchema('saved-plan', JSON.parse(readFileSync(site.file('plan.json'), 'utf8')));
    writeFileSync(file, '{}');
    const { code, asked } = await run(['apply', 'plan.json', '--yes'], { KUBECONFIG: file });
    expect([code, asked, site.exists(orphan)]).toEqual([0, ['workload', 'management'], false]);
  });

  it.each(['prune', 'destroy'])('asks the context that was current during the dry run of %s', async (command) => {
    const { run, write } = await setUp();
    await run([command, CLUSTER, '--kubeconfig', write('all', 'workload'), ...SAVE]);
    write('all', 'other');
    expect((await run(['apply', 'plan.json', '--dry-run'])).asked).toEqual(['workload']);
  });

  it('needs the contexts again for a kubeconfig that has moved', async () => {
    const { run, site, file } = await setUp();
    await run(['prune', CLUSTER, ...BOTH, ...SAVE]);
    renameSync(file, site.file('moved'));
    const moved = ['apply', 'plan.json', '--yes', '--kubeconfig', 'moved'];
    expect(await run(moved)).toMatchObject({ code: 2, asked: [], stderr: expect.stringContaining('Add --context') });
    expect(await run([...moved, ...BOTH])).toMatchObject({ code: 0, asked: ['workload', 'management'] });
  });
});
