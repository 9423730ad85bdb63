import { findAnchors, formatBegun, readBegun, withAnchorLast } from '../../core/guards/begun.ts';
import type { Choice } from '../../core/guards/guards.ts';
import { nameOf } from '../../core/inventory.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { DELETING_KEY, type Resource } from '../../plugin/index.ts';
import { canLabel, tryLabel, tryWrite } from '../../engine/labels.ts';
import type { Target } from '../../engine/target.ts';

/** Keeps the tag that lets a rerun finish a chosen teardown on whatever of the cluster lasts longest. */
export class ResumeTag {
  /** Why the tag could not be written, if it could not. The teardown goes on without it. */
  failure: string | undefined;
  readonly #target: Target;
  readonly #choice: Choice;
  readonly #writes = new Map<string, Promise<void>>();
  #anchors: readonly Resource[] = [];

  constructor(target: Target, choice: Choice) {
    this.#target = target;
    this.#choice = choice;
  }

  /** Picks the resources for a new scan's plan. */
  place(plan: Plan): Plan {
    const target = this.#target;
    const canTag = (resource: Resource): boolean =>
      canLabel(target, resource) ||
      target.kinds.some(({ name, noteTeardown }) => name === resource.kind && noteTeardown);
    this.#anchors = findAnchors(plan, canTag, target.history.failed);
    return this.order(plan);
  }

  /** Makes those resources wait for the others. */
  order(plan: Plan): Plan {
    const { failed } = this.#target.history;
    return this.#anchors.reduce((ordered, anchor) => withAnchorLast(ordered, anchor, failed), plan);
  }

  /** Resolves once each tag is there or has been refused. */
  async ensure(signal: AbortSignal): Promise<void> {
    for (const anchor of this.#anchors) {
      if (readBegun(anchor).some(({ state }) => state === this.#choice.state)) continue;
      if (!this.#writes.has(anchor.key)) this.#writes.set(anchor.key, this.#write(anchor, signal));
      await this.#writes.get(anchor.key);
    }
  }

  async #write(anchor: Resource, signal: AbortSignal): Promise<void> {
    // The tag has whole seconds, and nothing that exists now may look newer than it.
    const at = Math.ceil(this.#target.cloudTime() / 1000) * 1000;
    const value = formatBegun({ state: this.#choice.state, at });
    const { noteTeardown } = this.#target.kind(anchor.kind);
    const refusal = await (noteTeardown
      ? tryWrite(this.#target, anchor, signal, (context) => noteTeardown(anchor, value, context))
      : tryLabel(this.#target, anchor, { key: DELETING_KEY, value }, signal));
    if (refusal) this.failure = `${nameOf(anchor)} could not be tagged ${DELETING_KEY}: ${refusal.reason}`;
  }
}
