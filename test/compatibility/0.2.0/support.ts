import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { scratchDir } from '../../support/cli.ts';
import { writeSweepConfig } from './cases.ts';
import { PROVIDERS, STOPPED } from './scenes.ts';
import { inWorld, RECORDED_DIR, type World, type WorldOptions } from './world.ts';

export const FIXTURES = fileURLToPath(new URL('../../fixtures/0.2.0', import.meta.url));

/** Gives a fixture as if it had been written in the world's own folder. */
export function readFixture({ provider, dir }: World, name: string) {
  return JSON.parse(readFileSync(join(FIXTURES, provider, name), 'utf8').replaceAll(RECORDED_DIR, dir));
}

export function copyFixture({ provider, dir }: World, name: string, to: string) {
  cpSync(join(FIXTURES, provider, name), join(dir, to), { recursive: true });
}

/** Puts the tags that 0.2.0's `extend` or `keep` wrote on the stopped cluster. */
export function restoreTags(world: World, command: 'extend' | 'keep') {
  for (const [key, tags] of Object.entries(readFixture(world, `tags/${command}.json`))) world.writeTags(key, tags);
}

/** By default the work starts 15 minutes after the fixtures were written, when a sweep's grace period is over. */
export function runLater(options: Omit<WorldOptions, 'dir'>, work: (world: World) => Promise<void>) {
  return inWorld({ laterMs: 15 * 60_000, ...options, dir: scratchDir() }, work);
}

/** The virtual clock cannot see an import, and would run ahead of one to a sweep's time limit. */
export async function loadSweepModules() {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-'));
  for (const provider of PROVIDERS) {
    await inWorld({ provider, dir, usesSockets: true }, async (world) => {
      writeSweepConfig(world);
      await world.run(['sweep', '--config', 'config.json', '--metrics-file', 'metrics.prom']);
      await world.run(['extend', STOPPED, '--for', '1h', ...world.flags]);
    });
  }
  rmSync(dir, { recursive: true });
}

export function expectExit({ code, output }: { code: number; output: string }, expected: number) {
  expect(code, output).toBe(expected);
}
