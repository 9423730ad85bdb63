import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { seedLeakedPort, seedPersistentVolume } from '../../../simulators/openstack/producers.ts';
import { DAY, expectExit } from '../../prune/support.ts';
import { cli } from '../../support/cli.ts';
import { fakeDate } from '../../sweeper/support.ts';
import { A, B, C, tenant } from '../../tenant/support.ts';

const OLD = fileURLToPath(new URL('../../fixtures/0.1.0/journal.jsonl', import.meta.url));
const causes = ({ resources }) => [
  ...new Set<string>(resources.map(({ cluster, command, rule }) => `${cluster} ${command} ${rule}`)),
];

describe('history', () => {
  it("shows a destroy by hand and a sweep's, from two journals, oldest first", async () => {
    const advance = fakeDate();
    const { run, text, as, dead, running, seed, config, dir } = tenant();
    const flags = config({
      target: { sweep: { select: [B], ttl: '8h', grace: 0 } },
      state: { dir: join(dir, 'sweeps') },
    });
    for (const id of [A, C]) dead(id);
    running(B);
    const volume = seedPersistentVolume(seed, A, 'pvc-orders');
    const { report: result } = await run(['destroy', '--cluster-id', A, '--yes'], {
      env: { ...as('demo').env, USER: 'ana' },
    });
    advance(48);
    for (let pass = 0; pass < 2; pass++) await run(['sweep', ...flags]);
    await run(['destroy', '--cluster-id', C, '--yes']);

    const history = async (...words: string[]) => (await run(['history', ...flags, ...words])).report;
    expect(causes(await history())).toEqual([`${A} destroy undefined`, `${B} sweep ttl`, `${C} destroy undefined`]);
    expect(causes(await history('--since', '1d'))).toHaveLength(2);
    const keys = ({ resources }) => resources.flatMap(({ key, state }) => (state === 'stays' ? [] : key)).sort();
    expect(keys(await history('--cluster-id', A))).toEqual(keys(result));
    for (const word of [volume.id.toUpperCase(), 'pvc-orders', `volume/${volume.id}`])
      expect((await history(word)).resources).toMatchObject([
        { id: volume.id, user: 'ana', evidence: [expect.stringContaining(A)] },
      ]);
    expect(await history('pvc')).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
    expect((await text(['history', ...flags, '--cluster-id', B, '--verbose'])).stdout).toContain('ttl: older than 8h');
    expect((await text(['history', ...flags])).stdout.split('\n').slice(0, 5)).toEqual([
      expect.stringMatching(/^TIME \(UTC\) +COMMAND +CLUSTER +CHANGES +OUTCOME +BY$/),
      expect.stringMatching(`destroy +${A} +\\d+ deleted.* destroyed +ana$`),
      expect.stringMatching(`sweep +${B} .* destroyed +rule ttl$`),
      expect.stringMatching(`destroy +${C} `),
      '',
    ]);
    expect((await text(['history', 'pvc-orders'])).stdout).toMatch(`volume  pvc-orders  ${volume.id}`);
  });

  it("is incomplete without the pod's log to which a config's sweeps write", async () => {
    const { run, config } = tenant();
    const flags = config({ state: { kubernetes: { namespace: 'ops' } } });
    const notes = [expect.stringContaining('--journal')];
    expect((await run(['history', ...flags])).report).toMatchObject({ outcome: 'incomplete', exitCode: 1, notes });
    expectExit(await run(['history', ...flags, '--journal', OLD]), 0);
  });

  it('shows apply, prune, tags and several clusters, and no dry run', async () => {
    const { run, dead, running, seedIn } = tenant();
    const seed = seedIn('demo', 3 * DAY);
    for (const id of [A, B]) dead(id);
    seedLeakedPort(seed, C, running(C, seed).network, `${C}-worker-0-b7x2k`);
    seed.securityGroup({ tags: ['stack=review'] });
    await run(['destroy', '--select', 'ci-*', '--dry-run', '--save-plan', 'plan.json']);
    expect((await run(['history'])).report.outcome).toBe('nothing-found');
    for (const argv of [['apply', 'plan.json'], ['prune'], ['destroy', '--tag', 'stack=review']])
      await run([...argv, '--yes']);
    const { report } = await run(['history']);
    expect(causes(report).sort().slice(0, 3)).toEqual([
      `${A} apply undefined`,
      `${B} apply undefined`,
      `${C} prune undefined`,
    ]);
    expect([report.resources.at(-1).tags, report.notes]).toEqual([['stack=review'], []]);
  });

  it('is only a warning to a destroy that cannot write it', async () => {
    const { run, dead, dir, exist } = tenant();
    writeFileSync(join(dir, 'cloudreap'), '');
    const { network } = dead(A);
    const result = await run(['destroy', '--cluster-id', A, '--yes']);
    expectExit(result, 0);
    expect([result.stderr.match(/cannot write the journal/g).length, ...exist(network)]).toEqual([1, false]);
  });

  it('shows who ran keep, unkeep and extend, and how each ended', async () => {
    const { run, text, as, running } = tenant();
    running(A);
    const until = `${new Date().getUTCFullYear() + 2}-01-31T18:00:00.000Z`;
    // This is the only variable with the user's name under cron.
    const io = { env: { ...as('demo').env, LOGNAME: 'ana' } };
    for (const argv of [
      ['keep', A],
      ['keep', A],
      ['unkeep', A],
      ['extend', A, '--until', until],
      ['keep', B],
    ])
      await run(argv, io);

    const { report } = await run(['history']);
    expect([report.resources, report.notes]).toEqual([[], []]);
    expect(report.protectionChanges).toMatchObject([
      { command: 'keep', cluster: A, user: 'ana', outcome: 'done' },
      { command: 'keep', outcome: 'unchanged' },
      { command: 'unkeep', outcome: 'done' },
      { command: 'extend', until, outcome: 'done' },
      { command: 'keep', cluster: B, outcome: 'refused' },
    ]);
    expect((await run(['history', '--cluster-id', B])).report.protectionChanges).toHaveLength(1);
    expect((await run(['history', 'pvc-orders'])).report.protectionChanges).toEqual([]);
    expect((await text(['history'])).stdout).toMatch(/extend +\S+ +until \d+-01-31 18:00 +done +ana/);
    expect((await text(['history', '--format', 'csv'])).stdout).toContain(`,extend,,,ana,,,${until},done`);
  });

  it('shows an unkeep that was stopped half way', async () => {
    const { run, running, front } = tenant();
    running(A);
    await run(['keep', A]);
    const stop = new AbortController();
    front.middleware.push(async ({ write }, next) => {
      if (write) stop.abort(new Error('interrupted by SIGINT'));
      return next();
    });
    expectExit(await run(['unkeep', A], { signal: stop.signal }), 1);
    expect((await run(['history'])).report.protectionChanges[1]).toMatchObject({
      command: 'unkeep',
      outcome: 'unconfirmed',
    });
  });

  it('is incomplete if the command that feeds it printed nothing', async () => {
    const { code, stdout } = await cli(['history', '--journal', '-'], { stdin: Readable.from([]) });
    expect([code, stdout]).toEqual([1, expect.stringContaining('it is empty')]);
  });

  it('gets nothing from the demo', async () => {
    const { dir } = tenant();
    expectExit(await cli(['demo'], { env: { HOME: dir, XDG_STATE_HOME: dir } }), 0);
    expect(existsSync(join(dir, 'cloudreap'))).toBe(false);
  });
});

