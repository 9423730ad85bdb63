import { type Exchange, Front } from '../../../simulators/shared/server.ts';
import type { ClusterReport } from '../../../src/core/plan/result.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import { inProcess, latency, runCommand } from '../../support/in-process.ts';
import { pause } from '../../support/virtual-clock.ts';
import type { Meddler } from './changes.ts';
import { type Fault, type FaultType, inject } from './faults.ts';
import type { World } from './world.ts';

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
  struck: Map<Exchange, FaultType>;
  changes: Meddler['made'];
  /** What existed at the moment it ended. */
  after: ReadonlyMap<string, string>;
}

interface RunOptions {
  dry?: boolean;
  schedule?: readonly Fault[];
  meddler?: Meddler;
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

  async destroy(title: string, { dry = false, schedule = [], meddler, config }: RunOptions = {}): Promise<Run> {
    const { world } = this;
    const front = new Front(world.simulator);
    const life = new AbortController();
    const struck = new Map<Exchange, FaultType>();
    const misordered: string[] = [];
    front.middleware.push(
      inject(schedule, {
        world,
        expected: this.expected,
        kill: () => life.abort(new Error('killed')),
        onStrike: (type, exchange) => struck.set(exchange, type),
      }),
      // Mostly quick and now and then slow, so that requests overtake each other.
      latency(() => 4 + 400 * Math.random() ** 4),
      (exchange, next) => {
        const fault = exchange.write ? world.checkOrder(exchange) : undefined;
        if (fault) misordered.push(`${fault} (${exchange.method} ${exchange.url.pathname})`);
        return next();
      },
    );
    const started = Date.now();
    const { picks = ['--cluster-id', world.cluster] } = world;
    const argv = config
      ? ['sweep', '--config', config]
      : ['destroy', '--provider', this.entry.name, ...picks, dry ? '--dry-run' : '--yes'];
    const provider = inProcess(this.entry, front);
    const { code, stdout, stderr } = await runCommand([...argv, '--format', 'json', ...(world.flags ?? [])], {
      env: world.env,
      providers: [meddler?.around(provider) ?? provider],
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
      struck,
      changes: meddler?.made ?? [],
      after: world.snapshot(),
    };
    this.runs.push(run);

    this.checkUntouched(run.after);
    // The generator's order and fates are those of the world as it was made.
    if (!run.changes.length && !config) this.require('order holds', misordered);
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

  #checkHonest(run: Run) {
    if (run.code !== 0) return;
    const stillThere = this.keysIn(run, 'deleted', 'detached').filter((key) => run.after.has(key));
    this.require('what is reported as deleted is gone', stillThere);
    if (run.changes.length) return;
    this.require('exit 0 means gone', this.leftBy(run));
    if (this.world.exitCode !== 0) this.require('exit 0 means that nothing is blocked', [run.title]);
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
  const lines = [...new Set(requests)].slice(0, 60).concat(gaps, report?.notes ?? [stderr], unfinished.slice(0, 20));
  const changed = changes.map(({ type, resource }) => `${type}: ${resource.key} (${resource.name})`);
  return [`${title}: exit ${code} ${state}, ${log.length} requests`, ...changed, ...lines].join('\n    ');
}
