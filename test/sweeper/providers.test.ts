import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { providers } from '../../providers/index.ts';
import { demos } from '../../simulators/index.ts';
import { expectSchema } from '../report/schemas.ts';
import { Site } from './support.ts';

async function simulated(provider: string, sweep: object) {
  const demo = await demos[provider]();
  onTestFinished(() => demo.close());
  const site = new Site([], { target: { provider }, sweep: { select: ['*'], grace: 0, ...sweep } });
  const io = { providers, env: { ...site.env, ...demo.env } };
  const audit = async () => (await site.run(['audit', '--format', 'json', ...demo.flags], io)).json().clusters;
  return { site, dead: demo.cluster, audit, pass: (...flags: string[]) => site.sweep([...demo.flags, ...flags], io) };
}

describe.each(providers.map(({ name }) => name))('on the simulated %s', (provider) => {
  it('two passes take the dead cluster, and leave its kept neighbour whole', async () => {
    const { site, dead, audit, pass } = await simulated(provider, {});
    const counts = async () => Object.fromEntries((await audit()).map(({ id, counts }) => [id, counts]));
    const before = await counts();
    const { [dead]: _, ...others } = before;
    const keep = Object.keys(others).map((cluster) => ({ cluster }));
    site.configure({ target: { provider }, sweep: { select: ['*'], ttl: '1m', grace: 0 }, keep });

    const first = await pass();
    expect([first.code, first.states[dead], keep.length > 0, await counts()]).toEqual([0, 'marked', true, before]);
    expectSchema('sweep', (await pass('--dry-run')).report);
    const file = join(site.dir, 'metrics.prom');
    const { code, report } = await pass('--metrics-file', file);
    const { report: result } = expectSchema('sweep', report).clusters.find(({ id }) => id === dead);
    expect([code, result.outcome]).toEqual([0, 'destroyed']);
    expect(await counts()).toMatchObject(others);
    expect((await pass()).states[dead]).toBeUndefined();

    const gone: string[] = result.resources.filter(({ action }) => action !== 'none').map(({ key }) => key);
    const journalled = site.journal().filter(({ event, evidence }) => event !== 'deleting' && evidence?.length);
    const journalledKeys: string[] = journalled.map(({ key }) => key);
    expect(journalledKeys.sort()).toEqual(gone.sort());
    expect(readFileSync(file, 'utf8')).toContain('cloudreap_destroyed_clusters_total{target="ci"} 1');
  });
});

it.each([
  ['openstack', 'compute'],
  ['openstack', 'network'],
  ['azure', 'resources'],
  ['azure', 'compute'],
  ['azure', 'network'],
  ['vsphere', 'inventory'],
  ['vsphere', 'tags'],
])('a sweep on %s refuses to skip %s', async (provider, service) => {
  const { code, stderr } = await (await simulated(provider, {})).pass('--skip', service);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`a sweep cannot skip ${service}`)]);
});
