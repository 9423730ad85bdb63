// The tags that 0.2.0's `extend` and `keep` wrote stay in a cloud after an upgrade. sweeps.test.ts has their effect on a sweep.
import { describe, expect, it } from 'vitest';
import { HOUR_MS, PROVIDERS, STOPPED } from './scenes.ts';
import { expectExit, restoreTags, runLater } from './support.ts';
import type { World } from './world.ts';

const selectStopped = (world: World) =>
  world.run(['destroy', '--select', 'ci-*', '--state', 'stopped', '--dry-run', ...world.flags]);

describe.each(PROVIDERS)('on %s', (provider) => {
  it.each([
    [47, 'nothing-found'],
    [49, 'planned'],
  ])('%i hours after an extension of 2 days, the outcome of --select is %s', (hours, outcome) =>
    runLater({ provider, laterMs: hours * HOUR_MS }, async (world) => {
      restoreTags(world, 'extend');
      expect((await selectStopped(world)).report.outcome).toBe(outcome);
    }),
  );

  it('a keep protects the whole cluster from a destroy that names it, until unkeep', () =>
    runLater({ provider }, async (world) => {
      restoreTags(world, 'keep');
      expectExit(await world.run(['destroy', '--cluster-id', STOPPED, '--yes', ...world.flags]), 0);
      expect(world.listWrites()).toEqual([]);
      // The virtual clock would jump to a shorter time limit while a module is being loaded.
      expectExit(await world.run(['unkeep', STOPPED, '--timeout', '30m', ...world.flags]), 0);
      expect((await selectStopped(world)).report.outcome).toBe('planned');
    }));
});
