import PQueue from 'p-queue';
import type { Config, TargetConfig } from '../config/config.ts';
import type { AuditPart } from '../core/audit/types.ts';
import type { KeepRule } from '../core/keep.ts';
import { assembleSweep, type SweepReport, type TargetSweep } from '../core/sweep/result.ts';
import { findUnmatchedRules } from '../core/sweep/rules.ts';
import { listPending } from '../core/sweep/schedule.ts';
import { describeUnreachedTarget } from '../engine/audit.ts';
import type { JournalEntry } from '../engine/journal.ts';
import { auditPass } from './pass/audit.ts';
import { type SweepRequest, sweepTarget, describeUnsweptTarget } from './pass/pass.ts';
import type { SweepOptions, SweepPorts } from './pass/ports.ts';
import { type Documents, SweepState } from '../engine/guards/sweep-state.ts';
import type { Target } from '../engine/target.ts';
import { appendToJournal } from '../journal/append.ts';
import { resolveSweepJournalFile } from '../journal/location.ts';
import type { StderrJournal } from '../journal/stderr.ts';
import { messageOf, startLifetime, UsageError, withLifetime } from '../plugin/index.ts';
import { formatTargetName, openTarget, type TargetSpec, listWildcardSettings } from '../targets/open.ts';
import { withDiscovery } from '../targets/survey.ts';
import { ConfigGuards, type GuardSetup, getStateName } from './config-guards.ts';
import { resolveEndpoint, type Setup } from './endpoint.ts';
import { withRoots } from './kubeconfigs.ts';
import { sendNotice } from './notify.ts';
import { openStore } from './state/store.ts';
import type { StateStore } from './state/types.ts';

export type SweptSpec = TargetConfig & SweepRequest;

/** How many projects of wildcard targets are swept at once. Each holds a whole scan in memory. */
const MAX_CONCURRENT_SITES = 8;

/** The projects, subscriptions or vCenters that a target in the config covers now. */
export interface Discovery {
  sites: SweptSpec[];
  /**
   * The pass of the wildcard target itself. It is present only if discovery failed somewhere, or if there is a problem
   * with its state.
   */
  own?: TargetPass;
}

export interface SweeperSetup extends GuardSetup {
  specs: readonly SweptSpec[];
  /** This is true for a daemon, which keeps its leases between passes. */
  resident: boolean;
  /** Whether each scan is audited too, for the metrics and the report. */
  audits: boolean;
  /** Whether that audit also plans what to do, which only the daemon's page shows. */
  suggestsActions?: boolean;
  /** The flags with which a printed command reaches the target. */
  flagsFor(spec: TargetSpec): string[];
  /** Like `flagsFor`, for someone who has neither the config nor this environment. */
  publicFlagsFor(spec: TargetSpec): string[];
  stderrJournal: StderrJournal;
}

/** All that one pass learnt about one target. */
export interface TargetPass extends TargetSweep {
  /** The audit of the scan, without the clusters that the pass then destroyed. */
  audit?: AuditPart;
  requests: ReturnType<Target['counts']>;
  /** The keep rules that matched nothing. It is undefined if a listing failed. */
  idleRules?: KeepRule[];
}

type PassDetails = Omit<TargetPass, keyof TargetSweep>;

/** Connects the sweep engine to the config's live sources, webhooks and state. */
export class Sweeper {
  #setup: SweeperSetup;
  readonly #store: StateStore;
  readonly #guards: ConfigGuards;
  readonly #sites = new PQueue({ concurrency: MAX_CONCURRENT_SITES });
  #activePasses = 0;

  private constructor(setup: SweeperSetup, store: StateStore) {
    this.#setup = setup;
    this.#store = store;
    this.#guards = new ConfigGuards(setup, store);
  }

  static async open(setup: SweeperSetup): Promise<Sweeper> {
    await checkSecrets(setup);
    const names = setup.resident ? setup.specs.map(({ name }) => name) : undefined;
    return new Sweeper(setup, await openStore(setup, names));
  }

  get specs(): readonly SweptSpec[] {
    return this.#setup.specs;
  }

