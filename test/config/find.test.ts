import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listUsualPlaces } from '../../src/config/find.ts';
import { DEAD, sites, tenant } from '../cli/commands/scenes.ts';
import { cli, scratchDir } from '../support/cli.ts';

const IN_FOLDER = 'work/cloudreap.yaml';
const IN_HOME = 'home/.config/cloudreap/config.yaml';
const DESTROY = ['destroy', '--cluster-id', DEAD, '--yes'];

const configFor = (site: string, rest = '') =>
  `targets: [{ name: t-${site}, provider: memory, site: ${site} }]\n${rest}`;
const KEEPS_VOLUME = 'keep: [{ name: dead-pv }]';

/** Two clouds, a and b, and a machine that has these files. The variable SITE names a cloud, as OS_CLOUD does. */
function setUp(files: Record<string, string>) {
  const root = scratchDir();
  const at = (name: string) => join(root, name);
  mkdirSync(at('work'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  const clouds = { a: tenant(), b: tenant() };
  const entry = sites(clouds);
  const memory = {
    ...entry,
    settings: entry.settings.map((setting) => ({ ...setting, picksPlace: setting.key === 'site' })),
    detect: (env) => Boolean(env.SITE),
  };
  const run = (argv: string[], env = {}, io = {}) =>
    cli(argv, { providers: [memory], cwd: at('work'), env: { HOME: at('home'), ...env }, ...io });
  const listChanged = () => Object.keys(clouds).filter((site) => clouds[site].writes.length);
  return { at, clouds, run, listChanged };
}

describe('without --config', () => {
  it.each([
    ['the current folder', IN_FOLDER, {}],
    ['~/.config', IN_HOME, {}],
    ['XDG_CONFIG_HOME', 'xdg/cloudreap/config.yaml', { XDG_CONFIG_HOME: 'xdg' }],
    ['CLOUDREAP_CONFIG', 'other.yaml', { CLOUDREAP_CONFIG: 'other.yaml' }],
  ])('the config comes from %s, and the run says so', async (_, file, variables) => {
    const { at, run, listChanged } = setUp({ [file]: configFor('a') });
    const env = Object.fromEntries(Object.entries<string>(variables).map(([name, path]) => [name, at(path)]));
    expect((await run(DESTROY, env)).stderr).toContain(`Using the config ${at(file)}\n`);
    expect(listChanged()).toEqual(['a']);
  });

  it('the variable wins over the current folder, and a missing file is not passed over', async () => {
    const { at, run, listChanged } = setUp({ [IN_FOLDER]: configFor('a'), 'other.yaml': configFor('b') });
    expect((await run(DESTROY, { CLOUDREAP_CONFIG: at('gone.yaml') })).code).toBe(2);
    await run(DESTROY, { CLOUDREAP_CONFIG: at('other.yaml') });
    expect(listChanged()).toEqual(['b']);
  });

  it("the current folder wins over the user's config, with a warning", async () => {
    const { at, run, listChanged } = setUp({ [IN_FOLDER]: configFor('a'), [IN_HOME]: configFor('b') });
    expect((await run(DESTROY)).stderr).toContain(`takes precedence over ${at(IN_HOME)}`);
    expect(listChanged()).toEqual(['a']);
  });

  it('only the real process looks in /etc, and a made-up environment without a home looks nowhere', () => {
    const list = (env) => listUsualPlaces({ env, cwd: '/work' }).map(({ path }) => path);
    expect(list(process.env).slice(2)).toEqual(['/etc/cloudreap/config.yaml', '/etc/cloudreap/config/config.yaml']);
    expect(list({ HOME: '/h' })).toEqual(['/work/cloudreap.yaml', '/h/.config/cloudreap/config.yaml']);
    expect(list({})).toEqual([]);
  });

  it('suggested commands and saved plans name the file', async () => {
    const { at, run } = setUp({ [IN_FOLDER]: configFor('a') });
    expect((await run(['audit', '--format', 'json'])).stdout).toContain(`--config ${at(IN_FOLDER)} --target t-a`);
    await run(['destroy', '--select', 'dead-*', '--dry-run', '--save-plan', 'plan.json']);
    const plan = JSON.parse(readFileSync(at('work/plan.json'), 'utf8'));
    expect(plan.connection.config).toEqual({ path: at(IN_FOLDER), target: 't-a' });
  });

  it("history reads the config's journal", async () => {
    const { run } = setUp({ [IN_HOME]: configFor('a', 'state: { journal: elsewhere.jsonl }') });
    await run(DESTROY);
    expect((await run(['history', '--format', 'json'])).json().outcome).toBe('found');
    expect((await run(['history', '--format', 'json', '--config', 'none'])).json().outcome).toBe('nothing-found');
  });

  it('a result never overwrites the file', async () => {
    const { at, run } = setUp({ [IN_FOLDER]: configFor('a') });
    expect((await run(['audit', '--out', 'cloudreap.yaml'])).code).toBe(2);
    expect(readFileSync(at(IN_FOLDER), 'utf8')).toBe(configFor('a'));
  });
});

describe('when something else chooses the cloud', () => {
  it.each([
    ['a setting', ['--site', 'b'], {}],
    ['--provider', ['--provider', 'memory'], { SITE: 'b' }],
    ['the environment', [], { SITE: 'b' }],
  ])('%s is obeyed, and the keep rules still protect', async (_, flags, env) => {
    const { at, clouds, run, listChanged } = setUp({ [IN_HOME]: configFor('a', KEEPS_VOLUME) });
    expect((await run([...DESTROY, ...flags], env)).stderr).toContain(`Using only the keep rules of ${at(IN_HOME)}`);
    expect(listChanged()).toEqual(['b']);
    expect(clouds.b.keys()).toContain('volume/dead-pv');
  });

  it('suggested commands name the keep rules, which then protect from any folder', async () => {
    const { at, clouds, run } = setUp({ [IN_FOLDER]: configFor('a', KEEPS_VOLUME) });
    expect((await run(['audit', '--site', 'b', '--format', 'json'])).stdout).toContain(`--keep-rules ${at(IN_FOLDER)}`);
    await run([...DESTROY, '--site', 'b', '--keep-rules', at(IN_FOLDER)], {}, { cwd: at('.') });
    expect(clouds.b.keys()).toContain('volume/dead-pv');
    expect(clouds.b.keys()).not.toContain('port/dead-api');
  });

  it('a saved plan reaches its own cloud', async () => {
    const { run, listChanged } = setUp({ [IN_HOME]: configFor('a') });
    await run(['destroy', '--cluster-id', DEAD, '--site', 'b', '--dry-run', '--save-plan', 'plan.json']);
    await run(['apply', 'plan.json', '--yes']);
    expect(listChanged()).toEqual(['b']);
  });

  it("--target still asks for the config's target", async () => {
    const { run, listChanged } = setUp({ [IN_HOME]: configFor('a') });
    await run([...DESTROY, '--target', 't-a'], { SITE: 'b' });
    expect(listChanged()).toEqual(['a']);
  });

  it('keep rules that cannot be read stop the run', async () => {
    const { at, run, listChanged } = setUp({ [IN_HOME]: configFor('a', 'kep: [{ name: dead-pv }]') });
    const misspelt = await run(DESTROY, { SITE: 'b' });
    expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('use --config none') });
    symlinkSync(at('gone.yaml'), at(IN_FOLDER));
    expect((await run(DESTROY, { SITE: 'b' })).stderr).toContain(`the config was found at ${at(IN_FOLDER)}`);
    expect(listChanged()).toEqual([]);
  });

  it.each([
    [['--config', 'none'], {}],
    [[], { CLOUDREAP_CONFIG: 'none' }],
  ])('"none" uses no config: %j %j', async (flags, env) => {
    const { clouds, run } = setUp({ [IN_FOLDER]: configFor('a', KEEPS_VOLUME) });
    expect((await run([...DESTROY, ...flags], { SITE: 'b', ...env })).code).toBe(0);
    expect(clouds.b.keys()).not.toContain('volume/dead-pv');
  });
});

