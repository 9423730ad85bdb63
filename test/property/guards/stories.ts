// The stories that a fleet is put through. Trial checks in every run that what must stay is unchanged.
import fc from 'fast-check';
import { faults } from '../harness/faults.ts';
import { dryRun, killAndRepeat, kills, requireFinished } from '../harness/scenarios.ts';
import { announce, waitOutGrace, withSweepConfig } from '../harness/sweeps.ts';
import { type Run, type RunOptions, Trial } from '../harness/trial.ts';
import type { State } from '../tenant/places.ts';
import {
  type Fleet,
  type FleetSpec,
  generateFleets,
  judgeChoice,
  listSweepExitCodes,
  PATTERN,
  removeHints,
  toWorld,
} from './fleet.ts';
import { MEANS, Owner, protections } from './owner.ts';

const DEFAULT_STATES: State[] = ['remains'];
const ALL_STATES: State[] = ['running', 'stopped', 'remains'];
const INSTALLED_TYPES = ['hibernating', 'running', 'leftovers'] as const;

export interface Story<Extra = any> {
  title: string;
  /** Of all cases. */
  share: number;
  fleets: fc.Arbitrary<FleetSpec>;
  extras: fc.Arbitrary<Extra>;
  /** Gives the names of what came up, so that the test can tell that it proved something. */
  play(fleet: Fleet, extra: Extra): Promise<string[]>;
  /** What has to come up in a run of any size, and what also has to in a long one. */
  expected: { always: string[]; inLongRuns: string[] };
}

const defineStory = <Extra>(story: Story<Extra>): Story => story;

/** A trial whose destroy chooses these states, or the default ones. */
function startSelection(fleet: Fleet, states?: State[]) {
  const world = toWorld(fleet, (cluster) => judgeChoice(cluster, fleet, states ?? DEFAULT_STATES));
  const picks = ['--select', PATTERN, ...(states ? ['--state', states.join()] : [])];
  return new Trial(fleet.cloud.entry, { ...world, picks });
}

function listFates({ clusters }: Fleet, { after }: Run) {
  return clusters.map(
    ({ member, keys }) => `${member.type} ${[...keys].some((key) => after.has(key)) ? 'stays' : 'goes'}`,
  );
}

const liveFleets = generateFleets(
  ['unknown producer', 'unknown producer', 'hibernating', "only its controllers' leftovers"],
  2,
);
const faultsOrNone = fc.oneof(fc.constant([]), fc.array(faults, { minLength: 1, maxLength: 3 }));
const SPARING = {
  always: ['unknown producer stays', 'hibernating stays'],
  inLongRuns: ['leftovers goes', "only its controllers' leftovers goes", "only its controllers' leftovers stays"],
};

const defaultSelection = defineStory({
  title: 'a default --select takes only what is proved dead',
  share: 0.2,
  fleets: liveFleets,
  extras: faultsOrNone,
  expected: SPARING,
  async play(fleet, schedule) {
    const trial = startSelection(fleet);
    await dryRun(trial);
    const run = await trial.destroy('selection', { schedule });
    if (!schedule.length) requireFinished(trial, run, 'a selection removes what is proved dead');
    await trial.settle();
    return listFates(fleet, run);
  },
});

const sweepWithoutTtl = defineStory({
  title: 'a sweep without ttl takes only what is proved dead',
  share: 0.15,
  fleets: liveFleets,
  extras: faultsOrNone,
  expected: SPARING,
  async play(fleet, schedule) {
    const trial = startSelection(fleet);
    await withSweepConfig(trial, { select: [PATTERN] }, async (config) => {
      if (schedule.length) await dryRun(trial);
      trial.world.exitCodes = listSweepExitCodes(fleet);
      await announce(trial, config);
      await waitOutGrace();
      const run = await trial.destroy('pass after the grace period', { config, schedule });
      if (!schedule.length) requireFinished(trial, run, 'a sweep removes what is proved dead');
    });
    await trial.settle();
    return listFates(fleet, trial.runs.at(-1));
  },
});

