import { type Exchange, Front, type Middleware } from '../../../simulators/shared/server.ts';
import { formatName } from '../../../src/core/inventory.ts';
import type { BatchReport } from '../../../src/index.ts';
import type { ClusterReport, ResourceReport } from '../../../src/index.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import { inProcess, latency, runCommand } from '../../support/in-process.ts';
import { pause } from '../../support/virtual-clock.ts';
import type { Meddler } from './changes.ts';
import { type Fault, type FaultType, inject } from './faults.ts';
import type { Removal } from './removals.ts';
import { SUSPECTED_SUFFIX, type World } from './world.ts';

const TIMEOUT_MS = 30 * 60_000;
/** For logging out after the time limit. */
const OVERTIME_MS = 3 * 60_000;
/** Long enough for any accepted deletion to end. */
const SETTLE_MS = 16 * 60_000;

export interface Run {
  title: string;
  code: number;
  report?: ClusterReport;
  /** What a sweep's pass made of the cluster. */
  state?: string;
  stderr: string;
  log: Exchange[];
  writes: Exchange[];
  /** Each with the time at which its request reached the cloud. */
  removals: (Removal & { at: number })[];
  struck: Map<Exchange, FaultType>;
  changes: Meddler['made'];
  /** What existed at the moment it ended. */
  after: ReadonlyMap<string, string>;
}

/** Somebody who acts beside a run, at a moment that depends on what the run does. */
export interface Bystander {
  middleware: Middleware;
  around(entry: ProviderEntry): ProviderEntry;
}

export interface RunOptions {
  dry?: boolean;
  schedule?: readonly Fault[];
  meddler?: Meddler;
  bystander?: Bystander;
  /** Flags that say what is to go, in place of the world's. */
  picks?: string[];
  /** The config of a sweep, whose pass runs in place of a destroy. */
  config?: string;
}

/** Runs commands against one world, and checks what must hold for every run, whatever goes wrong in it. */
export class Trial {
  readonly world: World;
  readonly before: ReadonlyMap<string, string>;
  readonly runs: Run[] = [];
  expected = { reads: 1, writes: 1 };
  readonly entry: ProviderEntry;
  /** The titles of the runs that have sent a write, including those that have not ended. */
  readonly #writers = new Set<string>();

  constructor(entry: ProviderEntry, world: World) {
    this.entry = entry;
    this.world = world;
    this.before = world.snapshot();
    const unknown = [...world.goes].filter((key) => !this.before.has(key));
    this.require('the generator names only keys that exist', unknown);
  }

  /** Fails with the story of every run so far, unless the list is empty. */
  require(promise: string, breaches: readonly string[]) {
    if (!breaches.length) return;
    const shown = breaches.slice(0, 8).map((key) => `  ${key} ${this.before.get(key)?.slice(0, 400) ?? ''}`);
    throw new Error([`broken: ${promise}`, ...shown, ...this.runs.map(story)].join('\n'));
  }

