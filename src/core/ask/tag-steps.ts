// A teardown deletes the API server, so it records the cluster's answer in tags before its first deletion.
import { type History, KEEP_KEY, type Resource, STAMP_KEY } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import { isMachine, formatName } from '../inventory.ts';
import { hasKeepTag, MARK_KEY_SEPARATOR } from '../keep.ts';
import { option, phrase, type Phrase } from '../phrase.ts';
import type { Plan } from '../plan/plan.ts';
import { createLabelStep, type Step } from '../plan/step.ts';
import type { Answer } from './answer.ts';
import {
  CONTROLLER_KEY,
  findTagHolder,
  isRecordedController,
  isStamped,
  listControllerNames,
  readRetainedList,
  RETAINED,
  RETAINED_LIST_KEY,
  toListEntry,
} from './records.ts';
import { needsRecord } from './silence.ts';

const AFTER_TAGS = 'wait:answer';

export interface TagOptions {
  answer?: Answer;
  canLabel(resource: Resource): boolean;
  failed?: History['failed'];
  approved?: ReadonlySet<string>;
}

/**
 * Adds the steps that write the tags, and makes every deletion wait for them. A keep tag that fails stops the teardown,
 * since a later run would delete the resource. Any other tag that has failed is not tried again.
 */
export function addAnswerTags(plan: Plan, options: TagOptions): Plan {
  if (plan.refusal !== undefined) return plan;
  const kept = listToKeep(plan, options);
  const removals = plan.steps.filter(({ action }) => action === 'remove');
  const keepTags = kept.filter(({ labels }) => !hasKeepTag(labels)).map(toKeepStep);
  const stamps = removals.length ? listToStamp(plan, options).flatMap((one) => toStampSteps(plan, one, options)) : [];
  const erasable = removals.some(deletesMachine) ? kept.filter(({ tagHazard }) => tagHazard) : [];
  const optional = [...stamps, ...recordOnLastResource(plan, erasable, options)].filter(
    ({ id }) => !options.failed?.has(id),
  );
  const tags = [...keepTags, ...optional];

  const barrier = tags[0] && removals.length ? [toBarrier(tags[0].resource, tags)] : [];
  if (barrier.length) waitForTags(removals, tags);
  return { ...plan, steps: [...tags, ...barrier, ...plan.steps, ...tagAgainAfterMachines(erasable, removals)] };
}

function waitForTags(removals: readonly Step[], tags: readonly Step[]): void {
  const tagIds = new Set(tags.map(({ id }) => id));
  for (const step of removals) {
    step.after.push(AFTER_TAGS);
    // A direct edge from the resource's own tag tells a conditional delete that it has changed since the scan.
    if (tagIds.has(`label:${step.id}`)) step.after.push(`label:${step.id}`);
  }
}

/**
 * Lists the retained resources that need a keep tag. A resource that cannot be tagged needs none if its volume gets the
 * tag, or if no run would delete it, as with vSphere's plain disk files.
 */
function listToKeep({ ownership, cluster }: Plan, { canLabel }: TagOptions): Resource[] {
  const { inventory, policy } = ownership;
  const retained = new Set([...(policy.retained?.keys() ?? [])].flatMap((key) => inventory.get(key) ?? []));
  return [...retained].filter((resource) => {
    const tagHolder = findTagHolder(inventory, resource, canLabel);
    if (tagHolder !== resource && retained.has(tagHolder)) return false;
    return canLabel(resource) || (ownership.owns(cluster, resource) && !resource.protection);
  });
}

/** After an unfinished run, warns about leftovers that could not be tagged, which a rerun would not recognise. */
export function warnOfMissingStamps({ ownership, cluster }: Plan, failed: History['failed']): Phrase[] {
  return [...(ownership.policy.referred?.keys() ?? [])].flatMap((key) => {
    const resource = ownership.inventory.get(key);
    if (!resource || !hasFailedStamp(resource, failed) || isStamped(resource, cluster) || ownership.findKeep(resource))
      return [];
    const include = option('include', resource.id);
    return phrase`warning: could not write the tag ${STAMP_KEY} on ${formatName(resource)}, so the next run will not find it. To delete it, run again with ${include}`;
  });
}

/**
 * Lists the resources that get cloudreap's ownership tag. These are the ones that only the answer shows to be the
 * cluster's and, if the user gave the kubeconfig, the ones that a rerun would otherwise postpone.
 */
