import type { SavedAnswer } from '../core/ask/answer.ts';
import { type InventoryIndex, nameOf } from '../core/inventory.ts';
import type { KeepPolicy } from '../core/keep.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import type { Plan } from '../core/plan/plan.ts';
import { type ClusterReport, describeResource } from '../core/report/describe.ts';
import type { Inclusion, SavedConnection, SavedPlan } from '../core/plan/saved-plan.ts';
import { UsageError } from '../plugin/index.ts';
import { type ClusterRequest, findAnswer, type NamedRequest } from '../operations/destroy/cluster-plan.ts';
import type { Target } from './target.ts';

export function toSavedPlan(
  plan: Plan,
  request: ClusterRequest,
  report: ClusterReport,
  connection: SavedConnection,
  now: number,
): SavedPlan {
  const { cluster, ownership } = plan;
  const { aliases = [], include = [], keep = [], keepData = false } = ownership.policy;
  return {
    schemaVersion: 1,
    type: 'saved-plan',
    createdAt: new Date(now).toISOString(),
    cluster,
    tags: report.tags,
    target: report.target,
    connection,
    aliases: [...aliases],
    include: inclusionsOf(ownership.inventory, { cluster, aliases }, [...include]),
    keep: [...keep],
    keepData,
    deleteRetained: request.deleteRetained,
    answer: toSavedAnswer(request),
    outcome: report.outcome,
    gaps: report.gaps,
    resources: report.resources,
  };
}

export function toSavedAnswer(request: ClusterRequest): SavedAnswer | undefined {
  const answer = findAnswer(request);
  return answer && { referrers: answer.referrers, isComplete: answer.isComplete };
}

/** Whose these are when nobody includes them. What the scan lacks is left out. */
function inclusionsOf(
  inventory: InventoryIndex,
  { cluster, aliases }: ClusterRequest,
  keys: readonly string[],
): Inclusion[] {
  const resources = keys.flatMap((key) => inventory.get(key) ?? []);
  if (!resources.length) return [];
  const ownership = new Ownership(inventory, { cluster, aliases });
  return resources.map((resource) => ({
    key: resource.key,
    owners: (ownership.attributionOf(resource)?.owners ?? []).filter((owner) => owner !== cluster).sort(),
  }));
}

export function checkSamePlace({ description: reached }: Target, { target: planned }: Pick<SavedPlan, 'target'>): void {
  if (reached.provider === planned.provider && reached.id === planned.id) return;
  throw new UsageError(
    `the plan is for ${planned.label} (${planned.id}), but this login reached ${reached.label} (${reached.id}); nothing was changed`,
  );
}

/** What a saved plan still approves as of a fresh scan. Keep rules from then and from now both hold. */
export function requestToApply(saved: SavedPlan, inventory: InventoryIndex, now: KeepPolicy = {}): NamedRequest {
  const { cluster, aliases } = saved;
  const ownersThen = new Map(saved.include.map(({ key, owners }) => [key, owners.toSorted().join('\n')]));
  // A person named it for what it was. With another owner it is no longer that.
  const include = inclusionsOf(inventory, { cluster, aliases }, [...ownersThen.keys()]).flatMap(({ key, owners }) =>
    ownersThen.get(key) === owners.join('\n') ? [key] : [],
  );
  return {
    cluster,
    aliases,
    include,
    keep: [...saved.keep, ...(now.keep ?? [])],
    keepData: saved.keepData || now.keepData,
    deleteRetained: saved.deleteRetained,
    approved: new Set(saved.resources.flatMap(({ key, state }) => (state === 'planned' ? [key] : []))),
  };
}

/** Adds to a report how the cluster differs from the saved plan. `plan` is the first that `requestToApply` led to. */
export function withDrift(report: ClusterReport, saved: SavedPlan, plan: Plan): ClusterReport {
  const { ownership, cluster } = plan;
  const listed = new Set(report.resources.map(({ key }) => key));
  const [resources, notes] = [[...report.resources], [...report.notes]];
  for (const { key, state } of saved.resources) {
    const resource = state === 'planned' ? ownership.inventory.get(key) : undefined;
    if (!resource) continue;
    const change = ownership.owns(cluster, resource)
      ? ownership.keepOf(resource)?.reason
      : "is no longer the cluster's";
    if (change === undefined) continue;
    notes.push(`skipped ${nameOf(resource)}, which the plan lists: it ${change}`);
    if (!listed.has(key)) resources.push(describeResource(plan, resource, new Map()));
  }
  const known = new Set(saved.resources.map(({ key }) => key));
  const grown = report.resources.filter(
    ({ key, state }) =>
      !known.has(key) && (state === 'held' || (state === 'blocked' && !ownership.inventory.get(key)?.automatic)),
  ).length;
  if (!grown) return { ...report, notes, resources };
  notes.push(`the cluster has grown by ${grown} since the plan was saved on ${saved.createdAt}; make a new plan`);
  return { ...report, outcome: 'incomplete', exitCode: 1, notes, resources };
}
