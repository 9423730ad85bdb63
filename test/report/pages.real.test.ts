// Opens the audits and plans of the three simulated clouds in Chromium. With SCREENSHOTS=DIR, it leaves pictures there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Front } from '../../simulators/shared/server.ts';
import { buildAzure, buildOpenStack, buildVSphere, type MessyCloud } from '../audit/messy-clouds.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';
import { expectReadable, launchChromium } from './browser.ts';

const PRICES = ['--prices', join(import.meta.dirname, '../../prices.example.yaml')];

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Returns the command's page, and the same report as JSON. */
async function open({ entry, simulator, env, flags = [] }: MessyCloud, argv: string[], width = 1280) {
  const io = { env, providers: [inProcess(entry, new Front(simulator))] };
  const run = (format: string) => cli([...argv, '--provider', entry.name, ...flags, '--format', format], io);
  const file = join(scratchDir(), 'report.html');
  writeFileSync(file, (await run('html')).stdout);
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  onTestFinished(() => page.close().then(() => expect(errors).toEqual([])));
  await page.goto(pathToFileURL(file).href);
  await page.evaluate(() =>
    document.querySelectorAll('#graphs details').forEach((one) => one.setAttribute('open', '')),
  );
  return { page, report: (await run('json')).json() };
}

/** Selects each box of each graph, and compares the table with what the box says. */
async function expectBoxesToListTheirOwn(page) {
  const boxes = await page.evaluate(() =>
    [...document.querySelectorAll('.node')].map((box: SVGElement) => {
      box.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
      const readColumn = (name: string) =>
        [...document.querySelectorAll(`#rows td.${name}`)].map((cell) => cell.textContent);
      const { kind, id } = box.dataset;
      const count = id ? 1 : parseInt(box.querySelector('b').textContent);
      return { kind, id, count, kinds: readColumn('kind'), names: readColumn('name') };
    }),
  );
  expect(boxes.length).toBeGreaterThan(0);
  for (const { kind, id, count, kinds, names } of boxes) {
    expect(kinds).toEqual(Array(count).fill(kind));
    expect(names[0]).toContain(id);
  }
}

describe.each([
  ['openstack', buildOpenStack],
  ['azure', buildAzure],
  ['vsphere', buildVSphere],
])('on %s', (name, build) => {
  it.each([1280, 390])('an audit opens with its waste and what to do, and fits at %i px', async (width) => {
    const { page, report } = await open(await build(), ['audit', ...(name === 'vsphere' ? [] : PRICES)], width);
    await expectReadable(page, `audit-${name}`);
    const sections = await page.locator('section').evaluateAll((all) => all.map(({ id }) => id));
    expect(sections.slice(0, 2)).toEqual(['waste', 'to-do']);
    const { monthlyCost, resources } = report.waste;
    expect(await page.locator('.headline').innerText()).toContain(monthlyCost?.toFixed(2) ?? `${resources} resources`);
    const inBars = await page
      .locator('.bar')
      .evaluateAll((bars) => bars.flatMap(({ dataset }) => dataset.rows.split(' ')));
    expect([inBars.length, new Set(inBars).size]).toEqual([resources, resources]);
    expect(await page.locator('#to-do code').allTextContents()).toEqual(
      report.actions.flatMap(({ command }) => command ?? []),
    );
  });

  it("an audit has one row for each resource, and a graph's box lists exactly its own", async () => {
    const { page, report } = await open(await build(), ['audit']);
    const { clusters, leaks, orphans, unowned, untagged, groups } = report;
    const listed = [...clusters, ...groups].flatMap(({ resources }) => resources);
    const keys = new Set([...listed, ...leaks, ...orphans, ...unowned, ...untagged].map(({ key }) => key));
    expect(await page.getByRole('status').innerText()).toMatch(new RegExp(` of ${keys.size}$`));
    await expectBoxesToListTheirOwn(page);
  });
});

