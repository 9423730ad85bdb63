// A purge deletes nothing that is young, kept or foreign, and exit 0 means that the rest is gone, whatever goes wrong.
// @module-tag long
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { faults } from './harness/faults.ts';
import { dryRun, killAndRepeat, kills, withFaults, withoutFaults } from './harness/scenarios.ts';
import { Trial } from './harness/trial.ts';
import { type Site, SITES } from './purge/sites.ts';
import type { State } from './tenant/places.ts';

const CASES = Math.ceil(Number(process.env.PROPERTY_CASES ?? 500) / 20);
const HOUR = 3_600_000;
const IDS = ['ci-a-x7k2p', 'ci-b-m4n5q'];
const STATES: State[] = ['running', 'stopped', 'remains'];
const KEEPING_TAGS = [
  { 'cloudreap-keep': 'yes' },
  { 'shiftstack-prune': 'keep' },
  { 'cloudreap-expires': '2099-01-01' },
];
const OTHER_TAGS = [{}, {}, {}, { team: 'shop' }, { 'cloudreap-keep': 'false' }, { 'shiftstack-prune': 'no' }];

/** A case takes up to three hours on the virtual clock, and nothing may become old enough in that time. */
const standing = { hours: fc.constantFrom(0.25, 60, 60, 60), isForeign: fc.constantFrom(true, false, false, false) };
const specs = fc.record({
  olderThan: fc.constantFrom(0, 24, 24),
  data: fc.constantFrom(true, true, false),
  states: fc.option(fc.shuffledSubarray(STATES, { minLength: 1 }), { nil: undefined, freq: 2 }),
  things: fc.array(
    fc.record({ shape: fc.nat(629), tags: fc.constantFrom<object>(...KEEPING_TAGS, ...OTHER_TAGS), ...standing }),
    { minLength: 3, maxLength: 8 },
  ),
  clusters: fc.array(fc.record({ state: fc.constantFrom(...STATES), ...standing }), { maxLength: 2 }),
});

async function build(site: Site, { olderThan, data, states, things, clusters }) {
  const goes = new Set<string>();
  const plans: Set<string>[] = [];
  async function add(make: () => unknown, isDue: boolean) {
    const before = site.snapshot();
    await make();
    const added = [...site.snapshot().keys()].filter((key) => !before.has(key));
    for (const key of isDue ? added : []) goes.add(key);
    if (isDue) plans.push(new Set(added));
  }
  for (const { tags } of things) site.declare?.(tags);
  for (const [index, { shape: number, tags, hours, isForeign }] of things.entries()) {
    const shape = site.shapes[number % site.shapes.length];
    const isKept = !shape.isUntagged && KEEPING_TAGS.includes(tags);
    const isOld = olderThan === 0 || (hours > olderThan && !shape.isUndated);
    await add(
      () => shape.add({ name: `thing${index}`, isForeign, ageMs: hours * HOUR, tags }),
      isOld && !isKept && !isForeign && !shape.isShared && (data || !shape.holdsData),
    );
  }
  for (const [index, { state, hours, isForeign }] of clusters.entries()) {
    await add(
      () => site.addCluster(IDS[index], state, { isForeign, ageMs: hours * HOUR }),
      data && !isForeign && hours > olderThan && (states ?? ['remains']).includes(state),
    );
  }
  const picks = [
    ...site.names,
    '--older-than',
    olderThan ? `${olderThan}h` : '0',
    ...(data ? ['--data'] : []),
    ...(states ? ['--state', states.join()] : []),
  ];
  return { command: 'purge', picks, goes, plans, exitCode: 0, checkOrder: () => undefined };
}

const stories = fc.oneof(
  fc.constant({}),
  fc.record({ kills }),
  fc.record({
    attempts: fc.array(
      fc.record({
        schedule: fc.array(faults, { minLength: 1, maxLength: 4 }),
        dry: fc.constant(false),
        settles: fc.boolean(),
      }),
      { minLength: 1, maxLength: 2 },
    ),
  }),
);

async function play(trial: Trial, story) {
  if (story.attempts) return withFaults(trial, story.attempts);
  if (!story.kills) return withoutFaults(trial);
  await dryRun(trial);
  const rerun = await killAndRepeat(trial, story.kills);
  trial.require('the same command finishes a killed purge', rerun.code ? [rerun.title] : trial.leftBy(rerun));
}

describe.each(Object.entries(SITES))('on %s', { timeout: 300_000 + CASES * 2000 }, (_name, open) => {
  it('a purge deletes what is due and nothing else', async () => {
    // Loaded ahead, since the virtual clock would take a slow import for a hang.
    await Promise.all([
      open(false).entry.load(),
      import('../../src/cli/context.ts'),
      import('../../src/cli/commands/purge/run.ts'),
    ]);
    let withWork = 0;
    const property = fc.asyncProperty(
      fc.noBias(specs),
      fc.noBias(stories),
      fc.boolean(),
      fc.noShrink(fc.nat()),
      (spec, story, isAdmin, seed) =>
        onVirtualClock(
          async () => {
            const site = open(isAdmin);
            const world = { ...site, ...(await build(site, spec)) } as any;
            const trial = new Trial(site.entry, world);
            await play(trial, story);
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
    expect(withWork).toBeGreaterThanOrEqual(CASES / 2);
  });
});
