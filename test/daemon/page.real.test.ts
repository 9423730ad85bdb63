// Follows the daemon's pages in Chromium while its cloud fails and recovers, and while it is restarted.
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster, seedLeakedPort, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { openstack } from '../../providers/openstack/entry.ts';
import { expectReadable, launchChromium } from '../report/browser.ts';
import { inProcess } from '../support/in-process.ts';
import { A, fakeDate, HOUR, Site } from '../sweeper/support.ts';
import { start } from './in-process.ts';

const LIVE = 'prod-9fz4w';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

it.each([1280, 390])(
  'keeps a due cluster listed through an outage, a recovery and a restart, at %i px',
  async (width) => {
    const skipHours = fakeDate();
    const cloud = new SimulatedOpenStack({});
    const seed = cloud.seed({ ageMs: 50 * HOUR });
    const { server } = seedCluster(seed, A, { masters: 1, workers: 0 }).masters[0];
    server.metadata.owner = 'ana';
    seedPersistentVolume(seed, A, 'pvc-7c9e6679', 100);
    seedLeakedPort(seed, LIVE, seedCluster(seed, LIVE, { masters: 1, workers: 1 }).network, `${LIVE}-worker-0-b7x2k`);
    const front = new Front(cloud);
    let isDown = false;
    front.middleware.push(async (_exchange, next) => (isDown ? { status: 401, body: '{}' } : next()));
    const site = new Site([], {
      schedule: { cron: '30 4 29 2 *', timezone: 'UTC' },
      sweep: { grace: '1h' },
      target: { provider: 'openstack' },
      owners: { tags: ['owner'] },
    });
    const io = {
      providers: [inProcess(openstack, front)],
      env: { ...site.env, ...cloud.env('https://cloud.example.com') },
    };
    const page = await browser.newPage({ viewport: { width, height: 900 } });
    onTestFinished(() => page.close());
    const read = (selector: string) => page.locator(selector).innerText();
    const readTotal = (label: string) => read(`#totals dt:text-is("${label}") + dd`);
    const follow = (name: string) => page.getByRole('link', { name, exact: true }).click();
    const exists = () => cloud.tables.server.all().some(({ id }) => id === server.id);

    let daemon = await start(site, [], io);
    await daemon.pass();
    await page.goto(daemon.url);
    expect(await read('#mode')).toMatch(/Armed.*The next pass starts in .*-02-29T04:30:00Z/);
    const [, deadline] = /(\d{4}-\S+Z)/.exec(await read('#due'));
    expect(await read('#due')).toMatch(/ci-a-x7k2p[^]*notice given[^]*ana[^]*100 GB[^]*cloudreap extend ci-a-x7k2p/);
    expect([await readTotal('Due'), await readTotal('Orphans')]).toEqual(['1', '2']);
    expect(await page.locator('#orphans-0 tbody tr').count()).toBe(2);
    expect(await read('#trend figcaption')).toContain('2 orphans now');
    await expectReadable(page, 'daemon-armed');
    await follow('Audit');
    expect(await readTotal('Orphans')).toBe('2');
    await follow('Scheduled deletions');

    isDown = true;
    await daemon.pass();
    await page.reload();
    expect(await read('#due')).toMatch(
      new RegExp(`${A}[^]*could not be checked[^]*ana[^]*${deadline}[^]*cloudreap extend`),
    );
    expect([await readTotal('Due'), await readTotal('Orphans')]).toEqual(['1', 'unknown']);
    expect(await read('header .failing')).toMatch(/^Target ci is failing: /);
    expect(await read('#trend figcaption')).toMatch(/ci failing .*2 orphans in its last complete scan/);
    await expectReadable(page, 'daemon-outage');
    await follow('Audit');
    expect([await read('header .failing'), await readTotal('Orphans')]).toEqual([
      expect.stringContaining('Target ci'),
      'unknown',
    ]);
    await expectReadable(page, 'daemon-outage-report');

    await daemon.stop();
    daemon = await start(site, [], io);
    await page.goto(daemon.url);
    expect(await read('#due')).toMatch(new RegExp(`${A}[^]*could not be checked[^]*${deadline}`));

    isDown = false;
    await daemon.pass();
    await page.reload();
    expect([await read('#due'), await page.locator('header .failing').count()]).toEqual([
      expect.stringMatching(new RegExp(`in grace period[^]*ana[^]*${deadline}`)),
      0,
    ]);

    await daemon.stop();
    skipHours(2);
    daemon = await start(site, [], io);
    await page.goto(daemon.url);
    expect(await read('main')).not.toMatch(/dry run|would/i);
    expect([await read('#mode'), await read('#due'), exists()]).toEqual([
      expect.stringContaining('Armed'),
      expect.stringContaining('to be destroyed'),
      true,
    ]);
    await expectReadable(page, 'daemon-restarted');
    await daemon.pass();
    await page.reload();
    expect([await readTotal('Due'), await readTotal('Destroyed'), exists()]).toEqual(['0', '1', false]);

    await daemon.stop();
    await page.goto((await start(site, ['--dry-run'], io)).url);
    expect(await read('#mode')).toMatch(/^Dry run .* deletes nothing/);
  },
);
