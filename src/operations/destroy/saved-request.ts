import { findAnswer } from './cluster-plan.ts';
import { describeInclusions } from './inclusions.ts';
import type { DestroyRequest, RequestedCluster } from './request.ts';
import { Teardown } from './teardown.ts';

/** Builds the request that a saved plan stores. It lists the clusters that were selected, and has no pattern. */
export function toSavedRequest(request: DestroyRequest, groups: readonly Teardown[]): DestroyRequest {
  const { isList, keep = [], keepData = false, deleteRetained } = request;
  const ageLimit = groups[0]?.request.ageLimit;
  return { clusters: groups.map(describeCluster), isList, keep, keepData, deleteRetained, ageLimit };
}

function describeCluster({ plan: { cluster, ownership }, request }: Teardown): RequestedCluster {
  const { aliases = [], include = [] } = ownership.policy;
  const { criteria } = request;
  const answer = findAnswer(request);
  return {
    id: cluster,
    aliases,
    included: describeInclusions(ownership.inventory, { cluster, aliases }, include),
    criteria: criteria && { states: criteria.states, minAgeMs: criteria.minAgeMs },
    answer: answer && { referrers: answer.referrers, isComplete: answer.isComplete },
  };
}
