import PQueue from 'p-queue';
import type { Prices } from '../core/cost/prices.ts';
import { InventoryIndex } from '../core/inventory.ts';
import { type UserMarks, addUserClaims } from '../core/names/user-marks.ts';
import type { Wording } from '../core/phrase.ts';
import type { TargetReport } from '../core/reports/fields.ts';
import { checkClaims, checkScopes } from '../core/provider-checks.ts';
import { formatKind, toPlural } from '../core/words.ts';
import {
  CloudError,
  type Kind,
  type PurgeSetting,
  type QuotaSource,
  type Resource,
  type ScanRequest,
  type ServiceLimits,
  sleep,
  type Session,
  startLifetime,
  untilAborted,
} from '../plugin/index.ts';
import { Deletions } from './execute/deletions.ts';
import { shareRead } from './shared-read.ts';

/**
 * A `Date` header has whole seconds and takes time to arrive, so a smaller difference between the clocks is ignored.
 */
const CLOCK_NOISE_MS = 5000;
/** If teardowns are already waiting for the next scan, it starts after a pause of this many times the last scan's duration. */
const SCAN_PAUSE_FACTOR = 2;
const MAX_SCAN_PAUSE_MS = 60_000;

export interface TargetOptions {
  provider: string;
  /** The target's name in the config. */
  name?: string;
  session: Session;
  limits(service: string): ServiceLimits;
  skip?: readonly string[];
  userMarks?: UserMarks;
  /** What a purge of this provider empties, and the key of the setting that names it. */
  purgeSetting?: PurgeSetting & { key: string };
  prices?: Prices;
  /** Redacts secrets in text that came from a cloud. */
  redact(text: string): string;
  wording: Wording;
  /** Counts, for each service, the requests sent so far and how many of them were throttled. */
  counts?(): Record<string, { requests: number; throttled: number }>;
  /** How far this host's clock is ahead of the cloud's, if a reply has shown it. */
  clockAheadMs?(): number | undefined;
  /** Whether a write that was sent under this signal may have been carried out without a reply that says so. */
  hasLostReply?(signal: AbortSignal): boolean;
  /** Wraps each scan, so that its progress can be shown. */
  trackScan?(scan: () => Promise<InventoryIndex>): Promise<InventoryIndex>;
  onClose?(): Promise<void>;
}

/** One logged-in project, subscription or vCenter. Concurrent teardowns share its scans, request queues and polling. */
export class Target {
  readonly description: TargetReport;
  readonly skipped: readonly string[];
  /** The ordering constraints that this cloud has revealed so far. See `QuirkFound`. */
  readonly quirks = new Set<string>();
  readonly history = { removed: new Set<string>(), failed: new Map<string, string | undefined>() };
  readonly userMarks: UserMarks;
  /** How this run's reports and errors name options. */
  readonly wording: Wording;
  /** See `ScanRequest.clusters`. */
  clusters: readonly string[] = [];
  /** See `ScanRequest.purge`. */
  purge: ScanRequest['purge'];
  /** See `ScanRequest.needsAges`. */
  needsAges = false;
  readonly #options: TargetOptions;
  readonly #life = startLifetime();
  readonly #kinds: ReadonlyMap<string, Kind>;
  readonly #queues = new Map<string, PQueue>();
  readonly #deletions = new Map<Kind, Deletions>();
  readonly #sharedScan = shareRead(
    () => this.#options.trackScan?.(() => this.#scan()) ?? this.#scan(),
    // Many teardowns reach their checks at different times. Without a pause they would keep the cloud busy with scans,
    // and their deletions and polls would have to share the request limits with those.
    (scanMs) => sleep(Math.min(SCAN_PAUSE_FACTOR * scanMs, MAX_SCAN_PAUSE_MS), this.#life.signal),
  );
  /** Whether one of the callers that wait for the next scan needs more than an interim one. */
  #needsFullScan = false;

  constructor(options: TargetOptions) {
    const { provider, name, session, skip = [] } = options;
    this.#options = options;
    this.description = { provider, name, ...session.place };
    this.skipped = skip;
    this.wording = options.wording;
    this.userMarks = options.userMarks ?? {};
    this.#kinds = new Map(session.kinds.map((kind) => [kind.name, kind]));
  }