function listToStamp(plan: Plan, { answer, canLabel, approved }: TagOptions): Resource[] {
  const { ownership, cluster } = plan;
  if (!answer) return [];
  const withBlockedCopy = findOriginalsOfBlockedCopies(plan);
  const members = ownership
    .listMembers(cluster)
    .filter((member) => canLabel(member) && isMeantToBeDeleted(plan, member) && !withBlockedCopy.has(member.key))
    .filter(({ key }) => approved?.has(key) ?? true);
  const isRequired = answer.isComplete && answer.origin !== 'found';
  const recorded = members.filter(
    (member) => ownership.policy.referred?.has(member.key) || (isRequired && needsRecord(ownership, member)),
  );
  // Data is deleted after the machines, so its tags normally show that the cluster was asked. If there is no data, the
  // machines are tagged instead.
  const needsMachines = isRequired && answer.origin === 'sole' && !recorded.some(({ holdsData }) => holdsData);
  return [...recorded, ...(needsMachines ? members.filter(isMachine) : [])].filter((one) => !isStamped(one, cluster));
}

/** Records the controller name before the ownership tag, or a later scan would read that name as a second owner. */
function toStampSteps({ ownership, cluster }: Plan, resource: Resource, { failed }: TagOptions): Step[] {
  if (hasFailedStamp(resource, failed)) return [];
  const stamp = toLabelStep(resource, STAMP_KEY, cluster);
  const [name = cluster] = ownership.policy.referred?.has(resource.key) ? listControllerNames(resource) : [];
  if (name === cluster || isRecordedController(resource, name)) return [stamp];
  const record = { ...toLabelStep(resource, CONTROLLER_KEY, digest(name)), id: `label-name:${resource.key}` };
  return [record, { ...stamp, after: [record.id] }];
}

function hasFailedStamp({ key }: Resource, failed: History['failed'] | undefined): boolean {
  return [`label:${key}`, `label-name:${key}`].some((id) => failed?.has(id));
}

/**
 * Finds the volumes with a snapshot that another cluster may use. They get no ownership tag, because the tag also tells
 * a rerun that no other cluster uses the volume's snapshots.
 */
function findOriginalsOfBlockedCopies({ blocks }: Plan): Set<string> {
  const blocked = [...blocks].filter(([, { state, blockers }]) => state === 'blocked' && !blockers.length);
  return new Set(blocked.flatMap(([{ purpose }]) => purpose?.copyOf ?? []));
}

/** A resource that is left for a later run needs its tag now, unless it is kept or someone else uses it. */
function isMeantToBeDeleted({ ownership, cluster, blocks }: Plan, resource: Resource): boolean {
  const block = blocks.get(resource);
  if (!block || block.state === 'held') return true;
  return block.blockers.length > 0 && block.blockers.every((blocker) => ownership.owns(cluster, blocker));
}

/**
 * A controller may erase a keep tag just before its machine is deleted. So the retained resources are also listed in a
 * tag on the resource that is deleted last.
 */
function recordOnLastResource(
  { ownership, cluster }: Plan,
  erasable: readonly Resource[],
  { canLabel }: TagOptions,
): Step[] {
  const lastResource = erasable.length
    ? ownership.listMembers(cluster).find((one) => one.last && canLabel(one))
    : undefined;
  if (!lastResource) return [];
  const listed = new Set(readRetainedList(lastResource));
  const entries = new Set([...listed, ...erasable.map(toListEntry)]);
  return entries.size > listed.size
    ? [toLabelStep(lastResource, RETAINED_LIST_KEY, [...entries].join(MARK_KEY_SEPARATOR))]
    : [];
}

/**
 * Writes the keep tags again once the machines, and with them the controllers, are gone. The scan at the end of the
 * round checks these tags too, but that may be much later.
 */
function tagAgainAfterMachines(erasable: readonly Resource[], removals: readonly Step[]): Step[] {
  const [first] = erasable;
  if (!first) return [];
  const barrier = { ...toBarrier(first, removals.filter(deletesMachine)), id: 'wait:controllers' };
  const again = erasable.map((one) => ({ ...toKeepStep(one), id: `relabel:${one.key}`, after: [barrier.id] }));
  return [barrier, ...again];
}

function deletesMachine({ resource, carries }: Step): boolean {
  return isMachine(resource) || carries.some(isMachine);
}

function toKeepStep(resource: Resource): Step {
  return toLabelStep(resource, KEEP_KEY, RETAINED);
}

function toLabelStep(resource: Resource, key: string, value: string): Step {
  return createLabelStep(`label:${resource.key}`, resource, { key, value });
}

function toBarrier(resource: Resource, earlier: readonly Step[]): Step {
  return { id: AFTER_TAGS, action: 'wait', resource, after: earlier.map(({ id }) => id), carries: [] };
}
