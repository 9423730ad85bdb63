// The promises that every provider must keep, checked on generated clouds under generated faults.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { CHANGE_TYPES, changes } from './changes.ts';
import { FAULT_TYPES, faults } from './faults.ts';
import { kills, killSelection, twoAtOnce, withChanges, withFaults, withoutFaults } from './scenarios.ts';
import { betweenPasses, interludes } from './sweeps.ts';
import { Trial } from './trial.ts';
import type { Subject } from './world.ts';

export type { Subject, World } from './world.ts';

const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const CASES = process.env.PROPERTY_CASES ? Number(process.env.PROPERTY_CASES) : undefined;
/** Shrinking a large world can take long, and a half-shrunk one replays just as well. */
const SHRINK_MS = Number(process.env.PROPERTY_SHRINK_MS ?? 20_000);

const schedules = fc.array(faults, { minLength: 1, maxLength: 4 });

/** Declares the tests for one provider. `PROPERTY_CASES` and `PROPERTY_SEED` change how many cases run, and which. */
export function checkPromises<Spec>(subject: Subject<Spec>) {
  const cases = CASES ?? subject.quickCases ?? 200;
  const timeout = 300_000 + cases * 1000;

  /** Resolves to how often each exit code and each fault came up. */
  async function check<Extra>(
    share: number,
    extras: fc.Arbitrary<Extra>,
    play: (trial: Trial, extra: Extra) => Promise<void>,
  ) {
    // Loaded ahead, since the virtual clock would take a slow import for a hang.
    await subject.entry.load();
    await Promise.all([
      import('../../../src/cli/context.ts'),
      import('../../../src/cli/commands/destroy/run.ts'),
      import('../../../src/cli/commands/sweep/run.ts'),
    ]);
    const tally: Record<string, number> = {};
    let giveUpAt = Number.POSITIVE_INFINITY;
    const property = fc.asyncProperty(subject.specs, extras, fc.noShrink(fc.nat()), async (spec, extra, seed) => {
      if (Date.now() > giveUpAt) return;
      const work = async () => {
        const trial = new Trial(subject.entry, subject.build(spec));
        await play(trial, extra);
        await trial.settle();
        return trial.runs;
      };
      const runs = await onVirtualClock(work, { seed }).catch((error: unknown) => {
        giveUpAt = Math.min(giveUpAt, Date.now() + SHRINK_MS);
        throw error;
      });
      for (const { code, state, struck, changes: made } of runs) {
        for (const name of new Set([state ?? `exit ${code}`, ...struck.values(), ...made.map(({ type }) => type)]))
          tally[name] = (tally[name] ?? 0) + 1;
      }
    });
    const numRuns = Math.ceil(cases * share);
    await fc.assert(property, { seed: SEED, numRuns, includeErrorInReport: true });
    if (CASES) console.info(`${subject.entry.name}: ${numRuns} cases passed; runs with`, tally);
    return tally;
  }

  describe(`a destroy on ${subject.entry.name}`, { timeout }, () => {
    it('removes exactly what is the cluster’s, in order, as its dry run said', async () => {
      expect(await check(0.2, fc.constant(undefined), withoutFaults)).toHaveProperty(['exit 0']);
    });

    it('harms nothing and claims no false success under faults, and a rerun converges', async () => {
      const dry = fc.noBias(fc.nat(9)).map((tenth) => tenth === 9);
      const attempt = fc.record({ schedule: schedules, dry, settles: fc.boolean() });
      const tally = await check(0.45, fc.array(attempt, { minLength: 1, maxLength: 2 }), withFaults);
      // A schedule that never strikes would prove nothing.
      const wanted = cases >= 200 ? FAULT_TYPES.filter((type) => type !== 'stale listing') : [];
      expect(Object.keys(tally)).toEqual(expect.arrayContaining([...wanted, 'exit 1']));
    });

    it('spares what gains a mark, a lock or a foreign user, or is made again, while it runs', async () => {
      const tally = await check(0.15, fc.array(changes, { minLength: 1, maxLength: 4 }), withChanges);
      expect(CHANGE_TYPES.filter((type) => tally[type]).length).toBeGreaterThan(1);
    });

    it('by a pattern, is finished by the same command after a kill', async () => {
      expect(await check(0.05, kills, killSelection)).toHaveProperty(['kill']);
    });

    it('ends well twice when two run at once', async () => {
      expect(await check(0.05, fc.noBias(fc.nat(8000)), twoAtOnce)).toHaveProperty(['exit 0']);
    });

    it('as a sweep, spares what changes between passes, and a new cluster under the same id', async () => {
      const tally = await check(0.1, interludes, betweenPasses);
      expect(Object.keys(tally)).toEqual(expect.arrayContaining(['marked', 'waiting']));
      expect(CHANGE_TYPES.some((type) => tally[type])).toBe(true);
    });
  });
}
