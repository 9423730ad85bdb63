// One step of a plan, and the helpers that any planner needs for its steps.
import type { Resource } from '../../plugin/index.ts';
import { listLabelValues } from '../keep.ts';

export interface Step {
  /** A removal's id is its resource's key. */
  id: string;
  /**
   * - `remove` deletes or detaches the resource.
   * - `stamp` writes cloudreap's ownership tag, and `mark` puts back the tag that its producer should have written.
   * - `label` writes or removes any other of cloudreap's tags, and `note-teardown` writes one beside a borrowed tag.
   * - `create-tag-holder` creates a resource beside this one, whose only job is to hold such tags.
   * - `wait` sends nothing. It ends when the steps before it have, and its resource is one of theirs.
   */
  action: 'remove' | 'stamp' | 'mark' | 'label' | 'note-teardown' | 'create-tag-holder' | 'wait';
  resource: Resource;
  /** The tag that the step writes. A `label` step without a value removes the key. */
  label?: { key: string; value?: string };
  /** An optional step is tried once in a run, and the steps that wait for it go ahead even if it fails. */
  isOptional?: boolean;
  after: string[];
  /** What goes with it and has no step of its own. */
  carries: Resource[];
}

export function indexStepsByResource(steps: readonly Step[]): Map<Resource, Step> {
  const removals = new Map<Resource, Step>();
  for (const step of steps) {
    if (step.action === 'remove') for (const resource of [step.resource, ...step.carries]) removals.set(resource, step);
  }
  return removals;
}

export function createLabelStep(id: string, resource: Resource, label: NonNullable<Step['label']>): Step {
  return { id, action: 'label', resource, label, after: [], carries: [] };
}

/** The step's tag as `Resource.labels` shows it. */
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

/** The other steps, which no longer wait for the omitted ones. */
export function omitSteps(steps: readonly Step[], isOmitted: (step: Step) => boolean): readonly Step[] {
  const omitted = new Set(steps.filter(isOmitted).map(({ id }) => id));
  if (!omitted.size) return steps;
  return steps
    .filter(({ id }) => !omitted.has(id))
    .map((step) => ({ ...step, after: step.after.filter((id) => !omitted.has(id)) }));
}