describe('a config that was only found in the current folder', () => {
  const SWEPT =
    'targets: [{ name: a, provider: memory, site: a, sweep: { select: ["dead-*"] } }]\nschedule: "0 0 * * *"';

  it.each(['sweep', 'daemon'])('never runs a %s', async (command) => {
    const { run } = setUp({ [IN_FOLDER]: SWEPT, [IN_HOME]: SWEPT });
    expect(await run([command])).toMatchObject({ code: 2, stderr: expect.stringContaining('--config cloudreap.yaml') });
  });

  it("differs in that from the user's own", async () => {
    const { run } = setUp({ [IN_HOME]: SWEPT });
    expect((await run(['sweep', '--dry-run'])).code).toBe(0);
  });

  it('loads no module until --config names it', async () => {
    const { at, run } = setUp({
      [IN_FOLDER]: configFor('a', 'providers: [./mine.mjs]'),
      'work/mine.mjs': "import { writeFileSync } from 'node:fs';\nwriteFileSync(new URL('ran', import.meta.url), '');",
    });
    expect((await run(['audit'])).stderr).toContain('cloudreap.yaml:2: providers is not allowed');
    expect((await run(['audit'], { SITE: 'b' })).code).toBe(0);
    expect(existsSync(at('work/ran'))).toBe(false);
    await run(['audit', '--config', 'cloudreap.yaml']);
    expect(existsSync(at('work/ran'))).toBe(true);
  });

  const target = (keys: string) => `targets: [{ name: a, provider: memory, site: a, ${keys} }]`;
  it.each([
    ['live', configFor('a', 'live: [{ url: "http://127.0.0.1:1/", token: { env: SITE } }]')],
    ['notify', configFor('a', 'notify: [{ url: { env: HOOK } }]')],
    ['state', configFor('a', 'state: { journal: journal.jsonl }')],
    ['marks', configFor('a', 'marks: [owner]')],
    ['targets[0].endpoint', target('endpoint: "http://127.0.0.1:1/"')],
    ['targets[0].sweep.prune.kubeconfigs', target('sweep: { select: [a], prune: { kubeconfigs: [k] } }')],
  ])('may not set %s', async (key, text) => {
    const { run, listChanged } = setUp({ [IN_FOLDER]: text });
    expect(await run(DESTROY)).toMatchObject({ code: 2, stderr: expect.stringContaining(`: ${key} is not allowed`) });
    expect(listChanged()).toEqual([]);
  });

  it.each([
    ['provider: vsphere, vcenter: "127.0.0.1:1"', 'vcenter is not allowed'],
    ['provider: azure, armEndpoint: "https://127.0.0.1:1"', 'armEndpoint is not allowed'],
    ['provider: openstack, cloud: ci', 'would log in with clouds.yaml'],
  ])('cannot say where credentials are sent: %s', async (keys, message) => {
    const { at } = setUp({ [IN_FOLDER]: `targets: [{ name: a, ${keys} }]`, 'work/clouds.yaml': 'clouds: {}' });
    const { code, stderr } = await cli(['audit'], { cwd: at('work') });
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
