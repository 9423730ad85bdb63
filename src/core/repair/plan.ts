// Plans `cloudreap repair`, which restores missing ownership tags. Such a tag makes other tools delete the resource, so
// a resource that a destroy would keep is never tagged.
import type { Kind, Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { splitTag } from '../names/user-marks.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Block } from '../plan/blocks.ts';
import { type Plan, planCluster } from '../plan/plan.ts';
import type { Refusal } from '../plan/refusal.ts';
import type { Step } from '../plan/step.ts';
import { keptBecause } from '../prune/references.ts';
import { formatKind, toPlural } from '../words.ts';

export type Markers = readonly Pick<Kind, 'name' | 'mark'>[];

/**
 * Takes the plan of a cluster's destroy, and maps each untagged resource to its tag or to the reason why it gets none.
 */
export function chooseOwnershipTags(
  { ownership, cluster, blocks }: Plan,
  kinds: Markers,
): Map<Resource, string | Block> {
  const members = ownership.listMembers(cluster);
  const untagged = members.filter((one) => one.missingMark !== undefined && standsAlone(one));
  if (!untagged.length) return new Map();
  const existingTags = new Set(members.flatMap(({ labels = [] }) => labels.map((label) => label.toLowerCase())));
  const chooseTag = (resource: Resource): string | Block => {
    const block = blocks.get(resource);
    if (block)
      return block.state === 'held' ? block : skip(`a destroy would not delete it, because ${block.cause.reason}`);
    const label = kinds.find(({ name }) => name === resource.kind)?.mark?.label(cluster);
    if (label === undefined)
      return skip(`cloudreap cannot write an ownership tag on ${toPlural(formatKind(resource.kind))}`);
    return existingTags.has(label.toLowerCase())
      ? label
      : skip(`no other resource of cluster ${cluster} has the tag ${label}, so no tool would look for that tag`);
  };
  return new Map(untagged.map((resource) => [resource, chooseTag(resource)]));
}

/** With `approved`, only the resources with those keys are tagged. */
export function planRepair(ownership: Ownership, kinds: Markers, approved?: ReadonlySet<string>): Plan {
  const { cluster = '' } = ownership.policy;
  const tags = new Map<Resource, Step>();
  const blocks = new Map<Resource, Block>();
  let refusal: Refusal | undefined;
  for (const id of cluster ? [cluster] : ownership.clusters()) {
    const teardown = planCluster(ownership, id);
    if (cluster) refusal = teardown.refusal;
    for (const [resource, mark] of chooseOwnershipTags(teardown, kinds)) {
      if (typeof mark !== 'string') blocks.set(resource, mark);
      else if (approved && !approved.has(resource.key))
        blocks.set(resource, skip('it was not in the plan when this run began'));
      else
        tags.set(resource, {
          id: resource.key,
          action: 'mark',
          resource,
          label: splitTag(mark),
          after: [],
          carries: [],
        });
    }
  }
  // The tag lets other tools delete the resource, so it gets the same fresh check as one that is about to be deleted.
  return { cluster, ownership, steps: [...tags.values()], removals: tags, blocks, tags, refusal };
}

function skip(reason: string): Block {
  return { state: 'kept', blockers: [], cause: keptBecause(reason) };
}
