// Files that release 0.1.0 wrote: a plan, the state after a pass that marked, and after one that was killed in its teardown.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { Front } from '../../simulators/shared/server.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess, runCommand } from '../support/in-process.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { loadSweepModules } from './0.2.0/support.ts';
import { CLOUDS, DEAD, sweepConfig } from './clouds.ts';

beforeAll(loadSweepModules);

describe.each(Object.keys(CLOUDS))('on %s', { timeout: 60_000 }, (provider) => {
  const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/0.1.0/${provider}/${name}`, import.meta.url));

  async function runLater(...argv: string[]) {
    return onVirtualClock(async () => {
      const { entry, simulator, env, flags, keys, others } = await CLOUDS[provider]();
      await pause(15 * 60_000);
      const providers = [inProcess(entry, new Front(simulator))];
      const { code, stdout, stderr } = await runCommand([...argv, ...flags, '--format', 'json'], { env, providers });
      expect(code, stderr).toBe(0);
      expect(keys()).toEqual(others);
      return JSON.parse(stdout);
    });
  }

  it('its plan is applied', async () => {
    expect((await runLater('apply', fixture('plan.json'), '--yes')).outcome).toBe('destroyed');
  });

  it.each(['marked', 'started'])('a sweep that it left as %s is finished in one pass', async (phase) => {
    const dir = scratchDir();
    const config = join(dir, 'config.json');
    const journal = join(dir, 'journal.jsonl');
    cpSync(fixture(phase), dir, { recursive: true });
    writeFileSync(config, JSON.stringify(sweepConfig(provider, dir)));
    const earlier = readFileSync(journal, 'utf8');
    const { clusters } = await runLater('sweep', '--config', config);
    expect(clusters.find(({ id }) => id === DEAD).state).toBe('destroyed');
    const now = readFileSync(journal, 'utf8');
    expect([now.slice(0, earlier.length), now.slice(earlier.length)]).toEqual([
      earlier,
      expect.stringContaining('teardown-ended'),
    ]);
  });
});
