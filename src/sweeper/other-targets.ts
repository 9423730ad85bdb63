import type { TargetConfig } from '../config/config.ts';
import { machinesHidden } from '../engine/audit.ts';
import type { OtherTarget } from '../engine/sweep/elsewhere.ts';
import type { Target } from '../engine/target.ts';
import { messageOf, untilAborted } from '../plugin/index.ts';

const SHARED_FOR_MS = 60_000;

type Connect = (spec: TargetConfig, signal: AbortSignal, work: (target: Target) => Promise<void>) => Promise<void>;

/** Read-only looks at targets, for the passes over other ones. Passes that run side by side share them. */
export class OtherTargets {
  readonly #connect: Connect;
  readonly #looks = new Map<TargetConfig, { startedAt: number; look: Promise<OtherTarget> }>();

  constructor(connect: Connect) {
    this.#connect = connect;
  }

  read(specs: readonly TargetConfig[], signal: AbortSignal): Promise<OtherTarget[]> {
    const looks = specs.map((spec) => {
      const earlier = this.#looks.get(spec);
      if (earlier && performance.now() - earlier.startedAt < SHARED_FOR_MS) return earlier.look;
      const look = this.#look(spec, signal);
      this.#looks.set(spec, { startedAt: performance.now(), look });
      return look;
    });
    return untilAborted(Promise.all(looks), signal);
  }

  forget(): void {
    this.#looks.clear();
  }

  async #look(spec: TargetConfig, signal: AbortSignal): Promise<OtherTarget> {
    const seen: OtherTarget = { name: spec.name, provider: spec.provider };
    try {
      await this.#connect(spec, signal, async (target) => {
        seen.inventory = await target.scan(signal);
        if (machinesHidden(target, seen.inventory)) seen.doubt = 'a gap or a skipped service could hide them';
      });
    } catch (error) {
      seen.doubt = messageOf(error);
    }
    return seen;
  }
}
