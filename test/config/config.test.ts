import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { providers } from '../../providers/index.ts';
import { loadConfig, loadKeepRules } from '../../src/config/config.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';

const SHORTEST = `targets:
  - name: ci
    provider: openstack
    cloud: ci
    sweep: { select: ["ci-*"], ttl: 8h, minAge: 1h, grace: 30m }
keep:
  - cluster: "ci-perf-*"
`;

function save(text: string | Buffer, dir = scratchDir()) {
  writeFileSync(join(dir, 'config.yaml'), text);
  return join(dir, 'config.yaml');
}

const load = (text: string | Buffer, dir?: string) => loadConfig(save(text, dir), { env: {}, cwd: '/', providers });

describe('the config file', () => {
  it('fills in the defaults', async () => {
    const { targets, daemon } = await load(SHORTEST);
    expect(targets).toMatchObject([{ name: 'ci', provider: 'openstack', settings: { cloud: 'ci' } }]);
    expect(targets[0].sweep).toEqual({
      select: ['ci-*'],
      ttlMs: 8 * 36e5,
      minAgeMs: 36e5,
      graceMs: 18e5,
      timeoutMs: 18e5,
      dueIfUnknown: false,
      dueIfUnknownToHive: false,
      keepData: false,
      deleteRetained: false,
      keep: [{ cluster: 'ci-perf-*' }],
      limits: { clusters: 10, resources: 5000 },
    });
    expect(daemon.host).toBe('127.0.0.1');
  });

  it('needs no targets if only its keep rules are read, but must have one or the other', async () => {
    const path = join(scratchDir(), 'keep.yaml');
    const read = (text: string) => (writeFileSync(path, text), loadKeepRules(path, { env: {}, cwd: '/' }));
    expect(await read('keep: [{ name: precious }]')).toEqual([{ name: 'precious' }]);
    await expect(read('kepe: [{ name: precious }]')).rejects.toThrow('kepe');
    await expect(read('keep:')).rejects.toThrow('targets is required');
  });

  it('keeps ids and names as they were written', async () => {
    const config = await load(`${SHORTEST.replace('cloud: ci', 'cloud: 1e3')}  - id: 012345\n  - name: true\n`);
    expect(config.keep.slice(1)).toEqual([{ id: '012345' }, { name: 'true' }]);
    expect(config.targets[0].settings.cloud).toBe('1e3');
  });

  it("lets a target's limits replace the top-level ones, key by key", async () => {
    const text = `${SHORTEST.replace('30m', '0, limits: { clusters: 0 }')}limits: { clusters: 3, resources: 70 }`;
    expect((await load(text)).targets[0].sweep).toMatchObject({ graceMs: 0, limits: { clusters: 0, resources: 70 } });
  });

  it('reads maxExtension', async () => {
    expect((await load(SHORTEST.replace('30m', '30m, maxExtension: 2d'))).targets[0].sweep?.maxExtensionMs).toBe(
      1728e5,
    );
  });

  it("prints one mistake on each line, and the file's text starts none", async () => {
    const cwd = scratchDir();
    save(`${SHORTEST.replace('ttl', 'tttl')}"x\\ncloudreap: done": 1\n`, cwd);
    const { code, stderr } = await cli(['audit', '--config', 'config.yaml'], { cwd });
    expect([code, ...stderr.trimEnd().split('\n')]).toEqual([
      2,
      'cloudreap: config.yaml:5: targets[0].sweep.tttl is an unknown key. Did you mean "ttl"?',
      expect.stringContaining('cloudreap: config.yaml:8: x\\u000acloudreap: done is an unknown key. Expected one of'),
    ]);
  });

  const swap = (from: string, to: string) => SHORTEST.replace(from, to);
  it.each([
    [swap('keep:', 'kep:'), 'config.yaml:6: kep is an unknown key. Did you mean "keep"?'],
    [
      'clouds:\n  ci: {}',
      'config.yaml:1: clouds is an unknown key. If this file is a clouds.yaml, name it with OS_CLIENT_CONFIG_FILE',
    ],
    [swap('minAge', 'min_age'), 'config.yaml:5: targets[0].sweep.min_age is an unknown key. Did you mean "minAge"?'],
    [swap('cloud:', 'clod:'), 'config.yaml:4: targets[0].clod is an unknown key. Did you mean "cloud"?'],
    [swap('provider:', 'provder:'), 'config.yaml:3: targets[0].provder is an unknown key. Did you mean "provider"?'],
    [swap('cluster:', 'clusters:'), 'config.yaml:7: keep[0].clusters is an unknown key. Did you mean "cluster"?'],
    [
      swap('openstack', 'OpenStack'),
      'config.yaml:3: targets[0].provider is not a known provider. Did you mean "openstack"?',
    ],
    [swap('8h', '8'), 'config.yaml:5: targets[0].sweep.ttl "8" is not a valid duration'],
    [swap('ttl', 'colour'), 'colour is an unknown key. Expected one of: select, ttl,'],
    [swap('grace', 'garce'), 'Did you mean "grace"?'],
    [swap('openstack', 'aws'), 'is not a known provider. Expected one of: openstack,'],
    [swap('30m', '30m, maxExtension: 0'), 'maxExtension must be at least 1ms'],
    ['', 'config.yaml:1: targets is required'],
    [swap('8h', '0'), 'ttl must be at least 1ms'],
    [swap('8h', '9999999999w'), 'ttl must be under 100 years'],
    [swap('["ci-*"]', '[]'), 'select must list at least one'],
    [swap('select: ["ci-*"], ', ''), 'config.yaml:5: targets[0].sweep.select is required'],
    [swap('"ci-perf-*"', ''), 'config.yaml:7: keep[0].cluster must be text, but is empty'],
    [swap('cluster: "ci-perf-*"', '{}'), 'keep[0] needs at least one of'],
    [swap('name: ci', 'name: ../ci'), 'config.yaml:2: targets[0].name must start with'],
    [swap('cloud: ci', 'rate: { network: 0 }'), 'config.yaml:4: targets[0].rate.network must be greater than 0'],
    [swap('cloud: ci', 'concurrency: 1.5'), 'concurrency must be a whole number'],
    [swap('30m', '30m, keepData: no'), 'keepData must be true or false'],
    [swap('30m', '30m, dueIfUnknownToHive: true'), 'needs a Hive source'],
    [`${swap('30m', '30m, dueIfUnknown: true')}live: [{ hive: {} }]`, 'needs a Cluster API source'],
    [
      swap('keep:', '  - { name: CI, provider: openstack }\nkeep:'),
      'config.yaml:6: targets[1].name "CI" is already the name',
    ],
    [`${swap('name: ci', 'name: My_CI')}state: { kubernetes: {} }`, 'name Kubernetes objects'],
    [`${SHORTEST}limits: { clusters: -1 }`, 'config.yaml:8: limits.clusters must be at least 0'],
    [`${SHORTEST}live: [{ file: a, url: b }]`, 'live[0] needs exactly one of these keys: file, url, hive, clusterApi'],
    [`${SHORTEST}schedule: every hour`, 'config.yaml:8: schedule.cron must be a cron pattern'],
    [`${SHORTEST}schedule: "0 0 31 2 *"`, 'matches no date'],
    [`${SHORTEST}schedule: { cron: "* * * * *", timezone: Mars }`, 'schedule.timezone is not a time zone'],
    [`${SHORTEST}schedule: { cron: "* * * * *", timeZone: UTC }`, 'Did you mean "timezone"?'],
    [`${SHORTEST}version: 2`, 'version must be at most 1'],
    [`${SHORTEST}keep: []`, 'config.yaml:8'],
    ['targets: []', 'must list at least one target'],
    ['- a', 'the file must be a map of keys'],
  ])('refuses case %#', async (text, message) => {
    await expect(load(text)).rejects.toMatchObject({ name: 'UsageError', message: expect.stringContaining(message) });
  });

  it.each(['http://127.0.0.1/T0P-SECRET', '{ env: "http://127.0.0.1/T0P-SECRET" }'])(
    'refuses a webhook URL written in place, without quoting it',
    async (url) => {
      const error = await load(`${SHORTEST}notify:\n  - url: ${url}`).catch((thrown) => thrown);
      expect(error.message).toContain('config.yaml:9: notify[0].url');
      expect(error.message).not.toContain('T0P');
    },
  );
});

