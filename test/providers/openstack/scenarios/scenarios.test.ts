import { beforeAll, describe, expect, it } from 'vitest';
import { onVirtualClock } from '../../../support/virtual-clock.ts';
import { simulatedBackend } from '../support/backend.ts';
import { play } from '../support/play.ts';
import type { Scenario } from '../support/scenario.ts';
import { scenarios } from './index.ts';

async function expectToPlay(scenario: Scenario) {
  const settings = { ...(scenario.driver && { trunkRule: scenario.driver }), ...scenario.settings };
  const wrongs = await onVirtualClock(async () => play(scenario, await simulatedBackend(settings)));
  expect(wrongs, wrongs.join('\n')).toEqual([]);
}

// Modules load in real time, so they must be in before the virtual clock can run out a short time limit.
beforeAll(async () => play({ name: 'an empty project', build: async () => {} }, await simulatedBackend()));

describe('destroy on the simulator', () => {
  for (const scenario of scenarios) it(scenario.name, () => expectToPlay(scenario));
});

const repeatable = scenarios.filter(
  ({ exit, runsOnce, killEvery, swept }) => exit !== 1 && !runsOnce && !killEvery && !swept,
);

describe.each(['ovs', 'ovn'] as const)('killed after each write, with %s trunks', { tags: ['long'] }, (trunkRule) => {
  for (const scenario of repeatable.filter(({ driver = trunkRule }) => driver === trunkRule)) {
    it(scenario.name, () => expectToPlay({ ...scenario, killEvery: 1, driver: trunkRule }));
  }
});
