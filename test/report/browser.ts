import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';

const OFFLINE = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((part) => `--disable-${part}`);

export function launchChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = ['chromium', 'chromium-browser'].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('Chromium is missing: apt-get install chromium, or name it in CHROMIUM');
  return chromium.launch({ executablePath, args: [...OFFLINE, '--no-first-run'] });
}

/**
 * Checks that nothing has to be scrolled sideways, except a graph on a phone, and that no row is mostly blank. With
 * SCREENSHOTS=DIR, it leaves a picture there.
 */
export async function expectReadable(page, name: string) {
  const { width } = page.viewportSize();
  if (process.env.SCREENSHOTS) {
    const path = join(process.env.SCREENSHOTS, `${name}-${width}.png`);
    await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width, height: 3000 } });
  }
  const faults = await page.evaluate(() => {
    const scrollers = innerWidth > 1000 ? '.scroll' : '.scroll:not(:has(svg))';
    const wide = [document.documentElement, ...document.querySelectorAll(`section, ${scrollers}`)]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => `${box.closest('[id]')?.id} is too wide`);
    const tall = [...document.querySelectorAll('tbody tr')].filter(
      (row: HTMLElement) => row.offsetHeight > 80 + 0.7 * row.innerText.length,
    );
    return [...wide, ...tall.map((row) => `${row.textContent} is too tall`)];
  });
  expect(faults).toEqual([]);
}