describe('providers that the config loads', () => {
  const module = (name: string, key = 'inventory') =>
    `export default { name: '${name}', settings: [{ key: '${key}', type: 'string', placeholder: 'file' }], detect() {}, load() {} }`;
  const using = (specifier: string) =>
    `providers: [${specifier}]\ntargets: [{ name: a, provider: mine, inventory: things.json }]`;

  it('come from a path, and their files are relative to the config', async () => {
    const dir = scratchDir();
    writeFileSync(join(dir, 'mine.mjs'), module('mine'));
    expect((await load(using('./mine.mjs'), dir)).targets[0].settings).toEqual({ inventory: join(dir, 'things.json') });
  });

  it('come from a package that only import can load', async () => {
    const dir = scratchDir();
    const home = join(dir, 'node_modules/reap-mine');
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, 'package.json'), '{"type": "module", "exports": {"import": "./main.js"}}');
    writeFileSync(join(home, 'main.js'), module('mine'));
    expect((await load(using('reap-mine'), dir)).providers.at(-1)?.name).toBe('mine');
  });

  it.each([
    ['export const a = 1', 'its default export is not a ProviderEntry'],
    [module('openstack'), 'another provider is already named "openstack"'],
    [module('mine', 'sweep'), 'its setting "sweep"'],
  ])('are refused when unfit: %#', async (code, message) => {
    const dir = scratchDir();
    writeFileSync(join(dir, 'mine.mjs'), code);
    await expect(load(using('./mine.mjs'), dir)).rejects.toThrow(
      `config.yaml:1: providers[0] (./mine.mjs) cannot be loaded: ${message}`,
    );
  });
});

