// Whatever chooses clusters by itself takes only those that its guards allow, also when they change during the run.
// @module-tag long
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { CLOUDS } from './guards/clouds.ts';
import { buildFleet } from './guards/fleet.ts';
import { STORIES } from './guards/stories.ts';

/** For each cloud. A case holds several clusters and runs, so there is one for every ten of a single destroy. */
const CASES = Math.ceil(Number(process.env.PROPERTY_CASES ?? 240) / 10);
const LONG_RUN_CASES = 400;

describe.each(Object.entries(CLOUDS))('on %s', { timeout: 300_000 + CASES * 3000 }, (name, open) => {
  it.each(STORIES.map((story) => [story.title, story] as const))('%s', async (title, story) => {
    // Loaded ahead, since the virtual clock would take a slow import for a hang.
    await Promise.all([
      open(0).entry.load(),
      import('../../src/cli/context.ts'),
      import('../../src/cli/commands/destroy/run.ts'),
      import('../../src/cli/commands/protect/run.ts'),
      import('../../src/cli/commands/sweep/run.ts'),
    ]);
    const tally: Record<string, number> = {};
    const cases = fc.noBias(fc.record({ spec: story.fleets, extra: story.extras, seed: fc.nat() }));
    const property = fc.asyncProperty(cases, async ({ spec, extra, seed }) => {
      const play = async () => story.play(await buildFleet(open(spec.variant), spec), extra);
      for (const seen of new Set(await onVirtualClock(play, { seed }))) tally[seen] = (tally[seen] ?? 0) + 1;
    });
    const numRuns = Math.ceil(CASES * story.share);
    const seed = Number(process.env.PROPERTY_SEED ?? 1);
    await fc.assert(property, { seed, numRuns, includeErrorInReport: true, endOnFailure: true });
    if (process.env.PROPERTY_CASES) console.info(`${name}, ${title}: ${numRuns} cases passed, with`, tally);
    const { always, inLongRuns } = story.expected;
    const expected = CASES >= LONG_RUN_CASES ? [...always, ...inLongRuns] : always;
    expect(Object.keys(tally)).toEqual(expect.arrayContaining(expected));
  });
});
