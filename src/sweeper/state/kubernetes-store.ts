import { digest } from '../../core/digest.ts';
import type { Documents } from '../../engine/guards/sweep-state.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { ConfigMap } from '../../kubernetes/config-map.ts';
import { createLeaseIdentity, Lease, type LeaseTerms } from '../../kubernetes/lease.ts';
import { Replicas } from '../../kubernetes/replicas.ts';
import { sleep } from '../../plugin/index.ts';
import type { StateStore, TargetLock } from './types.ts';

const YIELD_FRACTION = 0.05;

/**
 * Stores each target's state in a ConfigMap, and locks it with a Lease. A daemon keeps its leases between passes, so
 * that no other replica sweeps the same target in the same tick. It releases those beyond its fair share.
 */
export class KubernetesStore implements StateStore {
  readonly #terms: Omit<LeaseTerms, 'name'>;
  readonly #leases = new Map<string, Lease>();
  readonly #isDaemon: boolean;
  readonly #shared?: { replicas: Replicas; targets: number };

  /** `daemonTargets` lists a daemon's targets. */
  constructor(client: KubernetesClient, durationMs: number, daemonTargets?: readonly string[]) {
    const identity = createLeaseIdentity();
    this.#terms = { client, identity, durationMs };
    if (daemonTargets && daemonTargets.length > 1) {
      const name = `cloudreap-replicas-${digest(daemonTargets.toSorted().join(' '))}`;
      this.#shared = { replicas: new Replicas({ ...this.#terms, name }), targets: daemonTargets.length };
    }
    this.#isDaemon = daemonTargets !== undefined;
  }

  async take(target: string, signal: AbortSignal): Promise<TargetLock | string> {
    for (const [name, lease] of this.#leases) if (lease.signal.aborted) this.#leases.delete(name);
    const yieldMs = this.#terms.durationMs * YIELD_FRACTION;
    let lease = this.#leases.get(target);
    if (!lease) {
      // A replica that already has its fair share of the targets waits, so that the others can acquire this one first.
      if (this.#shared && this.#leases.size >= this.#countFairShare()) await sleep(yieldMs, signal);
      lease = new Lease({ ...this.#terms, name: `cloudreap-${target}` });
      const holder = await lease.acquire(signal);
      if (holder !== undefined) return `another sweep is running: the lease cloudreap-${target} is held by ${holder}`;
      this.#leases.set(target, lease);
    }
    const release = async (): Promise<void> => {
      if (!this.#isDaemon) await this.#release(target);
      // The pause keeps a replica that is still in this tick from sweeping the target again.
      else if (this.#leases.size > this.#countFairShare()) await this.#release(target, 2 * yieldMs);
    };
    return { documents: this.peek(target, lease.signal), signal: lease.signal, release };
  }

  peek(target: string, signal: AbortSignal): Documents {
    const { client } = this.#terms;
    const maps = {
      state: new ConfigMap(client, `cloudreap-state-${target}`),
      preserved: new ConfigMap(client, `cloudreap-preserved-${target}`),
    };
    return {
      where: (name) => maps[name].where,
      async read(name): Promise<string | undefined> {
        const data = await maps[name].read(signal);
        return data && (data[`${name}.json`] ?? '');
      },
      write: (name, text) => maps[name].write({ [`${name}.json`]: text }, signal),
    };
  }

  async close(): Promise<void> {
    this.#shared?.replicas.leave();
    await Promise.all([...this.#leases.keys()].map((target) => this.#release(target)));
    await this.#terms.client.close();
  }

  #countFairShare(): number {
    return this.#shared ? Math.ceil(this.#shared.targets / this.#shared.replicas.count) : 1;
  }

  async #release(target: string, pauseMs?: number): Promise<void> {
    const lease = this.#leases.get(target);
    this.#leases.delete(target);
    await lease?.release(pauseMs);
  }
}
