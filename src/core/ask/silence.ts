// Decides which deletions are postponed when the API server of a kubeconfig that the user gave does not answer. The
// same command must be able to finish a teardown that has already deleted the API server. So only the resources with no
// record of an earlier answer are postponed.
import type { Resource } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Cause } from '../plan/blocks.ts';
import { type Answer, describeUnknownPolicies } from './answer.ts';
import { findTagHolder, hasRetainedTag, isRetainable, isStamped } from './records.ts';

export interface Silence {
  cause: Cause & { remedy: string };
  /** The data and addresses that the cluster may want to keep. */
  undecided: Resource[];
  /** If this is set, nothing is deleted, because the cluster could never be asked again once its machines were gone. */
  blocksEverything: boolean;
}

export function judgeSilence(
  ownership: Ownership,
  cluster: string,
  answer: Answer | undefined,
  canLabel: (resource: Resource) => boolean,
): Silence | undefined {
  const reason = describeUnknownPolicies(answer);
  if (!answer || reason === undefined || answer.origin === 'found') return undefined;
  const members = ownership.listMembers(cluster);
  const undecided = members.filter((resource) => {
    const holder = findTagHolder(ownership.inventory, resource, canLabel);
    return needsRecord(ownership, resource) && canLabel(holder) && !isStamped(holder, cluster);
  });
  // A cluster with no known data may still have some under the default controller name.
  const isUnasked = answer.origin === 'sole' && !wasAsked(members, cluster);
  const blocksEverything = members.some(isMachine) && (undecided.length > 0 || isUnasked);
  const remedy =
    "run again when the cluster's API server answers. To continue without the reclaim policies, leave out that kubeconfig";
  return { cause: { state: 'held', reason, remedy, isGap: true }, undecided, blocksEverything };
}

/**
 * Whether the resource may be deleted only after the cluster has answered, so that the answer must be recorded on it.
 */
export function needsRecord(ownership: Ownership, resource: Resource): boolean {
  return (
    isRetainable(resource) &&
    !resource.automatic &&
    !ownership.findKeep(resource) &&
    ownership.getAttribution(resource)?.basis !== 'included'
  );
}

function wasAsked(members: readonly Resource[], cluster: string): boolean {
  return members.some(
    (member) => hasRetainedTag(member) || ((isMachine(member) || member.holdsData) && isStamped(member, cluster)),
  );
}
