import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { demos } from '../../simulators/index.ts';
import { cli, MAIN, scratchDir } from '../support/cli.ts';

const STACK = /\bat .*\.[jt]s:\d+/;

async function runningDemo() {
  const demo = await demos.openstack();
  onTestFinished(() => demo.close());
  return {
    ...demo,
    env: { ...demo.env, HOME: scratchDir() },
    destroy: ['destroy', '--cluster-id', demo.cluster, '--rate', '1000', ...demo.flags],
  };
}

async function inAProcess(argv: string[], env = {}, nodeFlags: string[] = []) {
  const child = spawn(process.execPath, [...nodeFlags, MAIN, ...argv], { env });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, stdout, stderr };
}

describe('help', () => {
  test('has examples for the program and for each command', async () => {
    const { code, stdout } = await cli(['--help']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/Examples:[^]*Exit codes:/)]);
    const names = stdout.split('Examples:')[0].match(/(?<=^ {2})(?!help)\w+/gm);
    expect(names).toContain('destroy');
    for (const name of names)
      expect((await cli([name, '--help'])).stdout).toMatch(new RegExp(`Examples:[^]*cloudreap ${name}`));
  });

  test("loads only commander, and no provider's code", async () => {
    const hook = `import { writeSync } from 'node:fs';
      export function load(url, context, next) { writeSync(2, url + '\\n'); return next(url, context); }`;
    const asModule = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
    const register = `import { register } from 'node:module'; register(${JSON.stringify(asModule(hook))});`;
    const loadedBy = async (...argv: string[]) => (await inAProcess(argv, {}, ['--import', asModule(register)])).stderr;
    const stderr = await loadedBy('help', 'destroy');
    expect(new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))).toEqual(new Set(['commander']));
    expect(stderr.match(/dist\/(providers|simulators)\/\w+\/(?!entry).*/g)).toBeNull();
  });

  test('--version is that of the package', async () => {
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(await inAProcess(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  });
});

describe('a mistake', () => {
  test('such as repeating a flag more than 10,000 times is refused', async () => {
    const flags = Array.from({ length: 10_001 }, (_, index) => `--only=id-${index}`);
    const { code, stderr } = await cli(['purge', '--project', 'demo', ...flags]);
    expect(stderr).toContain('The flag may be given at most 10000 times.');
    expect(code).toBe(2);
  });

  test.each([
    [[], /Usage: cloudreap/],
    [['destory'], /Did you mean destroy/],
    [['destroy', '--dryrun'], /Did you mean --dry-run[^]*see cloudreap destroy --help/],
    [['destroy'], /name the cluster to destroy, as in "cloudreap destroy ID"/],
    [['audit'], /no cloud credentials .*OS_CLOUD/],
    [['destroy', '--dir', '', '--yes'], /--dir is empty/],
    [['destroy', '--cluster-id', 'a', '--include', '--dry-run', '--yes'], /Is its value missing/],
    [['destroy', '--cluster-id', '--version'], /Is its value missing/],
    [['prune', '--cluster-id', 'a', '--cluster-id', 'b', '--yes'], /--cluster-id is given twice/],
    [['--dir', 'a', 'destroy', 'cluster', '--dir', 'b'], /--dir is given twice/],
    [['--dir', 'a', 'completion', 'bash'], /unknown option '--dir'/],
    [['--log-level', 'loud', 'destroy'], /Allowed choices/],
    [['destroy', '--cluster-id', 'a', '--dry-run', '--out', `${MAIN}/x`], /is not a folder/],
  ])('%j exits 2', async (argv, message) => {
    expect(await cli(argv)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('shows a stack only at the debug level, which may stand before or after the command', async () => {
    const debug = ['--log-level', 'debug'];
    const stderrOf = async (...argv: string[]) => (await cli(argv)).stderr;
    expect(await stderrOf('destroy')).not.toMatch(STACK);
    expect(await stderrOf(...debug, 'destroy')).toMatch(STACK);
    expect(await stderrOf('destroy', ...debug)).toMatch(STACK);
    expect(await stderrOf(...debug, 'destroy', '--log-level', 'info')).not.toMatch(STACK);
  });

  test("that nothing catches is one line, with the run's secrets blanked", async () => {
    const dir = scratchDir();
    const crash = `(_, host) => new Promise(() => { host.hide('hunter2'); void Promise.reject(new Error('lost hunter2')); })`;
    const entry = `{ name: 'x', settings: [], detect() {}, load: () => ({ services: {}, connect: ${crash} }) }`;
    writeFileSync(join(dir, 'x.mjs'), `export default ${entry};`);
    writeFileSync(join(dir, 'c.yaml'), 'providers: [./x.mjs]\ntargets: [{name: x, provider: x}]');
    expect(await inAProcess(['destroy', '--config', join(dir, 'c.yaml'), '--cluster-id', 'a', '--dry-run'])).toEqual({
      code: 1,
      stdout: '',
      stderr: 'cloudreap: lost [hidden]\n',
    });
  });
});

describe('output', () => {
  test('that nobody reads does not stop a teardown', async () => {
    const { destroy, env } = await runningDemo();
    const child = spawn(process.execPath, [MAIN, ...destroy, '--yes'], { env });
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect((await cli([...destroy, '--dry-run', '--format', 'json', '--out', '-'], { env })).json().outcome).toBe(
      'nothing-found',
    );
  });

  test('that is lost exits 1', async () => {
    const full = Object.assign(new Error('no space left'), { code: 'ENOSPC' });
    const stdout = new Writable({ write: (_chunk, _encoding, done) => done(full) }).on('error', () => {});
    expect(await cli(['completion', 'bash'], { stdout })).toMatchObject({
      code: 1,
      stderr: 'cloudreap: cannot write the result: no space left\n',
    });
  });

  test('at a terminal holds no escape under NO_COLOR', async () => {
    const { destroy, env, cluster } = await runningDemo();
    const { code, stdout, stderr } = await cli(destroy, { env: { ...env, NO_COLOR: '1' }, answer: cluster });
    expect([code, stderr]).toEqual([0, expect.stringContaining('Type the cluster id')]);
    expect(stdout + stderr).not.toContain('\u001b');
  });

  test('at a terminal does not echo a password', async () => {
    const { destroy, env } = await runningDemo();
    const { OS_PASSWORD: answer, ...rest } = env;
    const { code, stderr } = await cli([...destroy, '--dry-run'], { env: rest, answer });
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/^OpenStack password for the OS_\* variables: \nConnected/),
    ]);
  });
});

test('--dir may stand before the command, as openshift-install allows', async () => {
  const { cluster, env } = await runningDemo();
  const dir = scratchDir();
  writeFileSync(join(dir, 'metadata.json'), JSON.stringify({ infraID: cluster, openstack: {} }));
  const { json } = await cli(['--dir', dir, 'destroy', 'cluster', '--dry-run', '--format', 'json'], { env });
  expect(json()).toMatchObject({ cluster, outcome: 'planned' });
});
