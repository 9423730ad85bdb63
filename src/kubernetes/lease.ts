import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { z } from 'zod';
import { hasStatus, LONGEST_TIMER_MS, sleep, startLifetime } from '../plugin/index.ts';
import { type KubernetesClient, createMetadata, objectMeta } from './client.ts';

/**
 * Without a renewal, the holder stops work after this fraction of the lease's duration. The rest is a safety margin.
 */
const USABLE_FRACTION = 0.6;
const RENEWAL_FRACTION = 0.1;
const RELEASE_TIMEOUT_MS = 3000;

const leaseObject = z.looseObject({
  metadata: objectMeta,
  spec: z
    .looseObject({
      holderIdentity: z.string().optional(),
      leaseDurationSeconds: z.number().optional(),
      renewTime: z.string().optional(),
      leaseTransitions: z.number().optional(),
    })
    .default({}),
});

type LeaseObject = z.output<typeof leaseObject>;

export interface LeaseTerms {
  client: KubernetesClient;
  name: string;
  identity: string;
  durationMs: number;
}

/** Returns a name for this process as the holder of leases. */
export function createLeaseIdentity(): string {
  return `${hostname().replace(/[^\w.-]/g, '-')}_${process.pid}_${randomBytes(4).toString('hex')}`;
}

/** Kubernetes wants six digits after the second. */
const formatMicroTime = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');

/** A coordination.k8s.io Lease that renews itself while it is held. */
export class Lease {
  readonly #terms: LeaseTerms;
  readonly #collection: string;
  readonly #lifetime = startLifetime();
  #expiry: NodeJS.Timeout | undefined;

  constructor(terms: LeaseTerms) {
    this.#terms = terms;
    this.#collection = `/apis/coordination.k8s.io/v1/namespaces/${terms.client.namespace}/leases`;
  }

  /** Aborts before anyone else can take the lease. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  /** Acquires the lease and returns undefined. If someone else holds it, this returns the holder's name. */
  async acquire(signal: AbortSignal): Promise<string | undefined> {
    const { client, name, identity } = this.#terms;
    const seen = (await this.#read(signal)) ?? { metadata: createMetadata(name), spec: {} };
    const { holderIdentity, renewTime = '', leaseDurationSeconds = 0, leaseTransitions = -1 } = seen.spec;
    const isHeld = Date.parse(renewTime) + leaseDurationSeconds * 1000 > client.now();
    if (holderIdentity && holderIdentity !== identity && isHeld) return holderIdentity;
    const spec = { ...seen.spec, acquireTime: formatMicroTime(client.now()), leaseTransitions: leaseTransitions + 1 };
    try {
      await this.#writeAsHolder({ ...seen, spec }, signal);
    } catch (error) {
      if (hasStatus(error, 409)) return 'another replica';
      throw error;
    }
    void this.#keepRenewing();
    return undefined;
  }

  /**
   * Releases the lease, but lets nobody acquire it for `pauseMs`. If the release fails, the lease expires by itself.
   */
  async release(pauseMs = 0): Promise<void> {
    this.#lose('it was released');
    const { signal, end } = startLifetime(undefined, RELEASE_TIMEOUT_MS);
    const clear = async (): Promise<void> => {
      const seen = await this.#read(signal);
      if (seen?.spec.holderIdentity !== this.#terms.identity) return;
      const pause = { holderIdentity: 'a hand-over', ...this.#buildPeriod(pauseMs) };
      const free = { ...seen, spec: { ...seen.spec, ...(pauseMs ? pause : { holderIdentity: '' }) } };
      await this.#terms.client.store(this.#collection, free, leaseObject, signal);
    };
    // The first try can conflict with a renewal that was already in flight, so there is a second.
    await clear()
      .catch(clear)
      .catch(() => {});
    end();
  }

  #read(signal: AbortSignal): Promise<LeaseObject | undefined> {
    return this.#terms.client.get(`${this.#collection}/${this.#terms.name}`, leaseObject, signal);
  }

  /** The server's time is rounded down, so the others wait one more second. */
  #buildPeriod(ms: number): LeaseObject['spec'] {
    return { leaseDurationSeconds: Math.ceil(ms / 1000) + 1, renewTime: formatMicroTime(this.#terms.client.now()) };
  }

  async #writeAsHolder(seen: LeaseObject, signal: AbortSignal): Promise<void> {
    const { client, identity, durationMs } = this.#terms;
    const sentAt = performance.now();
    const held = { ...seen, spec: { ...seen.spec, ...this.#buildPeriod(durationMs), holderIdentity: identity } };
    await client.store(this.#collection, held, leaseObject, signal);
    clearTimeout(this.#expiry);
    if (this.signal.aborted) return;
    const leftMs = sentAt + durationMs * USABLE_FRACTION - performance.now();
    this.#expiry = setTimeout(() => this.#lose('it could not be renewed in time'), Math.min(leftMs, LONGEST_TIMER_MS));
  }

  async #keepRenewing(): Promise<void> {
    const { signal } = this;
    while (!signal.aborted) {
      try {
        await sleep(this.#terms.durationMs * RENEWAL_FRACTION, signal);
        const seen = await this.#read(signal);
        if (seen?.spec.holderIdentity === this.#terms.identity) await this.#writeAsHolder(seen, signal);
        else this.#lose('another replica took it, or it was deleted');
      } catch {
        // The renewal is retried until the expiry timer ends the lease.
      }
    }
  }

  #lose(reason: string): void {
    clearTimeout(this.#expiry);
    this.#lifetime.end(new Error(`the lease ${this.#terms.name} was lost: ${reason}`));
  }
}
