import { once } from 'node:events';
import { Cron } from 'croner';
import type { Config } from '../config/config.ts';
import type { Schedule } from '../config/schema.ts';
import { unsweptTarget } from '../engine/sweep/pass.ts';
import { type Log, LONGEST_TIMER_MS, startLifetime } from '../plugin/index.ts';
import { Metrics } from '../sweeper/metrics.ts';
import type { Sweeper, SweptSpec, TargetPass } from '../sweeper/sweeper.ts';
import { routesOf, type Snapshot, type Status } from './routes.ts';
import { serve } from './server.ts';

export interface DaemonOptions {
  schedule: Schedule;
  settings: Config['daemon'];
  dryRun: boolean;
  log: Log;
  /** Hands the sweeper the config as it now is. If that is invalid, it says why. */
  reload(): Promise<string | undefined>;
  /** Starts the drain. */
  signal: AbortSignal;
}

/** Sweeps on a schedule until the signal aborts. Each target keeps its own pace, so a slow one delays no other. */
export class Daemon implements Status {
  readonly metrics = new Metrics();
  readonly #sweeper: Sweeper;
  readonly #options: DaemonOptions;
  readonly #work = startLifetime();
  readonly #running = new Map<string, Promise<void>>();
  readonly #latest = new Map<string, TargetPass>();
  #snapshot: Snapshot | undefined;

  constructor(sweeper: Sweeper, options: DaemonOptions) {
    this.#sweeper = sweeper;
    this.#options = options;
  }

  snapshot(): Snapshot | undefined {
    return this.#snapshot;
  }

  unready(): string | undefined {
    if (this.#options.signal.aborted) return 'draining';
    return this.#snapshot ? undefined : 'the first scan has not ended';
  }

  /** Resolves to whether the drain let every pass end. */
  async run(): Promise<boolean> {
    const { schedule, settings, dryRun, log, signal } = this.#options;
    const server = await serve(settings, routesOf(this), log);
    // The first tick may be hours away. A dry run fills the report and shows a bad login now.
    const firstLooks = new Map(this.#sweeper.specs.map((spec) => [spec.name, this.#pass(spec, true)]));
    const cron = new Cron(schedule.cron, { timezone: schedule.timezone }, async () => {
      const fault = await this.#options.reload();
      for (const spec of signal.aborted ? [] : this.#sweeper.specs) {
        this.#start(spec.name, async () => {
          await firstLooks.get(spec.name);
          await this.#pass(spec, dryRun, fault);
        });
      }
    });
    log.info({ url: server.url, next: cron.nextRun() }, 'listening');
    if (!signal.aborted) await once(signal, 'abort');

    cron.stop();
    log.info({ targets: [...this.#running.keys()] }, 'draining');
    let cutShort = false;
    const timer = setTimeout(
      () => {
        cutShort = true;
        this.#work.end(new Error('the daemon is stopping, and its drain time is over'));
      },
      Math.min(settings.drain, LONGEST_TIMER_MS),
    );
    await Promise.all([...firstLooks.values(), ...this.#running.values()]);
    clearTimeout(timer);
    await server.close();
    return !cutShort;
  }

  #start(target: string, pass: () => Promise<void>): void {
    if (this.#running.has(target)) return this.#options.log.warn({ target }, 'the last pass is still running');
    this.#running.set(
      target,
      pass().finally(() => this.#running.delete(target)),
    );
  }

  async #pass(spec: SweptSpec, dryRun: boolean, configFault?: string): Promise<void> {
    const { log, signal: draining } = this.#options;
    if (draining.aborted) return;
    const started = performance.now();
    const pass: TargetPass =
      configFault === undefined
        ? await this.#sweeper.sweep(spec, { dryRun, signal: dryRun ? draining : this.#work.signal, draining })
        : { ...unsweptTarget(spec, [`the config is invalid, so nothing is swept: ${configFault}`]), requests: {} };
    this.metrics.observe(pass, dryRun);
    this.#latest.set(spec.name, pass);
    const passes = this.#sweeper.specs.flatMap(({ name }) => this.#latest.get(name) ?? []);
    const known = new Set(this.#snapshot?.report.warnings);
    this.#snapshot = { passes, report: this.#sweeper.report(passes, dryRun) };

    for (const warning of this.#snapshot.report.warnings) if (!known.has(warning)) log.warn({ warning }, 'warning');
    const { name: target, outcome, exitCode, errors, refusal } = pass.target;
    const seconds = Math.round(performance.now() - started) / 1000;
    const level = exitCode === 0 || outcome === 'busy' ? 'info' : 'warn';
    log[level]({ target, outcome, dryRun, seconds, errors, refusal, gaps: pass.gaps }, 'pass ended');
  }
}