  get config(): Config {
    return this.#setup.config;
  }

  /**
   * Makes later passes use this config. The state's location does not change, because its locks and leases are held.
   */
  async reconfigure(config: Config, specs: readonly SweptSpec[]): Promise<void> {
    const setup = { ...this.#setup, config: { ...config, state: this.#setup.config.state }, specs };
    await checkSecrets(setup);
    this.#setup = setup;
    this.#guards.setup = setup;
    if (this.#activePasses === 0) setup.runtime.endpoints?.forget();
  }

  /**
   * Finds the sites of a target. For a wildcard target this runs as a pass of its own, which evaluates no cluster. That
   * pass sends the notice about a login that keeps failing, and records which clusters Hive preserves even while no
   * project can be reached. It never rejects.
   */
  async discover(spec: SweptSpec, options: SweepOptions): Promise<Discovery> {
    const { runtime } = this.#setup;
    if (!listWildcardSettings(spec, runtime).length) return { sites: [spec] };
    const startedAt = Date.now();
    const discovering = withLifetime(options.signal, spec.sweep.timeoutMs, (signal) =>
      withDiscovery(spec, runtime, signal, async (targets) => targets),
    );
    const targets = await discovering.catch(() => []);
    const own = await this.#sweep(spec, options, async (signal) => {
      const lost = (await discovering).find(({ isUnreached }) => isUnreached);
      await lost?.open(signal).catch((error: unknown) => {
        throw new Error(`${lost.spec.site?.name}: ${messageOf(error)}`);
      });
    });
    const sites = targets.flatMap((target) => (target.isUnreached ? [] : { ...target.spec, startedAt }));
    // Each site stores its own deletion notices, so those of the sites that were not found are unknown.
    const hasFailed = own.target.errors.length > 0;
    if (!sites.length || sites.length < targets.length)
      return { sites, own: hasFailed ? { ...own, pending: undefined } : own };
    // If another replica holds the lock, that replica reports the target's problems.
    const hasProblems = own.target.outcome !== 'busy' && own.target.errors.length + own.warnings.length > 0;
    // Discovery found every site, so the audit must not list this target as unreached.
    return { sites, own: hasProblems ? { ...own, audit: undefined } : undefined };
  }

  /** Sweeps one project, subscription or vCenter while holding its lock. It never rejects. */
  sweep(spec: SweptSpec, options: SweepOptions): Promise<TargetPass> {
    const { runtime, use } = this.#setup;
    const pass = (): Promise<TargetPass> =>
      this.#sweep(spec, options, async (signal, work) => use(await openTarget(spec, runtime, signal), work));
    return spec.site ? this.#sites.add(pass) : pass();
  }

