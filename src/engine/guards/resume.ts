import { findAnchor, formatBegun, readBegun, withAnchorLast } from '../../core/guards/begun.ts';
import type { Choice } from '../../core/guards/guards.ts';
import { nameOf } from '../../core/inventory.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { DELETING_KEY, type Resource } from '../../plugin/index.ts';
import { canLabel, writeLabel } from '../labels.ts';
import type { Target } from '../target.ts';

/** Keeps the tag that lets a rerun finish a chosen teardown on the resource that is deleted last. */
export class ResumeTag {
  /** Why the tag could not be written, if it could not. The teardown goes on without it. */
  failure: string | undefined;
  readonly #target: Target;
  readonly #choice: Choice;
  readonly #writes = new Map<string, Promise<void>>();
  #anchor: Resource | undefined;

  constructor(target: Target, choice: Choice) {
    this.#target = target;
    this.#choice = choice;
  }

  /** Picks the resource for a new scan's plan. */
  place(plan: Plan): Plan {
    const target = this.#target;
    // A single deletion cannot be interrupted halfway.
    const isSingle = plan.steps.length === 1 && !plan.steps[0]?.resource.running;
    const anchor = isSingle ? undefined : findAnchor(plan, (one) => canLabel(target, one), target.history.failed);
    this.#anchor = anchor?.resource;
    return this.order(plan);
  }

  /** Makes that resource wait for the others. */
  order(plan: Plan): Plan {
    const anchor = plan.steps.find(({ action, resource }) => action === 'remove' && resource === this.#anchor);
    return withAnchorLast(plan, anchor, this.#target.history.failed);
  }

  /** Resolves once the tag is there or has been refused. */
  async ensure(signal: AbortSignal): Promise<void> {
    const anchor = this.#anchor;
    if (!anchor || readBegun(anchor).some(({ state }) => state === this.#choice.state)) return;
    if (!this.#writes.has(anchor.key)) this.#writes.set(anchor.key, this.#write(anchor, signal));
    await this.#writes.get(anchor.key);
  }

  async #write(anchor: Resource, signal: AbortSignal): Promise<void> {
    // The tag has whole seconds, and nothing that exists now may look newer than it.
    const at = Math.ceil(this.#target.cloudTime() / 1000) * 1000;
    const label = { key: DELETING_KEY, value: formatBegun({ state: this.#choice.state, at }) };
    const reason = await writeLabel(this.#target, anchor, label, signal);
    if (reason !== undefined) this.failure = `${nameOf(anchor)} could not be tagged ${DELETING_KEY}: ${reason}`;
  }
}
