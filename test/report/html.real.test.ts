import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { change, DEAD, hoursAgo, LIVE, put, tenant, text } from '../cli/commands/scenes.ts';
import { scratchDir } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { launchChromium } from './browser.ts';
import { CLUSTER, hostileCloud, NAMES } from './hostile.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Opens a report from disk, offline. `troubles` gathers console messages, errors, dialogs and requests. */
async function open(cloud: MemoryCloud, argv = ['audit']) {
  const file = join(scratchDir(), 'report.html');
  await text(cloud, [...argv, '--format', 'html', '--out', file]);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  const troubles: string[] = [];
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => void dialog.dismiss().then(() => troubles.push('a dialog')));
  page.on('request', (request) => request.url() === url || troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles, names: () => page.locator('#rows .name bdi').allTextContents() };
}

const blocked = () => put(tenant(), thing('server/debug', { links: uses('network/dead-net') }));

describe('the HTML report in Chromium', () => {
  it('shows totals and evidence, and searches', async () => {
    const { page, troubles, names } = await open(tenant());
    const totals = {
      Clusters: 2,
      Leaks: 5,
      Orphans: 0,
      Idle: 1,
      'Failed listings': 0,
    };
    for (const [label, value] of Object.entries(totals)) {
      expect(await page.locator(`#totals dt:text-is("${label}") + dd`).textContent(), label).toBe(`${value}`);
    }
    await page.getByRole('searchbox').fill('MACHINE-api missing');
    expect(await names()).toEqual(['worker-0']);
    expect(await page.locator('#rows .evidence').innerText()).toContain(
      'part of server worker; it is missing an ownership tag (the cluster tag)',
    );
    await page.getByRole('searchbox').fill('no such thing');
    expect([await names(), await page.getByRole('status').innerText()]).toEqual([[], 'No match']);
    await page.getByRole('searchbox').fill('');
    await page.getByRole('combobox').selectOption('idle');
    expect([await names(), troubles]).toEqual([['scratch'], []]);
  });

  it('sorts names as text and ages as numbers', async () => {
    const { page, troubles, names } = await open(change(tenant(), 'port/dead-api', { createdAt: hoursAgo(9) }));
    const unsorted = await names();
    await page.getByRole('button', { name: 'Name' }).click();
    expect(await names()).toEqual(unsorted.toSorted());
    await page.getByRole('button', { name: 'Age' }).dblclick();
    expect((await names()).slice(0, 5)).toEqual(['scratch', 'dead-net', 'worker', 'worker-0', 'dead-api']);
    expect([await page.locator('th[aria-sort=descending]').innerText(), troubles]).toEqual(['Age', []]);
  });

  it.each([[['audit']], [['destroy', '--cluster-id', DEAD, '--dry-run']]])(
    'draws what blocks, for %j',
    async (argv) => {
      const { page, troubles, names } = await open(blocked(), argv);
      const graph = page.getByRole('group', { name: `Dependencies of ${DEAD}` });
      const [blocker, held] = [graph.locator('.blocker'), graph.locator('.blocked[data-kind=network]')];
      expect(await blocker.textContent()).toMatch(/server debug.*blocker/);
      expect((await blocker.boundingBox()).x).toBeLessThan((await held.boundingBox()).x);
      const strokeOf = (node) => node.first().evaluate((element) => getComputedStyle(element).stroke);
      expect(await strokeOf(graph.locator('.edge.holds'))).toBe(await strokeOf(blocker.locator('rect')));
      expect(await strokeOf(graph.locator('[data-id=dead-pv] rect'))).not.toBe(await strokeOf(blocker.locator('rect')));
      await held.click();
      expect([await names(), troubles]).toEqual([['dead-net'], []]);
    },
  );

  it('works by keyboard alone', async () => {
    const { page, troubles, names } = await open(blocked());
    const tabTo = async (selector: string) => {
      for (let presses = 0; presses < 60; presses++) {
        await page.keyboard.press('Tab');
        if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
      }
      throw new Error(`Tab does not reach ${selector}`);
    };
    for (const selector of [`[data-cluster=${LIVE}] summary`, '.node[data-id=worker-0]']) {
      await tabTo(selector);
      await page.keyboard.press('Enter');
    }
    expect(await names()).toEqual(['worker-0']);
    for (const key of ['/', 'ControlOrMeta+a']) await page.keyboard.press(key);
    await page.keyboard.type('kind:volume');
    await tabTo('[data-field=name] button');
    for (const key of ['Enter', 'Space']) await page.keyboard.press(key);
    expect([await names(), troubles]).toEqual([['scratch', `${DEAD}-backup`, 'dead-pv'], []]);
  });

  it('shows hostile names as text', async () => {
    const { page, troubles, names } = await open(hostileCloud());
    await page.getByRole('searchbox').fill(`cluster:${CLUSTER}`);
    expect(await names()).toEqual(NAMES.with(6, '\\u001b[2J\\u009b31m\\u202eevil\\u000d\\u000anext'));
    expect([await page.locator('img').count(), await page.locator('script').count(), troubles]).toEqual([0, 2, []]);
  });

  it('runs no script but its own', async () => {
    const { page, troubles } = await open(tenant());
    await page.evaluate(() => {
      document.body.appendChild(document.createElement('script')).textContent = 'document.title = "ran"';
    });
    expect(await page.title()).not.toBe('ran');
    await expect.poll(() => troubles.join(), { timeout: 60_000 }).toContain('Content Security Policy');
  });

  it('pages through 10,000 resources, and collapses their graphs by kind', async () => {
    const resources = Array.from({ length: 10_000 }, (_, n) =>
      n < 20
        ? thing(`network/n${n}`, { of: `c${n}` })
        : thing(`port/p${n}`, { of: `c${n % 20}`, links: uses(`network/n${n % 20}`) }),
    );
    const { page, troubles, names } = await open(new MemoryCloud(resources));
    await page.getByRole('button', { name: 'Name' }).click();
    await page.getByRole('button', { name: 'Next' }).click();
    expect([await page.getByRole('status').innerText(), (await names())[0]]).toEqual(['101–200 of 10000', 'p100']);
    await page.getByRole('searchbox').fill('p9999');
    expect(await names()).toEqual(['p9999']);
    await page.getByRole('link', { name: 'c7', exact: true }).click();
    await page.locator('[data-cluster=c7] .node', { hasText: '499 ports' }).click();
    expect([await page.getByRole('status').innerText(), troubles]).toEqual(['1–100 of 499', []]);
  });
});
