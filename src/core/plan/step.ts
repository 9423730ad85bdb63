// One step of a plan, and the helpers that any planner needs for its steps.
import type { Resource } from '../../plugin/index.ts';
import { listLabelValues } from '../keep.ts';

export interface Step {
  /** A removal's id is its resource's key. */
  id: string;
  /**
   * - `remove` deletes or detaches the resource.
   * - `stamp` writes cloudreap's ownership tag.
   * - `mark` restores the ownership tag that the resource's creator should have written.
   * - `label` writes or removes any other of cloudreap's tags.
   * - `note-teardown` records that a teardown has begun, next to the cluster's tag on a borrowed resource.
   * - `create-tag-holder` creates a resource next to this one, whose only job is to hold cloudreap's tags.
   * - `wait` sends no request. It finishes when the steps that it waits for do, and its resource is one of theirs.
   */
  action: 'remove' | 'stamp' | 'mark' | 'label' | 'note-teardown' | 'create-tag-holder' | 'wait';
  resource: Resource;
  /** The tag that the step writes. A `label` step without a value removes the key. */
  label?: { key: string; value?: string };
  /** An optional step is tried once in a run, and the steps that wait for it go ahead even if it fails. */
  isOptional?: boolean;
  /** The ids of the steps that must finish first. */
  after: string[];
  /** The resources that the cloud deletes along with this one. They have no step of their own. */
  carries: Resource[];
}

export function indexStepsByResource(steps: readonly Step[]): Map<Resource, Step> {
  const removals = new Map<Resource, Step>();
  for (const step of steps) {
    if (step.action !== 'remove') continue;
    for (const resource of [step.resource, ...step.carries]) removals.set(resource, step);
  }
  return removals;
}

export function createLabelStep(id: string, resource: Resource, label: NonNullable<Step['label']>): Step {
  return { id, action: 'label', resource, label, after: [], carries: [] };
}

/** Formats the step's tag as it appears in `Resource.labels`. */
export function formatTag({ label }: Step): string | undefined {
  return label?.value === undefined ? label?.key : `${label.key}=${label.value}`;
}

/** Whether a later scan's resource shows that the step's tag has been written or removed. */
export function showsTagChange(step: Step, { labels = [] }: Resource): boolean {
  // A cloud that cannot remove a key gives it the value `false`.
  if (step.action === 'label' && step.label?.value === undefined)
    return listLabelValues(labels, step.label?.key ?? '').every((value) => value === 'false');
  return labels.some((label) => label.toLowerCase() === formatTag(step)?.toLowerCase());
}

/** Returns the steps without the omitted ones, and without any dependency on them. */
export function omitSteps(steps: readonly Step[], isOmitted: (step: Step) => boolean): readonly Step[] {
  const omitted = new Set(steps.filter(isOmitted).map(({ id }) => id));
  if (!omitted.size) return steps;
  return steps
    .filter(({ id }) => !omitted.has(id))
    .map((step) => ({ ...step, after: step.after.filter((id) => !omitted.has(id)) }));
}