it('offers the prune of a leaked port, and not its repair', async () => {
  const { page } = await open(buildOpenStack(), ['audit']);
  await page.getByRole('searchbox').fill('kind:port b7x2k');
  expect(await page.locator('#rows .badge').allInnerTexts()).toEqual(['orphan', 'leak: untagged']);
  expect(await page.locator('#rows details').textContent()).toMatch(/Deletes 2 resources.*cloudreap prune/);
});

it('keeps its filters through Back and a reload', async () => {
  const { page } = await open(buildOpenStack(), ['audit']);
  const readView = async () => [
    await page.getByRole('searchbox').inputValue(),
    await page.getByRole('combobox').inputValue(),
    await page.locator('#rows .name bdi').allTextContents(),
  ];
  await page.getByRole('searchbox').pressSequentially('volume');
  await page.getByRole('combobox').selectOption('idle');
  await page.getByRole('button', { name: 'Name' }).dblclick();
  const filtered = ['volume', 'idle', ['scratch-disk', 'made-today', 'archive']];
  await page.reload();
  expect(await readView()).toEqual(filtered);

  await page.getByRole('link', { name: 'staging-m4n5q', exact: true }).click();
  await page.locator('.bar', { hasText: 'Idle floating IPs' }).click();
  await page.reload();
  expect(await readView()).toEqual(['', '', [expect.stringMatching(/^198\./)]]);
  await page.goBack();
  await expect.poll(readView).toEqual(filtered);
  await page.goto('about:blank');
  await page.goBack();
  await expect.poll(readView).toEqual(filtered);
});

describe('a plan', () => {
  const planDestroy = (cluster: string, width?: number) => open(buildAzure(), ['destroy', cluster, '--dry-run'], width);

  it.each([1280, 390])(
    'starts with its date, what is blocked and the data that would be lost, at %i px',
    async (width) => {
      const { page } = await planDestroy('review-88-t5n2w', width);
      await expectReadable(page, 'plan-blocked');
      expect(await page.locator('header .hint').innerText()).toContain(new Date().toISOString().slice(0, 10));
      const [blocked, data] = await page.locator('section').allInnerTexts();
      expect(blocked).toMatch(/^Blocked \(2\)[^]*CanNotDelete lock[^]*Remove the lock/);
      expect(data).toMatch(/^Data that would be lost[^]*review88t5n2wsa/);
    },
  );

  it.each([1280, 390])('tells deletes from detaches, and gives the size of its data, at %i px', async (width) => {
    const { page } = await open(buildOpenStack(), ['destroy', 'ci-4127-b4m9q', '--dry-run', ...PRICES], width);
    await expectReadable(page, 'plan-leftovers');
    expect(await page.locator('#data-loss tbody').innerText()).toMatch(/pvc-3d5a8e12[^]*200 GB/);
    expect(await page.locator('#detached tbody').innerText()).toMatch(/team-net[^]*primaryClusterNetwork/);
    const count = (state: string) => page.locator('#rows .badge', { hasText: state }).count();
    expect([await count('to delete'), await count('to detach')]).toEqual([6, 1]);
  });

  it.each([
    [['destroy', 'staging-m4n5q'], 'bad'],
    [['destroy', '--select', 'staging-*', '--state', 'running'], 'bad'],
    [['destroy', 'demo-q3-h6v8z'], 'warn'],
    [['destroy', 'ci-4127-b4m9q'], 'warn'],
    [['prune'], 'good'],
    [['prune', '--unowned', '--kind', 'floating-ip'], 'good'],
    [['destroy', '--tag', 'stack=build'], 'bad'],
  ])('for %j is %s, and each box lists exactly its own resources', async (argv, mood) => {
    const { page, report } = await open(buildOpenStack(), [...argv, '--dry-run']);
    await expectReadable(page, `plan-${argv.slice(0, 2).join('-')}`);
    expect([report.exitCode, await page.locator('.summary').getAttribute('class')]).toEqual([0, `summary ${mood}`]);
    await expectBoxesToListTheirOwn(page);
  });
});
