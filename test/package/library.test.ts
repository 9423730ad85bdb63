import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { demos } from '../../simulators/index.ts';
import { connect, UsageError } from '../../src/index.ts';
import { cli, MAIN, scratchDir } from '../support/cli.ts';

function exportsOf(specifier: string) {
  const script = `console.log(JSON.stringify(Object.keys(await import('${specifier}'))))`;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
}

function typesIn(path: string): string[] {
  const source = readFileSync(path, 'utf8');
  const own = [...source.matchAll(/^export (?:interface|type) (\w+)/gm)].map(([, name]) => name);
  const passedOn = [...source.matchAll(/^export (type )?(\*|\{[^}]*\}) from '(.*)';/gm)].flatMap(
    ([, onlyTypes, names, from]) =>
      names === '*' ? typesIn(resolve(path, '..', from)) : (names.match(onlyTypes ? /\w+/g : /(?<=type )\w+/g) ?? []),
  );
  return [...own, ...passedOn];
}

test('the public names are exactly those that the manual lists', () => {
  const [, table] = readFileSync('docs/extending.md', 'utf8').split('## Public exports');
  const listed = (label: string) => {
    const row = table.split('\n').find((line) => line.startsWith(`| ${label} |`));
    return row.split('|')[2].match(/\w+/g);
  };
  const sorted = (...lists: string[][]) => lists.flat().toSorted();
  const [values, types] = [listed('`cloudreap/plugin`, values'), listed('`cloudreap/plugin`, types')];
  expect(JSON.parse(exportsOf('cloudreap/plugin').stdout)).toEqual(sorted(values));
  expect(JSON.parse(exportsOf('cloudreap').stdout)).toEqual(sorted(values, listed('`cloudreap`, values')));
  expect(sorted(typesIn('src/plugin/index.ts'))).toEqual(sorted(types));
  expect(sorted(typesIn('src/index.ts'))).toEqual(sorted(types, listed('`cloudreap`, types')));
  expect(JSON.parse(exportsOf('cloudreap/conformance').stdout)).toEqual(listed('`cloudreap/conformance`, values'));
  expect(sorted(typesIn('src/conformance/index.ts'))).toEqual(listed('`cloudreap/conformance`, types'));
  expect(exportsOf('cloudreap/dist/src/core/plan.js').stderr).toContain('ERR_PACKAGE_PATH_NOT_EXPORTED');
});

test('a program audits, plans and destroys', async () => {
  const demo = await demos.openstack();
  onTestFinished(() => demo.close());
  const { cluster, env } = demo;
  const cloud = await connect({ provider: 'openstack', env, rate: { '*': 1000 } });
  onTestFinished(() => cloud.close());
  const clusters = async () => (await cloud.audit()).clusters.map(({ id }) => id);
  const before = await clusters();
  expect(before).toContain(cluster);

  await expect(cloud.destroy({ cluster, dryRun: true })).rejects.toThrow(/"dryRun" is not a known option/);
  await expect(cloud.destroy({ cluster, aliases: 'mine' })).rejects.toThrow(/"aliases" must be a list/);
  await expect(cloud.destroy({ cluster: '' })).rejects.toThrow(UsageError);
  const plan = await cloud.plan({ cluster });
  expect(plan.outcome).toBe('planned');
  expect(await clusters()).toEqual(before);

  const events = [];
  const result = await cloud.destroy({ cluster, onEvent: ({ type }) => events.push(type) });
  expect(result).toMatchObject({ outcome: 'destroyed', exitCode: 0 });
  expect(events).toContain('removed');
  expect(await clusters()).toEqual(before.filter((id) => id !== cluster));
});

test('a misspelt setting or provider is refused before any login', async () => {
  await expect(connect({ provider: 'openstack', settings: { clod: 'a' }, env: {} })).rejects.toThrow(
    /"clod" is not a known setting/,
  );
  await expect(connect({ provider: 'openstack', cloud: 'a', env: {} })).rejects.toThrow(
    /"cloud" is not a known option/,
  );
  await expect(connect({ provider: 'aws', env: {} })).rejects.toThrow(/the provider "aws" is unknown/);
});

test('the example provider removes a cluster through the command line', async () => {
  const server = spawn(process.execPath, ['examples/toy-cloud/server.mjs', '0']);
  onTestFinished(() => void server.kill());
  const url = String(await once(server.stdout, 'data')).trim();
  const config = join(scratchDir(), 'config.yaml');
  const example = readFileSync('examples/toy-cloud/config.yaml', 'utf8');
  writeFileSync(config, example.replace('./', `${resolve('examples/toy-cloud')}/`).replace(/http:.*/, url));
  const destroy = (cluster: string, flag: string) => {
    const argv = [MAIN, 'destroy', '--config', config, '--cluster-id', cluster, flag, '--format', 'json'];
    const { status, stdout, stderr } = spawnSync(process.execPath, argv, {
      encoding: 'utf8',
      env: { HOME: scratchDir() },
    });
    expect(stdout, stderr).not.toBe('');
    return [status, JSON.parse(stdout).outcome];
  };
  const left = async (path: string) => (await (await fetch(`${url}/${path}`)).json()).map(({ id }) => id);

  expect(destroy('live-b4m9q', '--dry-run')).toEqual([3, 'blocked']);
  expect(destroy('dead-x7k2p', '--yes')).toEqual([0, 'destroyed']);
  expect([await left('machines'), await left('networks')]).toEqual([['m2', 'm3'], ['n2']]);
});

test("a provider's errors keep their meaning when it has its own copy of the package", async () => {
  const dir = scratchDir();
  copyFileSync('dist/src/plugin/errors.js', join(dir, 'errors.mjs'));
  const entry = `{ name: 'x', settings: [], detect() {}, load: () => ({ services: {}, connect() { throw new UsageError('no login'); } }) }`;
  writeFileSync(join(dir, 'x.mjs'), `import { UsageError } from './errors.mjs'; export default ${entry};`);
  writeFileSync(join(dir, 'c.yaml'), 'providers: [./x.mjs]\ntargets: [{name: x, provider: x}]');
  const run = await cli(['destroy', '--config', join(dir, 'c.yaml'), '--cluster-id', 'a', '--dry-run']);
  expect(run).toMatchObject({ code: 2, stderr: 'cloudreap: no login\n' });
});
