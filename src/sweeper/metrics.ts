import { Counter, Gauge, Registry } from 'prom-client';
import { CLUSTER_STATES } from '../core/audit/summary.ts';
import type { AuditPart } from '../core/audit/types.ts';
import { listWaste, sumWaste } from '../core/audit/waste.ts';
import type { Cost } from '../core/reports/fields.ts';
import { findRefusal } from '../core/sweep/result.ts';
import { DUE_STATES, SWEEP_STATES } from '../core/sweep/states.ts';
import type { TargetPass } from './sweeper.ts';

/** The label is not called `service`, because a ServiceMonitor sets that label itself and would rename ours. */
const SERVICE_LABEL = 'cloud_service';
const FAILURE_CAUSES = ['pass', 'gap', 'notice', 'teardown', 'prune', 'purge'] as const;

/** Gauges show each target's latest pass, and counters add up every real one. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #gauges: Gauge[] = [];
  readonly #latest = new Map<string, { pass: TargetPass; lastSuccessAt?: string; endedAt: number }>();
  readonly #leaks = this.#createGauge('leaks', 'Leaked resources in the latest scan.', 'kind', 'producer');
  readonly #clusters = this.#createGauge(
    'clusters',
    'Clusters in the latest scan, by the state of their servers.',
    'state',
  );
  readonly #swept = this.#createGauge('sweep_clusters', 'Clusters by their state in the latest pass.', 'state');
  readonly #due = this.#createGauge(
    'sweep_resources',
    'Resources that are due to be purged, by their state in the latest pass.',
    'state',
  );
  readonly #orphans = this.#createGauge(
    'orphans',
    'Orphans of running clusters that still exist after the latest pass.',
    'kind',
  );
  readonly #quota = {
    used: this.#createGauge('quota_used', 'How much of a quota is used, as reported by the cloud.', 'quota', 'region'),
    limit: this.#createGauge('quota_limit', 'The limit of a quota. Unlimited quotas are left out.', 'quota', 'region'),
    leaks: this.#createGauge('quota_leaks', 'How much of a quota is used by leaked resources.', 'quota', 'region'),
    orphans: this.#createGauge('quota_orphans', 'How much of a quota is used by orphans.', 'quota', 'region'),
    unowned: this.#createGauge('quota_unowned', 'How much of a quota is used by idle resources.', 'quota', 'region'),
    freeable: this.#createGauge('quota_freeable', 'How much of a quota can be freed.', 'quota', 'region'),
  };
  readonly #waste = this.#createGauge('waste_resources', 'Leftovers, orphans and idle resources.', 'kind');
  readonly #untagged = this.#createGauge('untagged_resources', 'Resources in use that have no cluster and no tag.');
  readonly #cost = {
    target: this.#createGauge('monthly_cost', 'What the resources that have a price cost.', 'currency'),
    waste: this.#createGauge('waste_monthly_cost', 'What the waste that has a price costs.', 'currency'),
    cluster: this.#createGauge('cluster_monthly_cost', 'What each cluster costs.', 'cluster_id', 'currency'),
    owner: this.#createGauge('owner_monthly_cost', "What each owner's resources cost.", 'owner', 'currency'),
  };
  readonly #unpriced = this.#createGauge('unpriced_resources', 'Resources that lack a price, in whole or in part.');
  readonly #gaps = this.#createGauge('gaps', 'Listings and reads that failed in the latest scan.');
  readonly #overLimit = this.#createGauge('over_limit', '1 if the latest pass was over a limit, and 0 otherwise.');
  readonly #lastPass = this.#createGauge('last_pass_timestamp_seconds', 'When the latest pass ended.');
  readonly #lastSuccess = this.#createGauge(
    'last_success_timestamp_seconds',
    'When a pass last completed, or 0 if none has.',
  );
  readonly #passes = this.#createCounter('passes', 'Passes, by outcome.', 'outcome');
  readonly #deletions = this.#createCounter(
    'deletions',
    'Resources that were deleted or detached, and verified.',
    'kind',
  );
  readonly #destroyed = this.#createCounter('destroyed_clusters', 'Clusters that were destroyed, and verified.');
  readonly #pruned = this.#createCounter('pruned_orphans', 'Orphans that were deleted, and verified.', 'kind');
  readonly #failures = this.#createCounter(
    'failures',
    'Failed passes, reads, notices, teardowns, prunes and purges.',
    'cause',
  );
  readonly #requests = this.#createCounter('requests', 'Requests sent to the cloud.', SERVICE_LABEL);
  readonly #throttled = this.#createCounter('throttled_requests', 'Requests that the cloud throttled.', SERVICE_LABEL);

  get contentType(): string {
    return this.#registry.contentType;
  }

  observe(pass: TargetPass, dryRun: boolean): void {
    const { name: target, outcome, errors } = pass.target;
    const lastSuccessAt = pass.target.lastSuccessAt ?? this.#latest.get(target)?.lastSuccessAt;
    // Another replica holds this target's lock, and that replica reports its gauges.
    if (outcome === 'busy') this.#latest.delete(target);
    else this.#latest.set(target, { pass, lastSuccessAt, endedAt: Date.now() });
    for (const [service, { requests, throttled }] of Object.entries(pass.requests)) {
      this.#requests.inc({ target, [SERVICE_LABEL]: service }, requests);
      this.#throttled.inc({ target, [SERVICE_LABEL]: service }, throttled);
    }
    const counts = !dryRun && outcome !== 'busy';
    const countInState = (wanted: string): number => pass.clusters.filter(({ state }) => state === wanted).length;
    const failures = {
      pass: Number(errors.length > 0),
      gap: pass.gaps.length,
      notice: pass.failedNotices,
      teardown: countInState('failed'),
      prune: pass.orphans.filter(({ state }) => state === 'failed').length,
      purge: pass.resources?.filter(({ state }) => state === 'failed').length ?? 0,
    };
    for (const cause of FAILURE_CAUSES) this.#failures.inc({ target, cause }, counts ? failures[cause] : 0);
    this.#destroyed.inc({ target }, countInState('destroyed'));
    if (!dryRun) this.#passes.inc({ target, outcome });
    for (const { kind } of pass.orphans.filter(({ state }) => state === 'pruned'))
      for (const counter of [this.#pruned, this.#deletions]) counter.inc({ target, kind });
    for (const { kind, state } of pass.resources ?? [])
      if (state === 'destroyed') this.#deletions.inc({ target, kind });
    for (const { kind, state } of pass.clusters.flatMap(({ report }) => report?.resources ?? [])) {
      if (state === 'deleted' || state === 'detached') this.#deletions.inc({ target, kind });
    }
  }

  /** Removes the gauges of a project that no longer exists. */
  forget(target: string): void {
    this.#latest.delete(target);
  }

  text(): Promise<string> {
    for (const gauge of this.#gauges) gauge.reset();
    for (const [target, { pass, lastSuccessAt, endedAt }] of this.#latest) {
      this.#lastPass.set({ target }, endedAt / 1000);
      this.#lastSuccess.set({ target }, lastSuccessAt ? Date.parse(lastSuccessAt) / 1000 : 0);
      // A target that was not scanned has no figures, which is not the same as zeros.
      if (!pass.audit?.target.reached) continue;
      this.#gaps.set({ target }, pass.gaps.length);
      this.#overLimit.set({ target }, Number(findRefusal(pass.target) !== undefined));
      for (const state of CLUSTER_STATES) this.#clusters.set({ target, state }, 0);
      for (const state of SWEEP_STATES) this.#swept.set({ target, state }, 0);
      for (const { state } of pass.audit.clusters) this.#clusters.inc({ target, state });
      for (const { state } of pass.clusters) this.#swept.inc({ target, state });
      for (const state of pass.resources ? DUE_STATES : []) this.#due.set({ target, state }, 0);
      for (const { state } of pass.resources ?? []) this.#due.inc({ target, state });
      for (const { kind, producer } of pass.audit.leaks) this.#leaks.inc({ target, kind, producer });
      for (const { name: quota, region, ...amounts } of pass.audit.quotas) {
        for (const [key, gauge] of Object.entries(this.#quota)) {
          const amount = amounts[key as 'used' | 'limit'];
          if (amount !== undefined) gauge.set({ target, quota, ...(region && { region }) }, amount);
        }
      }
      this.#setWaste(target, pass.audit);
      for (const { kind } of pass.audit.orphans) this.#orphans.inc({ target, kind });
    }
    return this.#registry.metrics();
  }

  #setWaste(target: string, audit: AuditPart): void {
    for (const { kind } of listWaste(audit)) this.#waste.inc({ target, kind });
    this.#untagged.set({ target }, audit.untagged.length);
    if (!audit.cost) return;
    const { currency, unpriced, byOwner } = audit.cost;
    // What has no price gets no sample, because a sample of 0 would say that it is free.
    const setCost = (gauge: Gauge, { monthlyCost }: Partial<Cost> = {}, labels: object = {}): void => {
      if (monthlyCost !== undefined) gauge.set({ target, ...labels, currency }, monthlyCost);
    };
    this.#unpriced.set({ target }, unpriced);
    setCost(this.#cost.target, audit.cost);
    setCost(this.#cost.waste, sumWaste(audit));
    for (const { id, cost } of audit.clusters) setCost(this.#cost.cluster, cost, { cluster_id: id });
    for (const cost of byOwner) setCost(this.#cost.owner, cost, { owner: cost.owner ?? '' });
  }

  #createGauge(name: string, help: string, ...labels: string[]): Gauge {
    const labelNames = ['target', ...labels];
    const gauge = new Gauge({ name: `cloudreap_${name}`, help, labelNames, registers: [this.#registry] });
    this.#gauges.push(gauge);
    return gauge;
  }

  #createCounter(name: string, help: string, ...labels: string[]): Counter {
    const labelNames = ['target', ...labels];
    return new Counter({ name: `cloudreap_${name}_total`, help, labelNames, registers: [this.#registry] });
  }
}