const killedSelection = defineStory({
  title: 'a killed --select is finished by the same command',
  share: 0.2,
  fleets: generateFleets(INSTALLED_TYPES, 1).map(removeHints),
  extras: fc.record({ schedule: kills, takesAllStates: fc.boolean() }),
  expected: { always: ['killed'], inLongRuns: ['hibernating goes', 'running goes', 'leftovers goes'] },
  async play(fleet, { schedule, takesAllStates }) {
    // With only its first state allowed, a cluster stops fitting the command as soon as its machines are gone.
    const ownStates = { hibernating: ['stopped'], running: ['running'] }[fleet.clusters[0].member.type];
    const trial = startSelection(fleet, takesAllStates ? ALL_STATES : ownStates);
    await dryRun(trial);
    const rerun = await killAndRepeat(trial, schedule);
    requireFinished(trial, rerun, 'a killed --select is finished by the same command');
    return [...listFates(fleet, rerun), ...(trial.runs.some(({ struck }) => struck.size) ? ['killed'] : [])];
  },
});

const lateProtection = defineStory({
  title: 'protection that appears during a run is obeyed',
  share: 0.45,
  fleets: generateFleets(INSTALLED_TYPES, 1).map(removeHints),
  extras: fc.record({ protection: protections, way: fc.constantFrom('--select', '--select', 'sweep', 'named') }),
  expected: {
    always: ['saved its data'],
    inLongRuns: ['saved all of it', 'came too late', 'only warned', ...Object.keys(MEANS)],
  },
  async play(fleet, { protection, way }) {
    const [cluster] = fleet.clusters;
    const { ifNamed } = MEANS[protection.means];
    const isNamed = way === 'named' && ifNamed !== undefined;
    const isBinding = !isNamed || ifNamed === 'obeys';
    const world = toWorld(fleet, (one) => {
      if (one === cluster) return isBinding ? 'open' : 'goes';
      return isNamed ? 'stays' : judgeChoice(one, fleet, ALL_STATES);
    });
    const trial = new Trial(fleet.cloud.entry, world);
    const owner = new Owner(fleet.cloud, cluster, protection);
    const listLeft = ({ after }: Run) => [...cluster.keys].filter((key) => after.has(key));
    const listRemoved = ({ removals }: Run) => removals.filter(({ key }) => cluster.keys.has(key));
    let outcome = 'came too late';

    async function runBesideOwner(options: RunOptions) {
      const run = await trial.destroy(`${way} with ${protection.means}`, { ...options, bystander: owner });
      await owner.finish();
      if (!isBinding) {
        outcome = 'only warned';
        return requireFinished(trial, run, 'an extension does not stop a destroy that names the cluster');
      }
      trial.require('protection is obeyed from the next check on', owner.listDisobeyed(run));
      trial.require('protection holds back no other cluster', trial.leftBy(run));
      const left = listLeft(run);
      const removed = listRemoved(run);
      if (!owner.granted && !MEANS[protection.means].command) trial.require('an unprotected cluster goes', left);
      // A keep tag is the user's wish for a named destroy, and so is one that a choice saw before it began.
      // One that arrives after the last check, and keeps only vSphere's tag and category, has called nothing off.
      const wasCalledOff = removed.length > 0 && !isNamed && left.some((key) => !key.includes(':InventoryService'));
      const exitCodes = !left.length ? [0] : wasCalledOff ? [3] : [0, 3];
      if (way === 'sweep' && listSweepExitCodes(fleet).includes(3)) exitCodes.push(3);
      if (!exitCodes.includes(run.code)) trial.require(`the run exits ${exitCodes.join(' or ')}`, [run.title]);
      if (!left.length || !owner.granted) return;
      if (!removed.some(({ type }) => type === 'data')) outcome = removed.length ? 'saved its data' : 'saved all of it';

      await trial.settle();
      if (owner.holder && !world.snapshot().has(owner.holder)) return;
      const again = listRemoved(await trial.destroy('the same command again', options));
      trial.require(
        'protection also stops the rest of a begun teardown',
        again.map(({ key }) => key),
      );
    }

    if (way === 'sweep') {
      await withSweepConfig(trial, { select: [PATTERN], ttl: '8h' }, async (config) => {
        await announce(trial, config);
        await waitOutGrace();
        await runBesideOwner({ config });
      });
    } else await runBesideOwner(isNamed ? {} : { picks: ['--select', PATTERN, '--state', ALL_STATES.join()] });
    return owner.granted ? [outcome, protection.means] : [];
  },
});

export const STORIES = [defaultSelection, sweepWithoutTtl, killedSelection, lateProtection];
