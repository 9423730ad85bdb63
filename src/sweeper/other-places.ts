import PQueue from 'p-queue';
import type { TargetConfig } from '../config/config.ts';
import type { Memory, OtherTarget } from '../core/guards/facts.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { describeOtherTarget, describeUnreached } from '../engine/guards/facts.ts';
import { shareRead } from '../engine/shared-read.ts';
import type { Target } from '../engine/target.ts';
import { messageOf, untilAborted, withLifetime } from '../plugin/index.ts';
import { formatTargetName } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import { type DiscoveredTarget, withDiscovery } from '../targets/survey.ts';

const SHARED_FOR_MS = 60_000;
const MAX_CONCURRENT_SITES = 4;

export interface Access {
  runtime: Runtime;
  /** Logs out when the work is done. */
  use(target: Target, work: (target: Target) => Promise<void>): Promise<void>;
}

export interface PlacesRequest {
  keep: Ownership['policy']['keep'];
  /**
   * A target that has not answered within this time counts as unreachable, so that it cannot use up the whole run's
   * timeout.
   */
  timeoutMs: number;
  isFresh?: boolean;
}

type Places = Omit<OtherTarget, 'isSameTarget'>[];

interface Reader {
  read(request: PlacesRequest, signal: AbortSignal): Promise<Places>;
  latest?: { startedAt: number; places: Promise<Places> };
}

/**
 * Scans the config's targets, read-only, for the guards of a run in another target. Concurrent runs share these scans.
 */
export class OtherPlaces {
  readonly #access: Access;
  readonly #readMemory: (spec: TargetConfig, placeId: string, signal: AbortSignal) => Promise<Memory>;
  readonly #readers = new Map<TargetConfig, Reader>();

  /** `readMemory` returns what earlier sweeps have stored about one project, subscription or vCenter. */
  constructor(
    access: Access,
    readMemory: (spec: TargetConfig, placeId: string, signal: AbortSignal) => Promise<Memory>,
  ) {
    this.#access = access;
    this.#readMemory = readMemory;
  }

  /** Returns a scan of every project, subscription or vCenter that the target covers. */
  read(spec: TargetConfig, request: PlacesRequest, signal: AbortSignal): Promise<Places> {
    const reader: Reader = this.#readers.get(spec) ?? { read: shareRead((...args) => this.#scanAll(spec, ...args)) };
    this.#readers.set(spec, reader);
    if (request.isFresh) return untilAborted(reader.read(request, signal), signal);
    if (!reader.latest || performance.now() - reader.latest.startedAt >= SHARED_FOR_MS)
      reader.latest = { startedAt: performance.now(), places: reader.read(request, signal) };
    return untilAborted(reader.latest.places, signal);
  }

  forget(): void {
    this.#readers.clear();
  }

  #scanAll(spec: TargetConfig, request: PlacesRequest, signal: AbortSignal): Promise<Places> {
    return withLifetime(signal, request.timeoutMs, (lifetime) =>
      withDiscovery(spec, this.#access.runtime, lifetime, (sites) =>
        new PQueue({ concurrency: MAX_CONCURRENT_SITES }).addAll(
          sites.map((site) => () => this.#scan(site, request, lifetime)),
        ),
      ),
    ).catch((error: unknown) => [this.#describeFailure(spec, error)]);
  }

  async #scan(
    { spec, open }: DiscoveredTarget<TargetConfig>,
    { keep }: PlacesRequest,
    signal: AbortSignal,
  ): Promise<Places[number]> {
    try {
      let place: Places[number] | undefined;
      await this.#access.use(await open(signal), async (target) => {
        // Only the projects of one target share their protection and their limits.
        const memory = spec.site && (await this.#readMemory(spec, target.description.id, signal));
        place = describeOtherTarget(target, new Ownership(await target.scan(signal), { keep }), memory);
      });
      return place as Places[number];
    } catch (error) {
      return this.#describeFailure(spec, error);
    }
  }

  #describeFailure(spec: TargetConfig, error: unknown): Places[number] {
    const message = this.#access.runtime.secrets.redact(messageOf(error));
    return describeUnreached(formatTargetName(spec) ?? spec.name, spec.provider, message);
  }
}
