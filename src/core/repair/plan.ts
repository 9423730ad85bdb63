// Which missing marks may be put back. A mark makes other tools delete, so whatever a destroy would leave gets none.
import type { Kind, Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Hold } from '../plan/holds.ts';
import { type Plan, planCluster } from '../plan/plan.ts';
import type { Step } from '../plan/steps.ts';
import { stays } from '../prune/references.ts';

export interface RepairPlan extends Plan {
  /** For each step's resource, the label that it gets. */
  marks: Map<Resource, string>;
}

export type Markers = readonly Pick<Kind, 'name' | 'mark'>[];

/** From the plan of a cluster's destroy: each resource that lacks a mark, with that mark or why it gets none. */
export function marksFor({ ownership, cluster, holds }: Plan, kinds: Markers): Map<Resource, string | Hold> {
  const members = ownership.membersOf(cluster);
  const unmarked = members.filter((one) => one.missingMark !== undefined && standsAlone(one));
  const borne = new Set(
    unmarked.length ? members.flatMap(({ labels = [] }) => labels.map((label) => label.toLowerCase())) : [],
  );
  const left = (reason: string): Hold => ({ state: 'kept', holders: [], cause: stays(reason) });
  const markOf = (resource: Resource): string | Hold => {
    const hold = holds.get(resource);
    if (hold) return hold.state === 'held' ? hold : left(`a destroy would leave it: ${hold.cause.reason}`);
    const label = kinds.find(({ name }) => name === resource.kind)?.mark?.label(cluster);
    if (label === undefined) return left(`a ${resource.kind} cannot be marked`);
    return borne.has(label.toLowerCase())
      ? label
      : left(`nothing of ${cluster} bears ${label}, so no tool looks for it`);
  };
  return new Map(unmarked.map((resource) => [resource, markOf(resource)]));
}

export function planRepair(ownership: Ownership, kinds: Markers): RepairPlan {
  const { cluster = '' } = ownership.policy;
  const plan: RepairPlan = { cluster, ownership, steps: [], going: new Map(), holds: new Map(), marks: new Map() };
  for (const id of cluster ? [cluster] : ownership.clusters()) {
    const teardown = planCluster(ownership, id);
    if (cluster) plan.refusal = teardown.refusal;
    for (const [resource, mark] of marksFor(teardown, kinds)) {
      if (typeof mark !== 'string') {
        plan.holds.set(resource, mark);
        continue;
      }
      const step: Step = { id: resource.key, action: 'mark', resource, after: [], carries: [] };
      plan.steps.push(step);
      plan.going.set(resource, step);
      plan.marks.set(resource, mark);
    }
  }
  return plan;
}
