import { Counter, Gauge, Registry } from 'prom-client';
import type { Status } from './status.ts';

const PREFIX = 'cloudreap_controller_';
/** The label is not called `namespace`, because a ServiceMonitor sets that label itself and would rename ours. */
const CLUSTER_LABELS = ['cluster_namespace', 'cluster'];

export class ControllerMetrics {
  readonly #registry = new Registry();
  readonly #leader = this.#createGauge('leader', '1 if this replica holds the lease, and 0 otherwise.');
  readonly #clusters = this.#createGauge('clusters', 'Clusters that the controller follows, by mode.', 'mode');
  readonly #blocked = this.#createGauge(
    'cleanup_blocked',
    '1 for a deleted cluster that the finalizer holds because its cleanup cannot start or finish.',
    ...CLUSTER_LABELS,
    'reason',
  );
  readonly #failing = this.#createGauge(
    'record_failing',
    '1 for a running cluster whose API or cloud login could not be used in the latest try.',
    ...CLUSTER_LABELS,
  );
  readonly cleanups = this.#createCounter('cleanups_total', 'Deleted clusters, by how their cleanup ended.', 'outcome');
  readonly deletions = this.#createCounter(
    'deleted_resources_total',
    'Resources that were deleted or detached, and verified.',
    'provider',
    'kind',
  );

  get contentType(): string {
    return this.#registry.contentType;
  }

  /** `statuses` is undefined for a replica that is not the leader. */
  render(statuses: readonly Status[] | undefined): Promise<string> {
    for (const gauge of [this.#clusters, this.#blocked, this.#failing]) gauge.reset();
    this.#leader.set(statuses ? 1 : 0);
    for (const { namespace, name, mode, reason, isBlocking, isRecordFailing } of statuses ?? []) {
      const labels = { cluster_namespace: namespace, cluster: name };
      if (mode) this.#clusters.inc({ mode });
      if (isBlocking) this.#blocked.set({ ...labels, reason }, 1);
      if (isRecordFailing) this.#failing.set(labels, 1);
    }
    return this.#registry.metrics();
  }

  #createGauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }

  #createCounter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }
}
