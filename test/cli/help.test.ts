import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { cli } from '../support/cli.ts';
import { listCommands } from './definitions.ts';

async function listFlags(argv: string[], env = {}): Promise<string[]> {
  const { code, stdout } = await cli(argv, { env });
  expect(code).toBe(0);
  return stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
}

it.each([
  [['destroy', '--help'], {}, []],
  [['destroy', '--help'], { OS_CLOUD: 'ci' }, ['--cloud']],
  [['help', 'destroy'], { GOVC_URL: 'vcenter' }, ['--vcenter']],
  [['destroy', '--help', '--provider', 'azure'], { OS_CLOUD: 'ci' }, ['--subscription']],
  [['destroy', '--vcenter', 'a', '--help'], { OS_CLOUD: 'ci' }, ['--vcenter']],
  [['destroy', '--help'], { OS_CLOUD: 'ci', GOVC_URL: 'vcenter' }, []],
  [['destroy', '--help-all'], { OS_CLOUD: 'ci' }, ['--cloud', '--subscription', '--vcenter']],
])('%j with %j shows the provider flags %j', async (argv, env, expected) => {
  const flags = await listFlags(argv, env);
  expect(['--cloud', '--subscription', '--vcenter'].filter((flag) => flags.includes(flag))).toEqual(expected);
});

it('destroy --help is short, grouped, and says how to see the rest', async () => {
  const { stdout } = await cli(['destroy', '--help'], { env: { OS_CLOUD: 'ci' } });
  expect(stdout.split('\n').length).toBeLessThan(70);
  expect(stdout).toMatch(/What to delete:[^]*What to keep:[^]*Running:[^]*Connection:[^]*Output:/);
  expect(stdout).toMatch(/flags for another provider \(azure, vsphere\), add --provider NAME[^]*use --help-all/);
});

it.each([
  ['--whole-group', 'destroy', 'audit'],
  ['--vm-tag', 'audit', 'doctor'],
  ['--resource-group', 'keep', 'sweep'],
  ['--all-projects', 'audit', 'destroy'],
])('%s is offered by %s, and not by %s', async (flag, offering, other) => {
  expect(await listFlags([offering, '--help-all'])).toContain(flag);
  expect(await listFlags([other, '--help-all'])).not.toContain(flag);
});

it('every flag of release 0.2.0 is still accepted, whether or not the help shows it', () => {
  const released = readFileSync('test/fixtures/0.2.0/surface/commands.txt', 'utf8').trimEnd().split('\n');
  const accepted = new Set(listCommands());
  expect(released.filter((fact) => !accepted.has(fact))).toEqual([]);
});

it('a flag that the short help leaves out is still suggested and completed', async () => {
  expect((await cli(['destroy', '--concurency', '1'])).stderr).toContain('Did you mean --concurrency?');
  const { stdout } = await cli(['completion', 'bash'], { env: { OS_CLOUD: 'ci' } });
  expect(stdout).toMatch(/destroy:\*:-\*\).* --vcenter .* --log-level/);
  expect(stdout).toContain("destroy:*) offer=(-W 'cluster')");
});
