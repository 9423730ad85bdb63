import { describe, it, vi } from 'vitest';
import { onLab } from '../support/lab.ts';
import { play } from '../support/play.ts';
import { runsOnLab } from '../support/scenario.ts';
import { scenarios } from './index.ts';

vi.setConfig({ maxConcurrency: 4, testTimeout: 1_800_000 });

describe.concurrent('destroy on the lab', () => {
  for (const scenario of scenarios.filter(runsOnLab)) {
    it(scenario.name, async ({ expect }) => {
      const wrongs = await onLab((backend) => play(scenario, backend), scenario.driver);
      expect(wrongs, wrongs.join('\n')).toEqual([]);
    });
  }
});
