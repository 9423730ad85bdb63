import type { Config, TargetConfig } from '../config/config.ts';
import type { AuditPart } from '../core/audit/types.ts';
import type { KeepRule } from '../core/keep.ts';
import { assembleSweep, type SweepReport, type TargetSweep } from '../core/sweep/result.ts';
import { unmatchedRules } from '../core/sweep/rules.ts';
import { auditScan, unreachedTarget } from '../engine/audit.ts';
import { type SweepRequest, sweepTarget, unsweptTarget } from '../engine/sweep/pass.ts';
import type { Documents, JournalEntry, SweepOptions, SweepPorts } from '../engine/sweep/ports.ts';
import type { Target } from '../engine/target.ts';
import { messageOf, startLifetime, UsageError } from '../plugin/index.ts';
import type { TargetSpec } from '../targets/open.ts';
import { resolveEndpoint, type Setup } from './endpoint.ts';
import { withRoots } from './kubeconfigs.ts';
import { readLive } from './live/sources.ts';
import { sendNotice } from './notify.ts';
import { OtherTargets } from './other-targets.ts';
import { appendToJournal, journalLine } from './state/journal.ts';
import { journalPath, openStore, type StateStore } from './state/store.ts';

export type SweptSpec = TargetConfig & SweepRequest;

export interface SweeperSetup extends Setup {
  specs: readonly SweptSpec[];
  /** A daemon keeps its leases between passes. */
  resident: boolean;
  /** Whether each scan is audited too, for the metrics and the report. */
  audits: boolean;
  /** Logs in, and logs out when the work is done. */
  connect(spec: TargetSpec, signal: AbortSignal, work: (target: Target) => Promise<void>): Promise<void>;
  /** The flags with which a printed command reaches the target. */
  flagsFor(spec: TargetSpec): string[];
  writeToStderr(text: string): void;
}

/** All that one pass learnt about one target. */
export interface TargetPass extends TargetSweep {
  /** Of the scan, less the clusters that the pass then destroyed. */
  audit?: AuditPart;
  requests: ReturnType<Target['counts']>;
  /** Undefined unless the scan was whole. */
  idleRules?: KeepRule[];
}

type Learnt = Omit<TargetPass, keyof TargetSweep>;

/** Joins the sweep engine to the config's live sources, webhooks and state. */
export class Sweeper {
  #setup: SweeperSetup;
  readonly #store: StateStore;
  readonly #others = new OtherTargets((spec, signal, work) => this.#setup.connect(spec, signal, work));
  #passes = 0;

  private constructor(setup: SweeperSetup, store: StateStore) {
    this.#setup = setup;
    this.#store = store;
  }

  static async open(setup: SweeperSetup): Promise<Sweeper> {
    await checkSecrets(setup);
    const names = setup.resident ? setup.specs.map(({ name }) => name) : undefined;
    return new Sweeper(setup, await openStore(setup, names));
  }

  get specs(): readonly SweptSpec[] {
    return this.#setup.specs;
  }

