// The stories that a generated cloud is put through. What must hold for every single run is in trial.ts.
import fc from 'fast-check';
import type { ResourceReport } from '../../../src/index.ts';
import { pause } from '../../support/virtual-clock.ts';
import { type Change, Meddler } from './changes.ts';
import type { Fault } from './faults.ts';
import { lineOf, type Run, type Trial } from './trial.ts';
import { DELETING_SUFFIX, type World } from './world.ts';

/** The dry run comes first in every case. It also tells how long a real run is, so that faults land inside one. */
export async function dryRun(trial: Trial) {
  const run = await trial.destroy('dry run', { dry: true });
  const planned = trial.keysIn(run, 'planned');
  trial.require(
    'a dry run plans nothing that must stay',
    planned.filter((key) => trial.mustStay(key)),
  );
  requireExit(trial, run, 'a dry run exits as the real run will');
  estimateRequests(trial, run);
  return run;
}

/** A real run scans about this many times as much as its dry run: to plan, for the guards, and to verify. */
const READS_PER_DRY_READ = 3.2;

function estimateRequests(trial: Trial, { report, log }: Run) {
  const steps = report?.resources.filter(({ state, goesWith }) => state === 'planned' && !goesWith) ?? [];
  trial.expected = { reads: READS_PER_DRY_READ * log.length, writes: Math.max(1, steps.length) };
}

const OTHER_NAME_REFUSAL = /" (is another name for cluster|matches \w+ clusters,) /;

/** Once only kept volumes have the id, it can read as the name that a neighbour's controllers use, which is refused. */
function isSpent(trial: Trial, run: Run) {
  const isRefused = run.code === 3 && run.report?.notes.some((note) => OTHER_NAME_REFUSAL.test(note));
  return isRefused && trial.runs.length > 2 && trial.leftBy(run).every((key) => trial.world.provesNoId?.has(key));
}

function requireExit(trial: Trial, run: Run, promise: string) {
  const { code, title } = run;
  if (isSpent(trial, run)) return;
  const expected = trial.listExitCodes(run);
  if (!expected.includes(code)) trial.require(promise, [`${title}: exit ${code}, not ${expected.join(' or ')}`]);
}

export function requireFinished(trial: Trial, run: Run, promise: string) {
  if (isSpent(trial, run)) return;
  trial.require(promise, trial.leftBy(run));
  requireExit(trial, run, promise);
}

export async function withoutFaults(trial: Trial) {
  const plan = await dryRun(trial);
  const run = await trial.destroy('real run');
  requireFinished(trial, run, 'a run without faults removes all that can go');
  if (trial.world.refused) trial.require('a refused destroy changes nothing', run.writes.map(lineOf));
  const keys = ({ report }: Run, states: string[]) =>
    report?.resources.filter(({ state }) => states.includes(state)).map(({ key }) => key) ?? [];
  const [planned, removed] = [keys(plan, ['planned']), keys(run, ['deleted', 'detached'])];
  trial.require('a dry run predicts the real run', [
    ...planned.filter((key) => !removed.includes(key)).map((key) => `only planned: ${key}`),
    ...removed.filter((key) => !planned.includes(key)).map((key) => `only removed: ${key}`),
  ]);
  const refused = run.writes.filter(({ status = 0 }) => status >= 400 && status !== 404);
  if (refused.length > (trial.world.refusals ?? 0)) trial.require('order holds: no refusals', refused.map(lineOf));
  await trial.settle();
  const again = await trial.destroy('second run');
  trial.require('a second run has nothing to do', again.writes.map(lineOf));
  requireExit(trial, again, 'a second run ends as the first did');
}

export async function withFaults(trial: Trial, attempts: { schedule: Fault[]; dry: boolean; settles: boolean }[]) {
  await dryRun(trial);
  for (const [index, { settles, ...attempt }] of attempts.entries()) {
    await trial.destroy(`${attempt.dry ? 'dry ' : ''}run ${index + 1} with faults`, attempt);
    // Otherwise the next run starts while deletions are still under way.
    if (settles) await trial.settle();
  }
  requireFinished(trial, await trial.destroy('rerun'), 'a rerun converges');
}

