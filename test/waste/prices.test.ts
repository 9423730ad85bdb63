import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { toPrices } from '../../src/config/prices.ts';
import { priceResource } from '../../src/core/cost/prices.ts';
import { connect } from '../../src/index.ts';
import { configWith, json, LIVE, machine, sites } from '../cli/commands/scenes.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { A, cluster, endpoint, Site } from '../sweeper/support.ts';
import { writeScratch } from './support.ts';

const RATES = { currency: 'EUR', core: 10, memoryGb: 2, diskGb: 0.1 };
const SERVER = { usage: { cores: 2, ramMb: 4096 } };

const shop = () =>
  new MemoryCloud([
    machine('server/node', LIVE, { ...SERVER, labels: ['owner=ann'] }),
    thing('volume/data', { of: LIVE, holdsData: true, usage: { diskGb: 100 } }),
    thing('network/nodes', { of: LIVE }),
    thing('volume/old', { idle: 'it is detached', usage: { diskGb: 500 }, labels: ['owner=bob'] }),
    thing('port/loose', { idle: 'it is unbound' }),
  ]);
const priced = (list: object | string | Buffer = RATES) => ['--prices', writeScratch('prices.yaml', list)];

describe('the price of a resource', () => {
  const full = { ...RATES, flavors: { 'M1.Large': 70 }, diskTypes: { ssd: 0.3, snapshot: 0.05 }, kinds: { volume: 1 } };
  const large = { ...SERVER, billing: { flavor: 'm1.large' } };
  it.each([
    ['by cores and memory', full, { kind: 'server', ...SERVER }, 28, undefined],
    ['by flavor, in any letter case', full, { kind: 'server', ...large }, 70, undefined],
    ['for each instance', full, { kind: 'scale-set', billing: { flavor: 'm1.large', count: 3 } }, 210, undefined],
    [
      'by disk type, plus its kind',
      full,
      { kind: 'volume', usage: { diskGb: 10 }, billing: { diskType: 'SSD' } },
      4,
      undefined,
    ],
    ['by the kind of disk', full, { kind: 'snapshot', usage: { diskGb: 10 } }, 0.5, undefined],
    ['in part', { currency: 'EUR', core: 10 }, { kind: 'server', ...SERVER }, 20, ['memoryGb']],
    [
      'unknown for a flavor with no rate',
      { currency: 'EUR' },
      { kind: 'server', ...large },
      undefined,
      ['flavors.m1.large'],
    ],
    [
      'unknown for a machine of unknown size',
      RATES,
      { kind: 'vm', billing: { flavor: 'new' } },
      undefined,
      ['flavors.new'],
    ],
    ['unknown for a kind with no rate', RATES, { kind: 'constructor' }, undefined, ['kinds.constructor']],
  ])('is %s', (_title, list, resource, monthlyCost, missingRates) => {
    expect(priceResource(toPrices(list), resource)).toEqual({ monthlyCost, missingRates });
  });
});

describe('an audit with prices', () => {
  it('gives the cost by cluster, owner and target, and counts what has no price', async () => {
    const report = await json(shop(), ['audit', ...priced()]);
    expect(report.clusters[0].cost).toEqual({ currency: 'EUR', monthlyCost: 38, unpriced: 1 });
    expect(report.targets[0].cost).toEqual({ currency: 'EUR', monthlyCost: 88, unpriced: 2 });
    expect(report.waste).toMatchObject({ resources: 2, monthlyCost: 50, unpriced: 1 });
    expect(report.cost.missingRates).toEqual(['kinds.network', 'kinds.port']);
    expect(report.cost.byOwner).toEqual([
      { owner: 'bob', resources: 1, currency: 'EUR', monthlyCost: 50, unpriced: 0 },
      { owner: 'ann', resources: 3, currency: 'EUR', monthlyCost: 38, unpriced: 1 },
      { resources: 1, currency: 'EUR', unpriced: 1 },
    ]);
  });

  it.each(['text', 'markdown', 'csv'])('never writes an unknown price as zero in %s', async (format) => {
    const show = async (list: object) =>
      (await cli(['audit', '--format', format, ...priced(list)], { providers: [shop().entry] })).stdout;
    expect(await show(RATES)).toContain('50.00 EUR a month, plus 1 resource with no price');
    const unknown = await show({ currency: 'EUR' });
    expect(unknown).toContain('an unknown amount (2 resources with no price)');
    expect(unknown).not.toMatch(/0\.00 EUR|0,EUR/);
  });

  it('does not call waste free if only its free part has a price', async () => {
    const report = await json(shop(), ['audit', ...priced({ currency: 'EUR', kinds: { port: 0 } })]);
    expect([report.waste.monthlyCost, report.waste.unpriced]).toEqual([undefined, 1]);
  });

  it("takes each target's own list, says that a target without one has no price, and refuses two currencies", async () => {
    const provider = sites({ a: shop(), b: shop() });
    const target = (name: string, list?: object) => ({
      name,
      provider: 'memory',
      site: name,
      prices: list && priced(list)[1],
    });
    const config = (...targets: object[]) => ['audit', '--config', configWith([], { targets })];
    const report = await json(provider, config(target('a', RATES), target('b')));
    expect(report.targets.map(({ cost }) => cost.monthlyCost)).toEqual([88, undefined]);
    expect(report.cost).toMatchObject({ monthlyCost: 88, unpriced: 7 });
    const mixed = await cli(config(target('a', RATES), target('b', { currency: 'USD' })), { providers: [provider] });
    expect([mixed.code, mixed.stderr]).toEqual([2, expect.stringContaining('Use one currency')]);
  });

  it('works through the library', async () => {
    const connection = await connect({ provider: shop().entry, prices: priced()[1], env: {} });
    expect((await connection.audit({ requiredTags: ['team'] })).waste.monthlyCost).toBe(50);
    expect((await connection.plan({ cluster: LIVE })).cost).toMatchObject({ monthlyCost: 38 });
    await connection.close();
  });
});

