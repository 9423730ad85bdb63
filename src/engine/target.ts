import PQueue from 'p-queue';
import { Estate } from '../core/inventory.ts';
import type { TargetReport } from '../core/plan/result.ts';
import { checkScopes } from '../core/scopes.ts';
import { CloudError, type Kind, type ServiceLimits, type Session } from '../plugin/index.ts';
import { Poller } from './execute/poller.ts';
import { openScope, untilAborted } from './signals.ts';

export interface TargetOptions {
  provider: string;
  /** Its name in the config. */
  name?: string;
  session: Session;
  limits(service: string): ServiceLimits;
  skip?: readonly string[];
  /** Blanks secrets in text that came from a cloud. */
  redact?(text: string): string;
  /** Requests sent so far, and how many of them were throttled, by service. */
  counts?(): Record<string, { requests: number; throttled: number }>;
  /** How far this host's clock is ahead of the cloud's, if a reply has shown it. */
  clockAheadMs?(): number | undefined;
  onClose?(): Promise<void>;
}

/** One logged-in project, subscription or vCenter. Clusters that go side by side share its scans, queues and polls. */
export class Target {
  readonly description: TargetReport;
  readonly skipped: readonly string[];
  /** What this cloud has shown about the order that it needs. */
  readonly quirks = new Set<string>();
  readonly #options: TargetOptions;
  readonly #life = openScope();
  readonly #kinds: ReadonlyMap<string, Kind>;
  readonly #queues = new Map<string, PQueue>();
  readonly #pollers = new Map<Kind, Poller>();
  #lastScan: Promise<unknown> = Promise.resolve();
  #nextScan: Promise<Estate> | undefined;

  constructor(options: TargetOptions) {
    const { provider, name, session, skip = [] } = options;
    this.#options = options;
    this.description = { provider, name, ...session.place };
    this.skipped = skip;
    this.#kinds = new Map(session.kinds.map((kind) => [kind.name, kind]));
  }

  /** A scan that starts after this call. Callers that wait at the same time share one. */
  scan(signal: AbortSignal): Promise<Estate> {
    if (!this.#nextScan) {
      this.#nextScan = this.#lastScan.then(() => {
        this.#nextScan = undefined;
        return this.#scan();
      });
      this.#lastScan = this.#nextScan.then(ignore, ignore);
    }
    return untilAborted(this.#nextScan, signal);
  }

  get kinds(): readonly Kind[] {
    return this.#options.session.kinds;
  }

  /** The services without which a machine, a network or a mark on one could go unseen. */
  get vitalServices(): string[] {
    const { kinds, vitalServices = [] } = this.#options.session;
    return [...kinds.flatMap(({ role, service }) => (role ? [service] : [])), ...vitalServices];
  }

  kind(name: string): Kind {
    const kind = this.#kinds.get(name);
    if (!kind) throw new CloudError('fatal', `the provider cannot remove a ${name}`);
    return kind;
  }

  queue(service: string): PQueue {
    const queue = this.#queues.get(service) ?? new PQueue({ concurrency: this.#options.limits(service).concurrency });
    this.#queues.set(service, queue);
    return queue;
  }

  poller(kind: Kind): Poller {
    const poller = this.#pollers.get(kind) ?? new Poller(kind, this.#life.signal);
    this.#pollers.set(kind, poller);
    return poller;
  }

  redact(text: string): string {
    return this.#options.redact?.(text) ?? text;
  }

  counts(): Record<string, { requests: number; throttled: number }> {
    return this.#options.counts?.() ?? {};
  }

  get clockAheadMs(): number | undefined {
    return this.#options.clockAheadMs?.();
  }

  async close(): Promise<void> {
    this.#life.end();
    try {
      await this.#options.session.close?.();
    } finally {
      await this.#options.onClose?.();
    }
  }

  async #scan(): Promise<Estate> {
    const inventory = await this.#options.session.scan({ skip: new Set(this.skipped), signal: this.#life.signal });
    checkScopes(this.description.provider, inventory, this.skipped.length > 0);
    const gaps = inventory.gaps.map((gap) => ({ ...gap, message: this.redact(gap.message) }));
    return new Estate({ ...inventory, gaps, warnings: inventory.warnings?.map((warning) => this.redact(warning)) });
  }
}

function ignore(): void {}