  /**
   * Returns a scan that starts after this call. Callers that wait at the same time share one scan. For `isInterim`, see
   * `ScanRequest`.
   */
  scan(signal: AbortSignal, { isInterim = false } = {}): Promise<InventoryIndex> {
    this.#needsFullScan ||= !isInterim;
    return untilAborted(this.#sharedScan(), signal);
  }

  /** Builds the request that is passed to every scan and every fresh read. */
  request(signal: AbortSignal): ScanRequest {
    const { history, clusters, purge, needsAges } = this;
    return { skip: new Set(this.skipped), signal, history, clusters, purge, needsAges };
  }

  get kinds(): readonly Kind[] {
    return this.#options.session.kinds;
  }

  get prices(): Prices | undefined {
    return this.#options.prices;
  }

  get address(): Session['address'] {
    return this.#options.session.address;
  }

  get purgeSetting(): TargetOptions['purgeSetting'] {
    return this.#options.purgeSetting;
  }

  get projectName(): string | undefined {
    return this.#options.session.project?.name;
  }

  get projectId(): string | undefined {
    return this.#options.session.project?.id;
  }

  get unsupportedServices(): readonly string[] {
    return this.#options.session.unsupportedServices ?? [];
  }

  /** Returns a skipped service without which a machine, a network or a tag on one of them could go unseen. */
  get skippedVitalService(): string | undefined {
    const { kinds, vitalServices = [] } = this.#options.session;
    const vital = [...kinds.flatMap(({ role, service }) => (role ? [service] : [])), ...vitalServices];
    return this.skipped.find((service) => vital.includes(service));
  }

  quotaSources(): QuotaSource[] {
    return (this.#options.session.quotas?.() ?? []).filter(({ service }) => !this.skipped.includes(service));
  }

  kind(name: string): Kind {
    const kind = this.#kinds.get(name);
    if (!kind) throw new CloudError('fatal', `the provider cannot delete ${toPlural(formatKind(name))}`);
    return kind;
  }

  /** Whether cloudreap can write its own tags on the resource. */
  canLabel(resource: Resource): boolean {
    return resource.host === undefined && this.#kinds.get(resource.kind)?.labeller !== undefined;
  }

  queue(service: string): PQueue {
    const queue = this.#queues.get(service) ?? new PQueue({ concurrency: this.#options.limits(service).concurrency });
    this.#queues.set(service, queue);
    return queue;
  }

  deletions(kind: Kind): Deletions {
    const deletions = this.#deletions.get(kind) ?? new Deletions(kind, this.#life.signal);
    this.#deletions.set(kind, deletions);
    return deletions;
  }

  redact(text: string): string {
    return this.#options.redact(text);
  }

  counts(): Record<string, { requests: number; throttled: number }> {
    return this.#options.counts?.() ?? {};
  }

  get clockAheadMs(): number | undefined {
    return this.#options.clockAheadMs?.();
  }

  hasLostReply(signal: AbortSignal): boolean {
    return this.#options.hasLostReply?.(signal) ?? false;
  }

  /** Returns the time by the cloud's clock, in milliseconds since 1970, as far as its replies have shown it. */
  cloudTime(): number {
    const { clockAheadMs = 0 } = this;
    return Date.now() - (Math.abs(clockAheadMs) > CLOCK_NOISE_MS ? clockAheadMs : 0);
  }

  async close(): Promise<void> {
    this.#life.end();
    try {
      await this.#options.session.close?.();
    } finally {
      await this.#options.onClose?.();
    }
  }

  async #scan(): Promise<InventoryIndex> {
    const isInterim = !this.#needsFullScan;
    this.#needsFullScan = false;
    const found = await this.#options.session.scan({ ...this.request(this.#life.signal), isInterim });
    checkScopes(this.description.provider, found, this.skipped.length > 0);
    checkClaims(this.description.provider, found);
    const gaps = found.gaps.map((gap) => ({ ...gap, message: this.redact(gap.message) }));
    const warnings = found.warnings?.map((warning) => this.redact(warning));
    const resources = found.resources.map((one) => addUserClaims(this.userMarks, one, one.userTags));
    return new InventoryIndex({ ...found, resources, gaps, warnings });
  }
}
