import type { ClusterState } from '../../core/audit/summary.ts';
import { findAnchors, formatBegun, readBegun, moveAnchorLast } from '../../core/guards/begun.ts';
import type { Choice } from '../../core/guards/guards.ts';
import { formatName } from '../../core/inventory.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { createLabelStep, type Step, indexStepsByResource } from '../../core/plan/step.ts';
import type { RunSoFar } from '../../engine/operation.ts';
import { Target } from '../../engine/target.ts';
import { DELETING_KEY, type Resource } from '../../plugin/index.ts';

const formatStepId = ({ key }: Resource): string => `resume:${key}`;

/**
 * Plans the `cloudreap-deleting` tag, which lets a rerun finish the teardown of a cluster that a pattern selected. The
 * tag is written on the resources that outlast the rest of the cluster, which are called anchors.
 */
export class ResumeTag {
  readonly #target: Target;
  readonly #state: ClusterState;
  /** Every resource that has been chosen in this run, by key. */
  readonly #everChosen = new Map<string, Resource>();
  #anchors: readonly Resource[] = [];
  #value = '';

  constructor(target: Target, { state }: Choice) {
    this.#target = target;
    this.#state = state;
  }

  /** Chooses the resources to tag, for a new scan's plan. */
  chooseResources(plan: Plan): void {
    const target = this.#target;
    const canTag = (resource: Resource): boolean => target.canLabel(resource) || this.#takesTeardownNote(resource);
    this.#anchors = findAnchors(plan, canTag, target.history.failed);
    for (const anchor of this.#anchors) this.#everChosen.set(anchor.key, anchor);
    // The tag has whole seconds, and nothing that the scan shows may look newer than it.
    this.#value = formatBegun({ state: this.#state, at: Math.ceil(target.cloudTime() / 1000) * 1000 });
  }

  /** Returns the plan with the tags written first and the anchors deleted last. */
  addTo(plan: Plan): Plan {
    const { failed } = this.#target.history;
    const ordered = this.#anchors.reduce((sofar, anchor) => moveAnchorLast(sofar, anchor, failed), plan);
    const untagged = this.#anchors.filter((anchor) => !readBegun(anchor).some(({ state }) => state === this.#state));
    if (!untagged.length || !plan.steps.length) return ordered;
    const tags = untagged.map((anchor) => this.#createStep(anchor));
    const ids = tags.map(({ id }) => id);
    const steps = ordered.steps.map((step) => ({ ...step, after: [...step.after, ...ids] }));
    return { ...ordered, steps: [...tags, ...steps], removals: indexStepsByResource(steps) };
  }

  /**
   * Returns a note if a tag was refused. The teardown continues without it, but a rerun may then not select what is
   * left.
   */
  describeFailure(run: RunSoFar): string[] {
    const failures = [...this.#everChosen.values()].flatMap((anchor) => {
      const failure = run.findFailure(formatStepId(anchor));
      return failure ? `could not write the tag ${DELETING_KEY} on ${formatName(anchor)}: ${failure.reason}` : [];
    });
    return failures.slice(-1).map((failure) => `${failure}. If the next run skips this cluster, destroy it by its id`);
  }

  #createStep(anchor: Resource): Step {
    const step = createLabelStep(formatStepId(anchor), anchor, { key: DELETING_KEY, value: this.#value });
    return { ...step, action: this.#takesTeardownNote(anchor) ? 'note-teardown' : 'label', isOptional: true };
  }

  #takesTeardownNote({ kind }: Resource): boolean {
    return this.#target.kinds.some(({ name, noteTeardown }) => name === kind && noteTeardown);
  }
}