export async function withChanges(trial: Trial, schedule: Change[]) {
  const planned = (await dryRun(trial)).report?.resources.filter(({ state }) => state === 'planned') ?? [];
  const run = await trial.destroy('run with changes', { meddler: new Meddler(trial.world.changer, planned, schedule) });
  await trial.settle();
  const now = trial.world.snapshot();
  const lost = run.changes.flatMap(({ stays }) => stays).filter((key) => !now.has(key));
  trial.require('what changes after the scan is spared', lost);
  // A delete that the cloud refuses for a new lock or user is a failure, if nothing shows any more whose the resource is.
  const guarded = run.changes.flatMap(({ type, resource }) => (/lock|user/.test(type) ? resource.key : []));
  const locked = run.changes.flatMap(({ type, resource }) => (type === 'lock' ? `${resource.id}/`.toLowerCase() : []));
  const isInLockedGroup = ({ id }: ResourceReport) => locked.some((scope) => id.toLowerCase().startsWith(scope));
  const isRefused = (entry: ResourceReport) =>
    ((guarded.includes(entry.key) || isInLockedGroup(entry)) && /--include/.test(entry.remedy)) ||
    trial.world.isPinned?.(entry);
  const failed = run.report?.resources.filter(({ state }) => state === 'failed') ?? [];
  if (run.code === 1 && !(failed.length && failed.every(isRefused)))
    trial.require('a change is no failure', [run.title]);
  const named = trial.keysIn(run, 'blocked', 'failed', 'left');
  const canStillGo = trial.keysIn(await trial.destroy('dry run afterwards', { dry: true }), 'planned');
  trial.require(
    'a run with changes names all that it leaves',
    canStillGo.filter((key) => !named.includes(key)),
  );
}

export const kills = fc.noBias(
  fc.array(fc.record({ at: fc.nat(99), settles: fc.boolean() }), { minLength: 1, maxLength: 2 }),
);

type Kills = typeof kills extends fc.Arbitrary<infer Value> ? Value : never;

/** Each kill follows a write, and leaves the cluster in another state, or with less evidence, than it was chosen in. */
export async function killAndRepeat(trial: Trial, schedule: Kills, picks?: string[]) {
  for (const [index, { at, settles }] of schedule.entries()) {
    const kill: Fault = { type: 'kill', on: 'writes', at, reach: 'all', times: 1 };
    await trial.destroy(`killed run ${index + 1}`, { picks, schedule: [kill] });
    if (settles) await trial.settle();
  }
  return trial.destroy('the same command again', { picks });
}

/** Chooses the world's cluster by a pattern. A guard may spare it, but what is begun has to be finished. */
export async function killSelection(trial: Trial, schedule: Kills) {
  if (needsNamedDestroy(trial.world)) return;
  // Past the default minimum age, in steps that the virtual clock does not take for a deadline.
  for (let quarter = 0; quarter < 5; quarter++) await pause(15 * 60_000);
  const picks = ['--select', trial.world.cluster, '--state', 'running,stopped,remains'];
  const plan = await trial.destroy('dry run', { dry: true, picks });
  if (!trial.keysIn(plan, 'planned').length) return;
  estimateRequests(trial, plan);
  const rerun = await killAndRepeat(trial, schedule, picks);
  trial.require('a killed --select is finished by the same command', trial.leftBy(rerun));
  const blocked = trial.keysIn(rerun, 'blocked').map((key) => key + DELETING_SUFFIX);
  trial.require(
    'only what is blocked still says that its teardown has begun',
    [...rerun.after.keys()].filter((key) => key.endsWith(DELETING_SUFFIX) && !blocked.includes(key)),
  );
}

/** These flags say more about the cluster than a sweep or a pattern can be told. */
export function needsNamedDestroy({ flags = [] }: World) {
  return flags.some((flag) => /^--(alias|keep-data|resource-group|vm-)/.test(flag));
}

export async function twoAtOnce(trial: Trial, delayMs: number) {
  const runs = await Promise.allSettled([
    trial.destroy('first of two'),
    pause(delayMs).then(() => trial.destroy('second of two')),
  ]);
  for (const run of runs) {
    if (run.status === 'rejected') throw run.reason;
    requireFinished(trial, run.value, 'two destroys at once both end well');
  }
}