  /** Later passes follow this config. The state stays where it is, since its locks and leases are held. */
  async reconfigure(config: Config, specs: readonly SweptSpec[]): Promise<void> {
    const setup = { ...this.#setup, config: { ...config, state: this.#setup.config.state }, specs };
    await checkSecrets(setup);
    this.#setup = setup;
  }

  /** Sweeps one target under its lock. It never rejects. */
  async sweep(spec: SweptSpec, options: SweepOptions): Promise<TargetPass> {
    const learnt: Learnt = { requests: {} };
    this.#passes++;
    const result = await this.#underLock(spec, options, (documents, signal) =>
      sweepTarget(spec, this.#ports(spec, documents, learnt), { ...options, signal }),
    );
    if (--this.#passes === 0) this.#others.forget();
    const { outcome, errors } = result.target;
    if (!this.#setup.audits) return { ...result, ...learnt };
    const audit = learnt.audit ?? (outcome === 'busy' ? undefined : unreachedTarget(spec, errors.join('; ')));
    return { ...result, ...learnt, audit: audit && withoutDestroyed(audit, result) };
  }

  report(passes: readonly TargetPass[], dryRun: boolean): SweepReport {
    const report = assembleSweep(passes, dryRun, Date.now());
    // A rule may be meant for a target that this pass did not see.
    const { keep, targets } = this.#setup.config;
    const unseen = passes.length < targets.length ? ' in the targets swept' : '';
    for (const rule of keep.filter((one) => passes.every(({ idleRules }) => idleRules?.includes(one)))) {
      report.warnings.push(`the keep rule ${JSON.stringify(rule)} matches nothing${unseen}`);
    }
    return report;
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  async #underLock(
    spec: SweptSpec,
    { dryRun, signal }: SweepOptions,
    work: (documents: Documents, signal: AbortSignal) => Promise<TargetSweep>,
  ): Promise<TargetSweep> {
    const life = startLifetime(signal);
    try {
      if (dryRun) return await work(this.#store.peek(spec.name, signal), signal);
      const lock = await this.#store.take(spec.name, signal);
      if (typeof lock === 'string') {
        const busy = unsweptTarget(spec, [lock]);
        return { ...busy, target: { ...busy.target, outcome: 'busy' } };
      }
      const lost = (): void => life.end(lock.signal.reason as Error);
      if (lock.signal.aborted) lost();
      lock.signal.addEventListener('abort', lost, { signal: life.signal });
      return await work(lock.documents, life.signal).finally(() => lock.release().catch(() => {}));
    } catch (error) {
      const failed = unsweptTarget(spec, [this.#setup.runtime.secrets.redact(messageOf(error))]);
      return { ...failed, target: { ...failed.target, exitCode: error instanceof UsageError ? 2 : 1 } };
    } finally {
      life.end();
    }
  }

  #ports(spec: SweptSpec, documents: Documents, learnt: Learnt): SweepPorts {
    const setup = this.#setup;
    const { keep } = setup.config;
    return {
      documents,
      log: setup.runtime.log,
      redact: (text) => setup.runtime.secrets.redact(text),
      connect: (signal, work) =>
        setup.connect(spec, signal, (target) =>
          work(target).finally(() => {
            learnt.requests = target.counts();
          }),
        ),
      readLive: (signal) => readLive(setup, signal),
      withRoots: (clusters, signal, work) =>
        spec.sweep.prune ? withRoots(setup, spec.sweep.prune, clusters, signal, work) : work(),
      readOthers: (signal) => {
        const others = setup.config.targets.filter(({ name }) => name !== spec.name);
        return this.#others.read(others, signal);
      },
      notify: (notice, signal, told) => sendNotice(notice, setup, signal, told),
      journal: (entry) => this.#journal(entry),
      onScan(target, inventory, ownership): void {
        if (!inventory.gaps.length) learnt.idleRules = unmatchedRules(keep, ownership);
        if (!setup.audits) return;
        const request = {
          now: Date.now(),
          keep,
          minAgeMs: spec.sweep.minAgeMs,
          olderThanMs: spec.sweep.prune?.olderThanMs,
          flags: setup.flagsFor(spec),
        };
        learnt.audit = auditScan(target, inventory, request);
      },
    };
  }

  #journal(entry: JournalEntry): void {
    const path = journalPath(this.#setup);
    if (path === undefined) this.#setup.writeToStderr(journalLine(entry));
    else appendToJournal(path, entry);
  }
}

/** Refuses a missing secret now, not when the first cluster is due. */
async function checkSecrets(setup: Setup): Promise<void> {
  const { notify, live } = setup.config;
  const lists = live.flatMap(({ url, ...rest }) => (url === undefined ? [] : [{ url, ...rest }]));
  for (const endpoint of [...notify, ...lists]) await resolveEndpoint(endpoint, setup);
}

function withoutDestroyed(audit: AuditPart, { clusters, orphans }: TargetSweep): AuditPart {
  const pruned = new Set(orphans.filter(({ state }) => state === 'pruned').map(({ key }) => key));
  const gone = new Set(clusters.filter(({ state }) => state === 'destroyed').map(({ id }) => id));
  return {
    ...audit,
    clusters: audit.clusters.filter(({ id }) => !gone.has(id)),
    leaks: audit.leaks.filter(({ cluster, key }) => !gone.has(cluster) && !pruned.has(key)),
    orphans: audit.orphans.filter(({ cluster, key }) => !gone.has(cluster) && !pruned.has(key)),
  };
}
