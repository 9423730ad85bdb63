import { once } from 'node:events';
import { Cron } from 'croner';
import type { Config } from '../config/config.ts';
import type { Schedule } from '../config/schema.ts';
import type { DaemonStatus } from '../core/sweep/status.ts';
import { describeUnsweptTarget } from '../sweeper/pass/pass.ts';
import type { SweepOptions } from '../sweeper/pass/ports.ts';
import { type Log, LONGEST_TIMER_MS, startLifetime } from '../plugin/index.ts';
import { Metrics } from '../sweeper/metrics.ts';
import { toSweepRequest, type Discovery, type Sweeper, type SweptSpec, type TargetPass } from '../sweeper/sweeper.ts';
import { StatusBoard } from './board.ts';
import { createRoutes, type Snapshot, type Status } from './routes.ts';
import { serve } from './server.ts';

export interface DaemonOptions {
  schedule: Schedule;
  settings: Config['daemon'];
  dryRun: boolean;
  log: Log;
  /** Reloads the config and passes it to the sweeper. It returns the error message if the config is invalid. */
  reload(): Promise<string | undefined>;
  /** Aborting this signal starts the drain. */
  signal: AbortSignal;
}

/** Sweeps on a schedule until the signal aborts. Each target keeps its own pace, so a slow one delays no other. */
export class Daemon implements Status {
  readonly metrics = new Metrics();
  readonly #sweeper: Sweeper;
  readonly #options: DaemonOptions;
  readonly #work = startLifetime();
  readonly #running = new Map<string, { target: string; done: Promise<void> }>();
  readonly #board = new StatusBoard();
  #snapshot: Snapshot | undefined;
  #cron: Cron | undefined;

  constructor(sweeper: Sweeper, options: DaemonOptions) {
    this.#sweeper = sweeper;
    this.#options = options;
  }

  getSnapshot(): Snapshot | undefined {
    return this.#snapshot;
  }

  getStatus(): DaemonStatus {
    return {
      armed: !this.#options.dryRun,
      nextPassAt: this.#options.signal.aborted ? undefined : this.#cron?.nextRun()?.toISOString(),
      targets: this.#board.listStatuses(this.#sweeper.config.targets, this.#sweeper.specs),
    };
  }

  getSchedule(): ReturnType<Status['getSchedule']> {
    const { specs } = this.#sweeper;
    return { scheduled: this.#board.listScheduled(specs), unread: this.#board.listUnread(specs) };
  }

  getUnreadyReason(): string | undefined {
    if (this.#options.signal.aborted) return 'draining';
    return this.#snapshot ? undefined : 'the first scan has not finished';
  }

  /** Resolves to true if every pass finished within the drain time. */
  async run(): Promise<boolean> {
    const { schedule, settings, dryRun, log, signal } = this.#options;
    for (const { name } of this.#sweeper.specs) this.#board.setSites(name, [name]);
    const server = await serve(settings, createRoutes(this), log);
    // The first tick may be hours away. A dry run fills the report and shows a bad login now.
    const runInitialDryRun = async (spec: SweptSpec): Promise<unknown> =>
      Promise.all((await this.#discover(spec, true)).map((site) => this.#runPass(site, true)));
    const initialDryRuns = new Map(this.#sweeper.specs.map((spec) => [spec.name, runInitialDryRun(spec)]));
    const cron = new Cron(schedule.cron, { timezone: schedule.timezone }, async () => {
      const configError = await this.#options.reload();
      for (const spec of signal.aborted ? [] : this.#sweeper.specs) {
        void this.#start(`survey ${spec.name}`, spec.name, async () => {
          await initialDryRuns.get(spec.name);
          for (const site of await this.#discover(spec, dryRun, configError))
            void this.#start(`pass ${site.name} ${site.site?.id}`, toSweepRequest(site).name, () =>
              this.#runPass(site, dryRun),
            );
        });
      }
    });
    this.#cron = cron;
    log.info({ url: server.url, next: cron.nextRun() }, 'listening');
    if (!signal.aborted) await once(signal, 'abort');

    cron.stop();
    log.info({ targets: [...this.#running.values()].map(({ target }) => target) }, 'draining');
    let cutShort = false;
    const timer = setTimeout(
      () => {
        cutShort = true;
        this.#work.end(new Error('the daemon is stopping, and its drain time is over'));
      },
      Math.min(settings.drain, LONGEST_TIMER_MS),
    );
    await Promise.all([...initialDryRuns.values(), ...Array.from(this.#running.values(), ({ done }) => done)]);
    clearTimeout(timer);
    await server.close();
    return !cutShort;
  }

  /** Runs `work`, unless the previous work with the same key is still running. */
  async #start(key: string, target: string, work: () => Promise<void>): Promise<void> {
    if (this.#running.has(key))
      return this.#options.log.warn({ target }, 'skipped a scheduled pass, because the previous one is still running');
    const done = work().finally(() => this.#running.delete(key));
    this.#running.set(key, { target, done });
    await done;
  }

  #buildSweepOptions(dryRun: boolean): SweepOptions {
    const { signal: draining } = this.#options;
    return { dryRun, signal: dryRun ? draining : this.#work.signal, draining };
  }

  /**
   * Returns the sites that the target covers now. A site that no longer exists is removed from the status and the
   * metrics.
   */
  async #discover(spec: SweptSpec, dryRun: boolean, configError?: string): Promise<SweptSpec[]> {
    if (this.#options.signal.aborted) return [];
    const started = performance.now();
    const { sites, own }: Discovery =
      configError === undefined
        ? await this.#sweeper.discover(spec, this.#buildSweepOptions(dryRun))
        : {
            sites: [],
            own: {
              ...describeUnsweptTarget(spec, [`the config is invalid, so nothing is swept: ${configError}`]),
              requests: {},
            },
          };
    const names = [...(own ? [spec.name] : []), ...sites.map((site) => toSweepRequest(site).name)];
    const isComplete = !own || own.pending !== undefined;
    for (const name of this.#board.setSites(spec.name, names, isComplete)) this.metrics.forget(name);
    if (own) this.#record(spec, own, dryRun, started);
    return sites;
  }

  async #runPass(site: SweptSpec, dryRun: boolean): Promise<void> {
    if (this.#options.signal.aborted) return;
    const started = performance.now();
    this.#board.begin(toSweepRequest(site).name);
    this.#record(site, await this.#sweeper.sweep(site, this.#buildSweepOptions(dryRun)), dryRun, started);
  }

  #record(spec: SweptSpec, pass: TargetPass, dryRun: boolean, started: number): void {
    const { log } = this.#options;
    const { name: target, outcome, exitCode, errors, refusal } = pass.target;
    this.metrics.observe(pass, dryRun);
    // A project can be deleted during its pass. Its deletions are still counted, but its gauges must not stay for ever.
    if (this.#board.has(target)) this.#board.end(spec.name, pass);
    else this.metrics.forget(target);
    const passes = this.#board.listPasses(this.#sweeper.specs);
    const known = new Set(this.#snapshot?.report.warnings);
    this.#snapshot = { passes, report: this.#sweeper.report(passes, dryRun) };
    for (const warning of this.#snapshot.report.warnings)
      if (!known.has(warning)) log.warn({ warning }, 'the pass has a warning');
    const seconds = Math.round(performance.now() - started) / 1000;
    const level = exitCode === 0 || outcome === 'busy' ? 'info' : 'warn';
    log[level]({ target, outcome, dryRun, seconds, errors, refusal, gaps: pass.gaps }, 'pass ended');
  }
}
