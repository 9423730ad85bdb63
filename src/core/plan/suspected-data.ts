// Data that was attached to the cluster's machine and is only suspected is kept, and a person has to decide about it.
import type { History, Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { findKeep, listLabelValues } from '../keep.ts';
import { readSuspectedTag, SUSPECTED_KEY } from '../names/suspected-tag.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { suggestTaking } from '../ownership/suggestions.ts';
import { passAnyOf, passOption, phrase } from '../phrase.ts';
import type { Cause } from './blocks.ts';
import { createLabelStep, type Step, indexStepsByResource } from './step.ts';

const getLabelStepId = ({ key }: Resource): string => `label:${key}`;

/** Finds the suspected data whose last machine this plan deletes, or whose tag says that an earlier run did. */
export function findUndecidedData(
  ownership: Ownership,
  cluster: string,
  removals: ReadonlySet<Resource>,
  failed?: History['failed'],
): Map<Resource, Cause> {
  const { inventory } = ownership;
  const undecided = ownership.listSuspects(cluster).filter((resource) => {
    if (!resource.holdsData || isDecided(ownership, cluster, resource)) return false;
    const machines = inventory.listAttachedMachines(resource);
    if (machines.length) return machines.every((machine) => removals.has(machine));
    return readSuspectedTag(inventory, resource).includes(cluster);
  });
  return new Map(undecided.map((resource) => [resource, describeCause(ownership, cluster, resource, failed)]));
}

/** Whether a person has said that it is the cluster's, or that it is to be kept. */
export function isDecided(ownership: Ownership, cluster: string, resource: Resource): boolean {
  const keeps = [ownership.findKeep(resource), findKeep(resource, [cluster], ownership.policy)];
  return ownership.owns(cluster, resource) || keeps.some((keep) => keep?.type === 'user');
}

function describeCause(ownership: Ownership, cluster: string, resource: Resource, failed?: History['failed']): Cause {
  const suspicion = ownership.findSuspicion(resource, cluster);
  const untagged = failed?.has(getLabelStepId(resource))
    ? '. It could not be tagged, so a later run may not report it'
    : '';
  const toDelete =
    resource.protection?.remedy ??
    suggestTaking(ownership, cluster, resource, (options) => phrase`${passAnyOf(options)} to delete it`);
  return {
    state: 'blocked',
    reason: `${formatName(resource)} holds data and may belong to the cluster, but nothing proves it (${suspicion?.evidence})${untagged}`,
    remedy: phrase`${toDelete}. To keep it, ${passOption('keepData')} or give it a cloudreap-keep tag`,
  };
}

/**
 * Returns the steps that tag this data, and makes the steps that detach it wait for them. A tag that has failed is not
 * tried again, so that it cannot delay the teardown.
 */
export function addSuspectedTags(
  { inventory }: Ownership,
  cluster: string,
  undecided: Iterable<Resource>,
  steps: readonly Step[],
  failed?: History['failed'],
): Step[] {
  const untagged = [...undecided].filter(
    (resource) =>
      !listLabelValues(resource.labels, SUSPECTED_KEY).includes(cluster) && !failed?.has(getLabelStepId(resource)),
  );
  if (!untagged.length) return [];
  const stepsByResource = indexStepsByResource(steps);
  return untagged.map((resource): Step => {
    const id = getLabelStepId(resource);
    const attachments = inventory.incoming(resource).flatMap(({ from }) => (from.host === resource.key ? from : []));
    const detaching = [...inventory.listAttachedMachines(resource), ...attachments].map((one) =>
      stepsByResource.get(one),
    );
    for (const step of new Set(detaching)) step?.after.push(id);
    return createLabelStep(id, resource, { key: SUSPECTED_KEY, value: cluster });
  });
}