  async destroy(title: string, options: RunOptions = {}): Promise<Run> {
    const { dry = false, schedule = [], meddler, bystander, config } = options;
    const { world } = this;
    const front = new Front(world.simulator);
    const life = new AbortController();
    const struck = new Map<Exchange, FaultType>();
    const misordered: string[] = [];
    const removals: Run['removals'] = [];
    const earlyData: string[] = [];
    front.middleware.push(
      ...(bystander ? [bystander.middleware] : []),
      inject(schedule, {
        world,
        expected: this.expected,
        kill: () => life.abort(new Error('killed')),
        onStrike: (type, exchange) => struck.set(exchange, type),
      }),
      // Mostly quick and now and then slow, so that requests overtake each other.
      latency(() => 4 + 400 * Math.random() ** 4),
      (exchange, next) => {
        if (exchange.write) this.#writers.add(title);
        const fault = exchange.write ? world.checkOrder(exchange) : undefined;
        if (fault) misordered.push(`${fault} (${exchange.method} ${exchange.url.pathname})`);
        for (const removal of exchange.write ? world.listRemovals(exchange) : []) {
          removals.push({ ...removal, at: Date.now() });
          if (removal.type === 'data') earlyData.push(...this.#listMachinesBeside(removal.key));
        }
        return next();
      },
    );
    const started = Date.now();
    const picks = options.picks ?? world.picks ?? ['--cluster-id', world.cluster];
    const argv = config
      ? ['sweep', '--config', config]
      : [world.command ?? 'destroy', '--provider', this.entry.name, ...picks, dry ? '--dry-run' : '--yes'];
    const provider = inProcess(this.entry, front);
    const { code, stdout, stderr } = await runCommand([...argv, '--format', 'json', ...(world.flags ?? [])], {
      env: world.env,
      providers: [(meddler ?? bystander)?.around(provider) ?? provider],
      signal: life.signal,
    });
    const { log } = front;
    const writes = log.filter(({ write }) => write);
    const printed = stdout ? JSON.parse(stdout) : undefined;
    const { state, report } = config
      ? (printed?.clusters.find(({ id }) => id === world.cluster) ?? { state: 'absent' })
      : { state: undefined, report: printed };
    const run = {
      title,
      code,
      report,
      state,
      stderr,
      log,
      writes,
      removals,
      struck,
      changes: meddler?.made ?? [],
      after: world.snapshot(),
    };
    this.runs.push(run);

    this.checkUntouched(run.after);
    // The generator's order and fates are those of the world as it was made.
    if (!run.changes.length && !config) this.require('order holds', misordered);
    if (!run.changes.length) this.require('data goes after every machine of its plan', earlyData);
    if (dry) this.require('a dry run writes nothing', writes.map(lineOf));
    else if (!config) this.#checkHonest(run);
    if (code === 2) this.require('exit 2 means that nothing was changed', writes.map(lineOf));
    if (Date.now() - started > TIMEOUT_MS + OVERTIME_MS) this.require('a run ends at its time limit', [title]);
    return run;
  }

  /** Lets the cloud finish what it has accepted. */
  async settle() {
    await pause(SETTLE_MS);
    this.checkUntouched(this.world.snapshot());
  }

  checkUntouched(now: ReadonlyMap<string, string>) {
    const changed = [...this.before.keys()].filter(
      (key) => this.mustStay(key) && now.get(key) !== this.before.get(key),
    );
    this.require('nothing foreign, kept or blocked changes', changed);
    const tagged = [...now.keys()].filter((key) => key.endsWith(SUSPECTED_SUFFIX));
    const { suspected, suspectedInAGap } = this.world;
    const hadFaults = this.runs.some(({ struck }) => struck.size > 0);
    // A newcomer in the cluster's group leaves mere suspicion on the data that only the group gave to the cluster.
    const hadChanges = this.runs.some(({ changes }) => changes.length > 0);
    const wasOwned = hadChanges ? this.keysIn(this.runs[0], 'blocked') : [];
    const unexpected = tagged
      .map((key) => key.replace(SUSPECTED_SUFFIX, ''))
      .filter((key) => this.before.has(key) && this.mustStay(key))
      .filter((key) => !suspected?.has(key) && !wasOwned.includes(key) && !(hadFaults && suspectedInAGap?.has(key)));
    this.require('only suspected data is tagged as such', unexpected);
  }

  mustStay(key: string) {
    return !this.world.goes.has(key) && !this.world.open?.has(key);
  }

  leftBy({ after }: Run) {
    return [...this.world.goes].filter((key) => after.has(key));
  }

  /** The snapshot's keys for the entries of a report in one of these states. */
  keysIn({ report }: Run, ...states: string[]) {
    return (report?.resources ?? [])
      .filter(({ state }) => states.includes(state))
      .map((entry) => (this.world.keyOf ? this.world.keyOf(entry) : entry.host ? undefined : entry.id))
      .filter((key): key is string => key !== undefined && this.before.has(key));
  }

  /** What a run that finishes may exit with. Suspected data gives 3 for as long as anything records the suspicion. */
  listExitCodes({ title, after }: Run): number[] {
    const { exitCode, exitCodes, suspected = [], untaggable } = this.world;
    if (exitCodes) return exitCodes;
    const suspects = [...suspected];
    if (exitCode !== 0 || !suspects.length) return [exitCode];
    // A machine does not wait for a tag that the cloud refuses, nor for a failed listing of volumes. A kill is no excuse.
    const hadFaults = this.runs.some(({ struck }) => [...struck.values()].some((type) => type !== 'kill'));
    const isUnrecorded = (key: string) => !after.has(key + SUSPECTED_SUFFIX) && (hadFaults || untaggable?.has(key));
    const isLaterRun = [...this.#writers].some((writer) => writer !== title);
    return isLaterRun && suspects.every(isUnrecorded) ? [0, 3] : [3];
  }

  /** The machines that still exist in the plan of this data. One that a controller made since was in no plan. */
  #listMachinesBeside(data: string) {
    const { plans = [this.world.goes] } = this.world;
    const plan = plans.find((keys) => keys.has(data));
    return this.world
      .listMachines()
      .filter((machine) => plan?.has(machine) && this.before.has(machine))
      .map((machine) => `${data} before ${machine}`);
  }

  /** If nothing that is blocked can record that the teardown began, a later `--select` judges it afresh, and says so. */
  #isPassedOverForGood({ report }: Run) {
    const blocked = this.runs[0].report?.resources.filter(({ state }) => state === 'blocked') ?? [];
    const isListed = (report as Partial<BatchReport>)?.passedOver?.some(({ id }) => id === this.world.cluster);
    const takesTag = (entry: ResourceReport) =>
      /marked|inherited/.test(entry.verdict) &&
      !entry.host &&
      !entry.reason?.startsWith(`${formatName(entry)} is claimed by`) &&
      !this.world.refusesTags?.(entry);
    return isListed && !blocked.some(takesTag);
  }