describe('a journal that 0.1.0 wrote', () => {
  const clean = readFileSync(OLD, 'utf8');
  const lines = clean.trimEnd().split('\n');
  async function read(content: string | Buffer, ...words: string[]) {
    const { run, dir } = tenant();
    writeFileSync(join(dir, 'j'), content);
    return (await run(['history', '--journal', 'j', ...words])).report;
  }

  it('opens whole', async () => {
    const report = await read(clean);
    expect(report.resources).toHaveLength(clean.match(/"event":"(deleted|detached)"/g).length);
    expect([causes(report), report.notes]).toEqual([[`${A} sweep ttl`], []]);
    expect((await read(clean, 'pvc-orders')).resources).toMatchObject([
      { kind: 'volume', reason: 'older than 8h (ttl)' },
    ]);
  });

  it.each([
    ['CRLF and a byte order mark', `\ufeff${lines.join('\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    [
      "a pod's log around it",
      lines.flatMap((line) => ['Connected to x', '{"level":"info"}', `2030-01-31T18:00:00Z ${line}`]).join('\n'),
    ],
  ])('reads the same with %s', async (_how, content) => {
    expect(await read(content)).toMatchObject({ resources: (await read(clean)).resources, notes: [], exitCode: 0 });
  });

  it('reads stdin', async () => {
    const stdin = Readable.from([clean.slice(0, 999), clean.slice(999)].map((part) => Buffer.from(part)));
    const result = await cli(['history', '--journal', '-', '--format', 'json'], { stdin });
    expect(result.json().resources).toEqual((await read(clean)).resources);
  });

  it('calls stdin by that name', async () => {
    const { stdout } = await cli(['history', '--journal', '-'], { stdin: Readable.from([Buffer.from(clean)]) });
    expect(stdout).toMatch(/Found 1 run in stdin: /);
  });

  it('says that a killed run may have removed more', async () => {
    const { notes, resources } = await read(`${lines.slice(0, 4).join('\n')}\n${lines[4].slice(0, 50)}`);
    expect([resources.length, ...notes]).toEqual([
      2,
      expect.stringContaining('1 damaged line'),
      expect.stringContaining('was killed'),
    ]);
  });

  it.each([
    [gzipSync(clean), 'unpack it'],
    [`${clean}${lines[3].replace('"version":1', '"version":2')}`, 'newer cloudreap'],
    [clean.replace('"event":"deleted"', '"event":deleted"'), '1 corrupt line'],
    [clean.replace('"event":"deleted"', '"event":7'), '1 corrupt line'],
  ])('is incomplete if it cannot all be read (%#)', async (content, why) => {
    expect(await read(content)).toMatchObject({
      outcome: 'incomplete',
      exitCode: 1,
      notes: [expect.stringContaining(why)],
    });
  });

  it("keeps a cloud's text as text, and is never overwritten", async () => {
    const { text, dir } = tenant();
    const hostile = { ...JSON.parse(lines[3]), name: '=cmd|\u001b[2J' };
    appendFileSync(join(dir, 'j'), JSON.stringify(hostile));
    const print = async (...words: string[]) => text(['history', '--journal', 'j', ...words]);
    expect((await print('--format', 'csv')).stdout).toContain(",'=cmd|\\u001b[2J,sweep,");
    expect((await print('--verbose')).stdout).toContain('=cmd|\\u001b[2J');
    expectExit(await print('--out', 'j'), 2);
    expectExit(await print('--journal', 'absent'), 2);
  });
});