describe('--config and --target', () => {
  const TWO = `targets:
  - { name: one, provider: memory, zone: a }
  - { name: two, provider: memory, zone: b, skip: [storage] }
keep: [{ name: precious }]`;

  async function destroy(flags: string[]) {
    const cloud = new MemoryCloud(['port/p', 'port/precious', 'volume/v'].map((key) => thing(key, { of: 'ci-a' })));
    const zones: unknown[] = [];
    const provider = await cloud.entry.load();
    const entry: ProviderEntry = {
      ...cloud.entry,
      settings: [{ key: 'zone', type: 'string', description: 'a zone' }],
      load: async () => ({
        ...provider,
        connect: (request, host) => (zones.push(request.settings.zone), provider.connect(request, host)),
      }),
    };
    const argv = ['destroy', '--cluster-id', 'ci-a', '--yes', '--config', save(TWO), ...flags];
    return { ...(await cli(argv, { providers: [entry] })), zones, left: cloud.keys() };
  }

  it("give a destroy the target's settings, its skipped services and the keep rules", async () => {
    expect(await destroy(['--target', 'two'])).toMatchObject({
      code: 0,
      zones: ['b'],
      left: ['port/precious', 'volume/v'],
    });
  });

  it('yield to flags', async () => {
    expect(await destroy(['--target', 'one', '--zone', 'c'])).toMatchObject({ zones: ['c'], left: ['port/precious'] });
  });

  it.each([
    [[], 'Choose one with --target: one, two'],
    [['--target', 'three'], 'has no target named "three". Choose one of: one, two'],
    [
      ['--target', 'one', '--provider', 'azure'],
      'the target one uses the provider memory, but this command is for azure',
    ],
  ])('never guess: %j', async (flags, message) => {
    expect(await destroy(flags)).toMatchObject({ code: 2, zones: [], stderr: expect.stringContaining(message) });
  });
});
