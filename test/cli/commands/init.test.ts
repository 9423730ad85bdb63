import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { demos } from '../../../simulators/index.ts';
import { suggestPattern } from '../../../src/cli/commands/init/template.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { sites, tenant, text } from './scenes.ts';

describe('init', () => {
  it.each([
    ['openstack', 'project'],
    ['azure', 'subscription'],
    ['vsphere', 'vcenter'],
  ])('on %s writes a config that names the %s, works, and sweeps only once it is edited', async (provider, key) => {
    const demo = await demos[provider]();
    onTestFinished(() => demo.close());
    const cwd = scratchDir();
    const env = { ...demo.env, SLACK_WEBHOOK_URL: 'http://127.0.0.1:9/unused-in-a-dry-run' };
    const run = (...argv: string[]) => cli(argv, { cwd, env });
    const runWithConfig = (...argv: string[]) => run(...argv, '--config', 'cloudreap.yaml');

    expect(await run('init', ...demo.flags)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('cloudreap doctor --config cloudreap.yaml'),
    });
    const written = readFileSync(join(cwd, 'cloudreap.yaml'), 'utf8');
    expect(parse(written)).toEqual({ targets: [expect.objectContaining({ provider, [key]: expect.anything() })] });
    const secrets = Object.entries(demo.env).filter(([name]) => /PASSWORD|SECRET/.test(name));
    expect(secrets).not.toEqual([]);
    for (const [, secret] of secrets) expect(written).not.toContain(secret);

    expect((await runWithConfig('doctor')).code).toBe(0);
    expect(await runWithConfig('audit')).toMatchObject({ code: 0, stdout: expect.stringContaining(demo.cluster) });
    expect(await runWithConfig('sweep')).toMatchObject({ code: 2, stderr: expect.stringContaining('no sweep block') });

    const start = written.indexOf('targets:');
    writeFileSync(join(cwd, 'cloudreap.yaml'), written.slice(start).replace(/^( *)# /gm, '$1'));
    expect((await runWithConfig('sweep', '--dry-run')).code).toBe(0);
  });

  it('writes to --config, under the name of --target, what only the environment had named', async () => {
    const [cwd, cloud] = [scratchDir(), tenant()];
    const argv = ['init', '--config', 'new/c.yaml', '--target', 'mine', '--skip', 'storage', '--rate', '5'];
    await text(sites({ 'a: #\nb': cloud }), argv, { cwd, env: { SITE: 'a: #\nb' } });
    expect(parse(readFileSync(join(cwd, 'new/c.yaml'), 'utf8'))).toEqual({
      targets: [{ name: 'mine', provider: 'memory', site: 'a: #\nb', skip: ['storage'], rate: 5 }],
    });
    expect(cloud.writes).toEqual([]);
  });

  it('never overwrites a file', async () => {
    const cwd = scratchDir();
    writeFileSync(join(cwd, 'cloudreap.yaml'), 'mine');
    expect(await text(tenant(), ['init'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('exists'),
    });
    expect(readFileSync(join(cwd, 'cloudreap.yaml'), 'utf8')).toBe('mine');
  });

  it.each([
    [['--site', 'down']],
    [['--site', 'a', '--target', '../a']],
    [['--site', 'a', '--target', 'a', '--target', 'b']],
    [['--site', 'a', '--config', 'none']],
  ])('writes nothing after a failed login or bad input: %j', async (flags) => {
    const cwd = scratchDir();
    expect((await text(sites({ a: tenant() }), ['init', ...flags], { cwd })).code).toBe(2);
    expect(readdirSync(cwd)).toEqual([]);
  });

  it.each([
    [['dev-1', 'ci-a-x7k2p', 'ci-b-x7k2p'], 'ci-*', 2],
    [['prod-a', 'prod-b', 'dev-1'], 'dev-*', 1],
    [['prod-a', 'demo', '*-x'], 'ci-*', 0],
  ])('suggests a pattern for %j', (clusters, pattern, matches) => {
    expect(suggestPattern(clusters)).toEqual({ pattern, matches });
  });
});