  async #sweep(spec: SweptSpec, options: SweepOptions, connect: SweepPorts['connect']): Promise<TargetPass> {
    const details: PassDetails = { requests: {} };
    this.#activePasses++;
    const result = await this.#runWithLock(spec, options, (documents, signal) =>
      sweepTarget(toSweepRequest(spec), this.#createPorts(spec, { documents, connect }, details, signal), {
        ...options,
        signal,
      }),
    );
    if (--this.#activePasses === 0) this.#guards.forget();
    const { outcome, errors } = result.target;
    const isUnreached = this.#setup.audits && !details.audit && outcome !== 'busy';
    return {
      ...result,
      ...details,
      ...(isUnreached && { audit: describeUnreachedTarget(toSweepRequest(spec), errors.join('; ')) }),
    };
  }

  report(passes: readonly TargetPass[], dryRun: boolean): SweepReport {
    const report = assembleSweep(passes, dryRun, Date.now());
    // A rule may be meant for a target that this pass did not see.
    const { keep, targets } = this.#setup.config;
    const unseen = targets.some(({ name }) => !passes.some(({ target }) => target.name.split('/')[0] === name))
      ? ' in the targets swept'
      : '';
    for (const rule of keep.filter((one) => passes.every(({ idleRules }) => idleRules?.includes(one)))) {
      report.warnings.push(`the keep rule ${JSON.stringify(rule)} matches nothing${unseen}`);
    }
    return report;
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  async #runWithLock(
    spec: SweptSpec,
    { dryRun, signal }: SweepOptions,
    work: (documents: Documents, signal: AbortSignal) => Promise<TargetSweep>,
  ): Promise<TargetSweep> {
    const lifetime = startLifetime(signal);
    try {
      if (dryRun) return await work(this.#store.peek(getStateName(spec), signal), signal);
      const lock = await this.#store.take(getStateName(spec), signal);
      if (typeof lock === 'string') {
        const busy = describeUnsweptTarget(toSweepRequest(spec), [lock]);
        // The process that holds the lock acts on these notices, and a visitor may reach the page of either process.
        const state = await SweepState.load(this.#store.peek(getStateName(spec), signal)).catch(() => undefined);
        const pending = state && listPending(busy.target.name, state.marks.values(), [], spec.sweep.graceMs);
        return { ...busy, pending, target: { ...busy.target, outcome: 'busy' } };
      }
      const lost = (): void => lifetime.end(lock.signal.reason as Error);
      if (lock.signal.aborted) lost();
      lock.signal.addEventListener('abort', lost, { signal: lifetime.signal });
      return await work(lock.documents, lifetime.signal).finally(() => lock.release().catch(() => {}));
    } catch (error) {
      const failed = describeUnsweptTarget(toSweepRequest(spec), [
        this.#setup.runtime.secrets.redact(messageOf(error)),
      ]);
      return { ...failed, target: { ...failed.target, exitCode: error instanceof UsageError ? 2 : 1 } };
    } finally {
      lifetime.end();
    }
  }

  #createPorts(
    spec: SweptSpec,
    { documents, connect }: Pick<SweepPorts, 'documents' | 'connect'>,
    details: PassDetails,
    lifetime: AbortSignal,
  ): SweepPorts {
    const setup = this.#setup;
    const { keep } = setup.config;
    return {
      ...this.#guards.createPorts(spec, lifetime),
      documents,
      log: setup.runtime.log,
      connect: (signal, work) =>
        connect(signal, (target) =>
          work(target).finally(() => {
            details.requests = target.counts();
          }),
        ),
      withRoots: (clusters, signal, work) =>
        spec.sweep.prune ? withRoots(setup, spec.sweep.prune, clusters, signal, work) : work(),
      notify: (notice, signal, notified) => sendNotice(notice, setup, signal, notified),
      journal: (entry) => this.#writeJournal(entry),
      flushJournal: () => this.#setup.stderrJournal.flush(),
      onScan(ownership): void {
        if (!ownership.inventory.gaps.length) details.idleRules = findUnmatchedRules(keep, ownership);
      },
      async onJudged(scan, result): Promise<AuditPart | undefined> {
        if (!setup.audits) return undefined;
        const options = { policy: spec.sweep, flags: setup.flagsFor(spec), suggestsActions: setup.suggestsActions };
        details.audit = await auditPass(scan, result, options, lifetime);
        return details.audit;
      },
      ownerFlags: ({ address }) =>
        address
          ? setup.publicFlagsFor({ provider: spec.provider, settings: address, skip: spec.skip })
          : setup.flagsFor(spec),
    };
  }

  #writeJournal(entry: JournalEntry): void {
    const path = resolveSweepJournalFile(this.#setup.runtime, this.#setup.config);
    if (path === undefined) this.#setup.stderrJournal.append(entry);
    else appendToJournal(path, entry);
  }
}

export function toSweepRequest(spec: SweptSpec): SweepRequest {
  return { ...spec, name: formatTargetName(spec) ?? spec.name };
}

/** Fails on a missing secret at startup, instead of when the first cluster is due. */
async function checkSecrets(setup: Setup): Promise<void> {
  const { notify, live } = setup.config;
  const lists = live.flatMap(({ url, ...rest }) => (url === undefined ? [] : [{ url, ...rest }]));
  for (const endpoint of [...notify, ...lists]) await resolveEndpoint(endpoint, setup);
}
