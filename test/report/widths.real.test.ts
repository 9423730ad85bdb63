// The pages on a desktop and on a phone. With SCREENSHOTS=DIR, it leaves a picture of each there.
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { sleep } from '../../src/plugin/index.ts';
import { DEAD, hoursAgo, LIVE, machine, put, sites, tenant, text } from '../cli/commands/scenes.ts';
import { until } from '../daemon/process.ts';
import { scratchDir } from '../support/cli.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { cluster, Site } from '../sweeper/support.ts';
import { expectReadable, launchChromium } from './browser.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

const LONG = `ci-${'integration-nightly-upgrade'.replaceAll('-', '').repeat(3)}-x7k2p`;

function crowded() {
  const clusters = Array.from({ length: 198 }, (_, n) => {
    const id = n ? `ci-${n}-x7k2p` : LONG;
    const facts = { of: id, createdAt: hoursAgo(30 + n), producer: 'installer' };
    const volume = thing(`volume/pvc-${id}-${id}`, { ...facts, holdsData: true, usage: { diskGb: n ? n % 90 : 900 } });
    return [
      volume,
      n % 3
        ? machine(`server/${id}-master-0`, id, { ...facts, usage: { cores: 8, ramMb: 16_384 } })
        : thing(`port/${id}`, facts),
    ];
  });
  return put(tenant(), ...clusters.flat());
}

async function openReadable(url: string, width: number, name: string) {
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  onTestFinished(() => page.close());
  const troubles: string[] = [];
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  await page.goto(url);
  await expectReadable(page, name);
  expect(troubles).toEqual([]);
  return page;
}

describe.each([1280, 390])('at %i px', (width) => {
  async function audit(cloud: MemoryCloud, name: string) {
    const file = join(scratchDir(), 'report.html');
    await text(cloud, ['audit', '--format', 'html', '--out', file]);
    return openReadable(pathToFileURL(file).href, width, name);
  }

  it('an audit offers no destroy of a live cluster', async () => {
    const page = await audit(tenant(), 'audit');
    const [first, ...rest] = await page.locator('#to-do li').allInnerTexts();
    expect(first).toMatch(new RegExp(`${DEAD}[^]*100 GB disk[^]*cloudreap destroy --cluster-id ${DEAD}`));
    expect(rest.join()).toContain(LIVE);
    expect(rest.join()).not.toContain(`cloudreap destroy --cluster-id ${LIVE}`);
  });

  it('an audit of 200 clusters with long names has the largest on its first screen, and every column', async () => {
    const page = await audit(crowded(), 'crowded');
    const command = page.locator('#to-do code').first();
    expect(await command.innerText()).toContain(LONG);
    // A phone's first screen has room only for the chart.
    const largest = width > 1000 ? command : page.locator('.bar').first();
    const { y, height } = await largest.boundingBox();
    expect([await largest.innerText(), y + height < 900]).toEqual([expect.stringContaining(LONG), true]);
    expect(await page.locator('#clusters tbody tr').count()).toBe(200);
    expect(await page.locator('#clusters tbody tr', { hasText: DEAD }).innerText()).toMatch(
      /remains[^]*8d[^]*100 GB disk/,
    );
  });

  it("the daemon's pages show a target that hangs, one that fails, one that is not swept, and leaks over time", async () => {
    // The due clusters have machines, since one without any is spared while another target cannot be read.
    const due = [
      ...cluster('ci-due-m4n5q', 9, { labels: ['owner=ana@example.com'] }),
      ...cluster(LONG.replace('ci-', 'ci-due-'), 9),
    ];
    const busy = put(crowded(), ...due);
    const entry = sites({ busy });
    const { connect, ...provider } = await entry.load();
    const hanging = (request, host) =>
      request.settings.site === 'hangs' ? sleep(600_000, request.signal) : connect(request, host);
    const providers = [{ ...entry, load: async () => ({ ...provider, connect: hanging }) }];
    const sweep = { select: ['ci-due-*'], ttl: '8h', minAge: '99d', grace: '1h' };
    const targets = ['busy', 'hangs', 'refuses', 'idle'].map((site) => ({
      name: site,
      provider: 'memory',
      site,
      sweep: site === 'idle' ? undefined : sweep,
    }));
    const site = new Site([], { targets, schedule: '* * * * * *', owners: { tags: ['owner'] }, daemon: { drain: 0 } });
    const stopper = new AbortController();
    let log = '';
    const stderr = new PassThrough().on('data', (chunk) => (log += chunk));
    const running = site.run(['daemon', '--listen', '0'], { providers, stderr, signal: stopper.signal });
    onTestFinished(async () => {
      stopper.abort(new Error('interrupted'));
      await running;
    });
    const { url } = JSON.parse(await until(() => /^.*"listening".*$/m.exec(log)?.[0]));
    for (const n of [3, 6, 9]) {
      const passes = () => log.split('"target":"busy","outcome"').length;
      const before = passes();
      await until(() => passes() > before + 1);
      for (let gone = n; gone < 198; gone += 9) busy.resources.delete(`port/ci-${gone}-x7k2p`);
    }

    for (const [path, name] of [
      ['/', 'daemon'],
      ['/report', 'daemon-report'],
    ]) {
      const page = await openReadable(url + path, width, name);
      const row = (target: string) =>
        page.locator('#status tbody tr', { has: page.locator(`td:first-child:text-is("${target}")`) }).innerText();
      expect(await row('hangs')).toMatch(/waiting[^]*\ds[^]*has been running for/);
      expect(await row('refuses')).toMatch(/failing[^]*\ds[^]*HTTP 401/);
      expect([await row('idle'), await row('busy')]).toEqual([
        expect.stringContaining('not-swept'),
        expect.stringContaining('ok'),
      ]);
      expect((await page.locator('#trend .leaks').boundingBox()).height).toBeGreaterThan(5);
      if (path === '/')
        expect(await page.locator('#due').innerText()).toMatch(/ana@example.com[^]*cloudreap extend ci-due-m4n5q/);
    }
  });
});
