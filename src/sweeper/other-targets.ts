import PQueue from 'p-queue';
import type { TargetConfig } from '../config/config.ts';
import { machinesHidden } from '../engine/audit.ts';
import type { OtherTarget } from '../engine/sweep/elsewhere.ts';
import type { Target } from '../engine/target.ts';
import { messageOf, untilAborted, withLifetime } from '../plugin/index.ts';
import { displayName } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import { type Look, withSurvey } from '../targets/survey.ts';

const SHARED_FOR_MS = 60_000;
const SITES_AT_ONCE = 4;

export interface Access {
  runtime: Runtime;
  /** Logs out when the work is done. */
  use(target: Target, work: (target: Target) => Promise<void>): Promise<void>;
}

/** Read-only looks at targets, for the passes over other ones. Passes that run side by side share them. */
export class OtherTargets {
  readonly #access: Access;
  readonly #looks = new Map<TargetConfig, { startedAt: number; look: Promise<OtherTarget[]> }>();

  constructor(access: Access) {
    this.#access = access;
  }

  /** One that has not answered within `patienceMs` is unread, so that it cannot use up the time of the pass. */
  async read(specs: readonly TargetConfig[], signal: AbortSignal, patienceMs: number): Promise<OtherTarget[]> {
    const looks = specs.map((spec) => {
      const earlier = this.#looks.get(spec);
      if (earlier && performance.now() - earlier.startedAt < SHARED_FOR_MS) return earlier.look;
      const look = withLifetime(signal, patienceMs, (life) =>
        withSurvey(spec, this.#access.runtime, life, (sites) =>
          new PQueue({ concurrency: SITES_AT_ONCE }).addAll(sites.map((site) => () => this.#look(site, life))),
        ),
      ).catch((error: unknown) => [{ name: spec.name, provider: spec.provider, doubt: messageOf(error) }]);
      this.#looks.set(spec, { startedAt: performance.now(), look });
      return look;
    });
    return (await untilAborted(Promise.all(looks), signal)).flat();
  }

  forget(): void {
    this.#looks.clear();
  }

  async #look({ spec, open }: Look<TargetConfig>, signal: AbortSignal): Promise<OtherTarget> {
    const seen: OtherTarget = { name: displayName(spec) ?? spec.name, provider: spec.provider };
    try {
      await this.#access.use(await open(signal), async (target) => {
        seen.inventory = await target.scan(signal);
        if (machinesHidden(target, seen.inventory)) seen.doubt = 'a gap or a skipped service could hide them';
      });
    } catch (error) {
      seen.doubt = messageOf(error);
    }
    return seen;
  }
}
