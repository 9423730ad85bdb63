// A purge deletes a cluster as a whole or not at all. These are its conditions in addition to the guards.
import type { Resource } from '../../plugin/index.ts';
import { CLUSTER_STATES, standsAlone } from '../audit/summary.ts';
import { findBegun } from '../guards/begun.ts';
import { formatName } from '../inventory.ts';
import { command, phrase } from '../phrase.ts';
import { checkKnownAge } from '../plan/age-limit.ts';
import type { Cause } from '../plan/blocks.ts';
import type { Candidates } from './candidates.ts';
import {
  checkExemption,
  checkProtectingTags,
  describeData,
  describeUnselected,
  isSelected,
  keepBecause,
} from './policy.ts';

/** Lists the clusters that have a resource which the purge selects, and those that it may have left unfinished. */
export function listClustersInScope(candidates: Candidates): string[] {
  const { ownership, scope, policy } = candidates;
  const isCovered = (one: Resource): boolean => scope.locate(one) === 'inside' && isSelected(one, policy);
  return ownership
    .clusters()
    .filter((cluster) => ownership.listMembers(cluster).some(isCovered) || isUnfinished(candidates, cluster));
}

/**
 * Whether a teardown has begun and has deleted all that showed where the cluster was. A vSphere cluster's volumes and
 * tag, for example, outlast its folder.
 */
export function isUnfinished({ ownership, scope }: Candidates, cluster: string): boolean {
  const own = ownership.listMembers(cluster).filter(standsAlone);
  return (
    own.every((one) => scope.locate(one) === 'nowhere') && findBegun(ownership, cluster, CLUSTER_STATES) !== undefined
  );
}

/** Returns the first reason why the purge may not delete one of the resources that the cluster's teardown removes. */
export function checkWholeCluster(
  candidates: Candidates,
  cluster: string,
  removals: readonly Resource[],
): Cause | undefined {
  const { ownership, scope, policy } = candidates;
  // A teardown that has begun is finished, although the dying cluster's controllers have created resources since.
  const hasBegun = findBegun(ownership, cluster, CLUSTER_STATES) !== undefined;
  const checkMember = (resource: Resource): Cause | undefined => {
    if (scope.locate(resource) === 'outside')
      return keepBecause(
        resource,
        `is not in the ${scope.named.noun}`,
        phrase`to delete the whole cluster, run ${command('destroy', cluster)}`,
      );
    const outer = scope.listEnclosing(resource).map((one) => candidates.findKeep(one));
    return (
      checkExemption(resource) ??
      checkProtectingTags(resource, policy.now) ??
      outer.find((keep) => keep !== undefined) ??
      (isSelected(resource, policy) ? undefined : describeUnselected(resource, policy)) ??
      (hasBegun ? undefined : checkKnownAge(resource, policy)) ??
      (resource.holdsData && !policy.data ? describeData(resource) : undefined)
    );
  };
  for (const resource of removals) {
    const cause = standsAlone(resource) ? checkMember(resource) : undefined;
    if (cause) return cause;
  }
  return undefined;
}

/** Names what a blocked resource of the cluster is waiting for. */
export function describeBlock(resource: Resource, cause: Cause): Cause {
  if (!cause.resource || cause.resource === resource) return cause;
  return {
    state: cause.state,
    reason: `${formatName(resource)} is needed by ${formatName(cause.resource)}, which is kept`,
  };
}