describe('a plan with prices', () => {
  it('counts only what is deleted, before and after, and saves a plan without prices', async () => {
    const [cloud, plan] = [shop(), writeScratch('plan.json', '')];
    const destroy = ['destroy', '--cluster-id', LIVE, '--keep-data', ...priced()];
    const { stdout } = await cli([...destroy, '--dry-run', '--save-plan', plan], { providers: [cloud.entry] });
    expect(stdout).toContain('Cost of what would be deleted: 28.00 EUR a month, plus 1 resource with no price.');
    expect(readFileSync(plan, 'utf8')).not.toMatch(/monthlyCost|missingRates|EUR/);
    const report = await json(cloud, ['apply', plan, '--yes', ...priced()]);
    expect([report.outcome, report.cost]).toEqual(['destroyed', { currency: 'EUR', monthlyCost: 28, unpriced: 1 }]);
  });
});

describe('a sweep with prices', () => {
  it('puts the cost in the notice and the metrics, with no sample for what has no price', async () => {
    const [server, network] = cluster(A, 20, { labels: ['owner=ann'] });
    const webhook = await endpoint();
    const resources = [
      { ...server, ...SERVER },
      network,
      ...cluster(LIVE, 1),
      thing('volume/old', { idle: 'it is detached', usage: { diskGb: 5 } }),
    ];
    const site = new Site(resources, { prices: RATES, notify: [{ url: { env: 'HOOK' } }] });
    site.env.HOOK = webhook.url;
    const file = join(site.dir, 'metrics');
    await site.sweep(['--metrics-file', file]);
    expect(webhook.bodies()[0].text).toContain('It costs 28.00 EUR a month, plus 1 resource with no price.');
    const samples = readFileSync(file, 'utf8')
      .split('\n')
      .filter((line) => /^cloudreap_(\w*cost|unpriced|waste)/.test(line));
    expect(samples.sort()).toEqual([
      `cloudreap_cluster_monthly_cost{target="ci",cluster_id="${A}",currency="EUR"} 28`,
      'cloudreap_monthly_cost{target="ci",currency="EUR"} 28.5',
      'cloudreap_owner_monthly_cost{target="ci",owner="",currency="EUR"} 0.5',
      'cloudreap_owner_monthly_cost{target="ci",owner="ann",currency="EUR"} 28',
      'cloudreap_unpriced_resources{target="ci"} 3',
      'cloudreap_waste_monthly_cost{target="ci",currency="EUR"} 0.5',
      'cloudreap_waste_resources{target="ci",kind="volume"} 1',
    ]);
  });
});

describe('a price list', () => {
  it('is read as Windows saves it, and the shipped example is valid', async () => {
    const saved = Buffer.from('\ufeffcurrency: "€"\r\ndiskGb: .1\r\n', 'utf16le');
    expect((await json(shop(), ['audit', ...priced(saved)])).waste).toMatchObject({ currency: '€', monthlyCost: 50 });
    const example = fileURLToPath(new URL('../../prices.example.yaml', import.meta.url));
    expect((await json(shop(), ['audit', '--prices', example])).cost).toMatchObject({
      currency: 'EXAMPLE',
      unpriced: 0,
    });
  });

  it.each([
    ['a decimal comma', 'currency: EUR\ncore: 1,50', 'line 2: core must be a number with a decimal point'],
    ['a negative rate', 'currency: EUR\nflavors: { a: -1 }', 'flavors.a must not be negative'],
    ['an empty rate', 'currency: EUR\ncore:', 'core must be a number'],
    ['a misspelt key', 'currency: EUR\ncores: 1', 'Did you mean "core"?'],
    ['a name in two cases', 'currency: EUR\nflavors: { a: 1, A: 2 }', 'flavors.A is listed twice'],
    ['no currency', '', 'currency is required'],
    ['too many bytes', `# ${'x'.repeat(2 ** 20)}`, 'larger than the limit of 1 MB'],
  ])('with %s stops a destroy before it changes anything', async (_title, text, words) => {
    const cloud = shop();
    const { code, stderr } = await cli(['destroy', '--cluster-id', LIVE, '--yes', ...priced(text)], {
      providers: [cloud.entry],
    });
    expect([code, stderr, cloud.resources.size]).toEqual([2, expect.stringContaining(words), 5]);
  });

  it('is not overwritten by a report', async () => {
    const flags = priced();
    const { code, stderr } = await cli(['audit', ...flags, '--out', flags[1]], { providers: [shop().entry] });
    expect([code, stderr]).toEqual([2, expect.stringContaining('would overwrite the price list')]);
  });
});
