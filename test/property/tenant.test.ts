// A destroy by tags or by a selection removes all that they pick and nothing else, whatever goes wrong.
// @module-tag long
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { faults } from './harness/faults.ts';
import { dryRun, withoutFaults } from './harness/scenarios.ts';
import { Trial } from './harness/trial.ts';
import type { World } from './harness/world.ts';
import { type Place, PLACES, type State } from './tenant/places.ts';

const CASES = Math.ceil(Number(process.env.PROPERTY_CASES ?? 500) / 20);
const HOUR = 3_600_000;

const maybe = <Value>(...values: Value[]) => fc.constantFrom(...values, undefined);
const some = <Value>(values: Value[], maxLength: number, minLength = 0) =>
  fc.shuffledSubarray(values, { minLength, maxLength });

type Truth = Pick<World, 'picks' | 'goes' | 'plans' | 'exitCode'>;

/** Adds each item, and gives the keys of what came with each of those that are to go. */
async function fill<Item>(
  place: Place,
  items: Item[],
  add: (item: Item, n: number) => unknown,
  goes: (item: Item) => boolean,
) {
  const keys: Set<string>[] = [];
  for (const [n, item] of items.entries()) {
    const before = place.snapshot();
    await add(item, n);
    if (goes(item)) keys.push(new Set([...place.snapshot().keys()].filter((key) => !before.has(key))));
  }
  await place.nextDoor?.(() => items.map(add));
  return keys;
}

const tagged = {
  specs: fc.record({
    wanted: some(['stack=review-4', 'team=shop', 'team'], 2, 1),
    things: fc.array(
      fc.record({
        shape: fc.nat(89),
        tags: fc.record({
          stack: maybe('review-4', 'review-4', 'review-4', 'review-41', 'review', 'Review-4', 'pre-review-4'),
          team: maybe('shop', 'shop', 'shops', 'review-4'),
          stacks: maybe('review-4'),
        }),
        guard: maybe('cluster', 'keep', undefined, undefined, undefined),
      }),
      { minLength: 3, maxLength: 8 },
    ),
  }),
  async build(place: Place, { wanted, things }): Promise<Truth> {
    const marksOf = ({ tags, guard }): [Record<string, string>, string | undefined] => [
      JSON.parse(JSON.stringify({ ...tags, 'cloudreap-keep': guard === 'keep' ? 'yes' : undefined })),
      guard === 'cluster' ? 'prod-9fz4w' : undefined,
    ];
    const fits = ({ tags }) =>
      wanted.map((tag) => tag.split('=')).every(([key, value]) => (value ? tags[key] === value : tags[key]));
    for (const thing of things) place.declare?.(...marksOf(thing));
    const picked = await fill<any>(
      place,
      things,
      (thing, n) => place.addThing(thing.shape, `thing-${n}`, ...marksOf(thing)),
      (thing) => fits(thing) && !thing.guard,
    );
    return {
      picks: wanted.flatMap((tag) => ['--tag', tag]),
      goes: new Set(picked.flatMap((keys) => [...keys])),
      exitCode: things.some((thing) => fits(thing) && thing.guard === 'cluster') ? 3 : 0,
    };
  },
};

const IDS = ['ci-a-x7k2p', 'ci-a-x7k2p-b-m4n5q', 'ci-ab-9fz4w', 'ci-b-b2c4d', 'xci-a-h6j8k', 'cia-q5r7s'];
/** Each pattern with the ids that it fits. */
const PATTERNS = {
  'ci-*': IDS.slice(0, 4),
  'ci-a-*': IDS.slice(0, 2),
  'ci-?-?????': [IDS[0], IDS[3]],
  '*ci-a*': [...IDS.slice(0, 3), IDS[4]],
  'ci.a*': [],
  [IDS[0]]: [IDS[0]],
};
const STATES: State[] = ['running', 'stopped', 'remains'];

const selected = {
  specs: fc.record({
    patterns: some(Object.keys(PATTERNS), 2, 1),
    named: some(IDS, 1),
    states: fc.option(some(STATES, 2, 1), { nil: undefined, freq: 2 }),
    olderThan: maybe(8, undefined),
    ids: some(IDS, 5, 3),
    standings: fc.array(fc.record({ state: fc.constantFrom(...STATES), hours: fc.constantFrom(2, 30, 30, 0.25) }), {
      minLength: 5,
      maxLength: 5,
    }),
  }),
  async build(place: Place, { patterns, named, states, olderThan, ids, standings }): Promise<Truth> {
    const isPicked = ({ id, state, hours }) =>
      patterns.some((pattern) => PATTERNS[pattern].includes(id)) &&
      (states ?? ['remains']).includes(state) &&
      hours > (olderThan ?? 1);
    const plans = await fill<any>(
      place,
      ids.map((id, n) => ({ id, ...standings[n] })),
      ({ id, state, hours }) => place.addCluster(id, state, hours * HOUR),
      (cluster) => named.includes(cluster.id) || isPicked(cluster),
    );
    return {
      picks: [
        ...patterns.flatMap((pattern) => ['--select', pattern]),
        ...named.flatMap((id) => ['--cluster-id', id]),
        ...(states ? ['--state', states.join()] : []),
        ...(olderThan ? ['--older-than', `${olderThan}h`] : []),
      ],
      goes: new Set(plans.flatMap((keys) => [...keys])),
      plans,
      exitCode: 0,
    };
  },
};

const circumstances = fc.record({
  isAdmin: fc.boolean(),
  schedule: fc.option(fc.array(faults, { minLength: 1, maxLength: 4 }), { nil: undefined, freq: 2 }),
  seed: fc.noShrink(fc.nat()),
});

describe.each(Object.entries(PLACES))('on %s', { timeout: 300_000 + CASES * 2000 }, (_name, open) => {
  it.each(Object.entries({ tags: tagged, 'a selection': selected }))(
    'a destroy by %s removes what is picked and nothing else',
    async (_title, { specs, build }) => {
      // Loaded ahead, since the virtual clock would take a slow import for a hang.
      await Promise.all([
        open(false).entry.load(),
        import('../../src/cli/context.ts'),
        import('../../src/cli/commands/destroy/run.ts'),
      ]);
      let withWork = 0;
      const property = fc.asyncProperty(fc.noBias<any>(specs), circumstances, (spec, { isAdmin, schedule, seed }) =>
        onVirtualClock(
          async () => {
            const place = open(isAdmin);
            const world = { ...place, ...(await build(place, spec)), checkOrder: () => undefined } as any;
            const trial = new Trial(place.entry, world);
            if (schedule) await dryRun(trial).then(() => trial.destroy('run with faults', { schedule }));
            else await withoutFaults(trial);
            await trial.settle();
            withWork += Number(world.goes.size > 0);
          },
          { seed },
        ),
      );
      await fc.assert(property, {
        seed: Number(process.env.PROPERTY_SEED ?? 1),
        numRuns: CASES,
        includeErrorInReport: true,
        endOnFailure: true,
      });
      expect(withWork).toBeGreaterThanOrEqual(CASES / 3);
    },
  );
});