  #checkHonest(run: Run) {
    if (run.code !== 0) return;
    const stillThere = this.keysIn(run, 'deleted', 'detached').filter((key) => run.after.has(key));
    this.require('what is reported as deleted is gone', stillThere);
    if (run.changes.length) return;
    this.require('exit 0 means gone', this.leftBy(run));
    if (this.#isPassedOverForGood(run)) return;
    if (!this.listExitCodes(run).includes(0)) this.require('exit 0 means that nothing is blocked', [run.title]);
  }
}

export function lineOf({ method, url, status }: Exchange) {
  return `${method} ${url.pathname}${url.search.slice(0, 60)} ${status ?? 'no reply'}`;
}

function story({ title, code, state = '', report, stderr, log, struck, changes }: Run) {
  const requests = log
    .filter((exchange) => exchange.write || struck.has(exchange))
    .map((exchange) => `${lineOf(exchange)}${struck.has(exchange) ? ` [${struck.get(exchange)}]` : ''}`);
  const unfinished = (report?.resources ?? [])
    .filter(({ reason }) => reason)
    .map(({ kind, name, id, state, reason }) => `${state}: ${kind} ${name} (${id}): ${reason}`);
  const gaps = (report?.gaps ?? []).map(({ scope, message }) => `gap: ${scope}: ${message}`);
  const spared = ((report as Partial<BatchReport>)?.passedOver ?? []).map(
    (one) => `passed over: ${JSON.stringify(one)}`,
  );
  const lines = [...new Set(requests)]
    .slice(0, 60)
    .concat(gaps, spared, report?.notes ?? [stderr], unfinished.slice(0, 20));
  const changed = changes.map(({ type, resource }) => `${type}: ${resource.key} (${resource.name})`);
  return [`${title}: exit ${code} ${state}, ${log.length} requests`, ...changed, ...lines].join('\n    ');
}
