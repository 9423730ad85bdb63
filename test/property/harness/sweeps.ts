// The story of a sweep, with what other people do between its passes.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { pause } from '../../support/virtual-clock.ts';
import { changes, Meddler } from './changes.ts';
import { faults } from './faults.ts';
import { dryRun, needsNamedDestroy } from './scenarios.ts';
import { lineOf, type Trial } from './trial.ts';

const GRACE_MINUTES = 10;
/** The installer never uses an id again, so a late machine under one of its ids is the dying cluster's own work. */
const INFRA_ID = /-[b-df-hj-np-tv-xz24-9]{5}$/;

export const interludes = fc.record({
  /** After the notice. */
  schedule: fc.array(changes, { maxLength: 3 }),
  /** In the teardown, so that some are left unfinished. */
  mishaps: fc.array(faults, { maxLength: 2 }),
});

type Interlude = typeof interludes extends fc.Arbitrary<infer Value> ? Value : never;

export async function betweenPasses(trial: Trial, interlude: Interlude) {
  if (needsNamedDestroy(trial.world)) return;
  const rules = { select: [trial.world.cluster], ttl: '1m', minAge: '1m' };
  await withSweepConfig(trial, rules, (config) => play(trial, config, interlude));
}

/** Gives `work` the path of a config with these rules, and a state of its own. */
export async function withSweepConfig(trial: Trial, rules: object, work: (config: string) => Promise<void>) {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-sweep-'));
  const config = join(dir, 'config.json');
  const targets = [{ name: 'lab', provider: trial.entry.name, sweep: { ...rules, grace: `${GRACE_MINUTES}m` } }];
  writeFileSync(config, JSON.stringify({ targets, state: { dir } }));
  await work(config).finally(() => rmSync(dir, { recursive: true }));
}

/** Runs the passes that announce what is due. They leave the grace period running. */
export async function announce(trial: Trial, config: string) {
  // A cluster with no date that can be trusted is only sighted by the first pass.
  for (const title of ['first pass', 'second pass']) {
    const { writes } = await trial.destroy(title, { config });
    trial.require('nothing goes before the grace period has ended', writes.map(lineOf));
    await pause(2 * 60_000);
  }
}

export const waitOutGrace = () => pause(GRACE_MINUTES * 60_000);

async function play(trial: Trial, config: string, { schedule, mishaps }: Interlude) {
  const { world } = trial;
  const planned = (await dryRun(trial)).report?.resources.filter(({ state }) => state === 'planned') ?? [];
  await announce(trial, config);

  const atOnce = schedule.map((change) => ({ ...change, at: 0 }));
  const meddler = new Meddler(world.changer, planned, atOnce);
  if (planned.length) meddler.act();
  await waitOutGrace();
  const teardown = await trial.destroy('pass after the grace period', { config, meddler, schedule: mishaps });
  await trial.settle();
  const left = world.snapshot();
  const lost = meddler.made.flatMap(({ stays }) => stays).filter((key) => !left.has(key));
  trial.require('what changes between passes is spared', lost);
  if (teardown.state === 'destroyed' && !meddler.made.length)
    trial.require('destroyed means gone', trial.leftBy(teardown));

  // While nothing has gone, the old cluster is whole, and a new machine is one more of its own.
  const hasBegun = teardown.writes.length > 0 && [...trial.before.keys()].some((key) => !left.has(key));
  if (!hasBegun || (teardown.state !== 'destroyed' && INFRA_ID.test(world.cluster))) return;
  const machine = world.startAgain();
  for (const title of ['pass after a new start', 'pass in the new grace period']) {
    await pause(2 * 60_000);
    const { after } = await trial.destroy(title, { config });
    trial.require('a new cluster under the same id gets its own grace period', after.has(machine) ? [] : [machine]);
  }
}
