import { type InventoryIndex, nameOf } from '../core/inventory.ts';
import type { KeepPolicy } from '../core/keep.ts';
import { checkClusterId, plainId } from '../core/names/cluster-id.ts';
import type { Naming } from '../core/names/names.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { includeNotes } from '../core/ownership/verdict.ts';
import { gainedMark } from '../core/plan/fresh.ts';
import { type Plan, planCluster } from '../core/plan/plan.ts';
import { type ClusterReport, concludeFrom, describePlan, type ResourceReport } from '../core/plan/result.ts';
import { standingOf } from '../core/plan/standing.ts';
import { quoteArgument, type Resource, UsageError } from '../plugin/index.ts';
import { machinesHidden } from './audit.ts';
import type { Target } from './target.ts';

export interface ClusterRequest extends KeepPolicy, Naming {
  cluster: string;
  /** Ids, keys or names of resources that a person declares to be the cluster's. */
  include?: readonly string[];
  /** The keys that a saved plan lists. Nothing else is removed. */
  approved?: ReadonlySet<string>;
}

export function checkRequest({ cluster, aliases = [] }: ClusterRequest): void {
  checkClusterId(cluster);
  for (const alias of aliases) checkClusterId(alias, 'cluster alias');
}

/** Plans from one scan. A dry run, the real run and every verifying scan all come through here. */
export function planFrom(target: Target, inventory: InventoryIndex, request: ClusterRequest): Plan {
  checkRequest(request);
  const include = new Set((request.include ?? []).flatMap((reference) => findIncluded(inventory, reference)));
  const { aliases, isId, keep, keepData, approved } = request;
  const cluster = plainId(request.cluster);
  const ownership = new Ownership(inventory, { cluster, aliases, isId, include, keep, keepData });
  return planCluster(ownership, cluster, { quirks: target.quirks, failed: target.history.failed, approved });
}

/**
 * The request for a later scan. A name stands for what bore it when the person looked: not for whatever takes it later,
 * nor for the same resource once another cluster has marked it.
 */
export function asSeenIn<Request extends ClusterRequest>(
  { cluster, ownership }: Plan,
  request: Request,
  later: InventoryIndex,
): Request {
  const include = [...(ownership.policy.include ?? [])].filter((key) => {
    const now = later.get(key);
    return !now || !gainedMark(ownership.inventory.get(key) as Resource, now.claims, cluster);
  });
  return { ...request, include, isId: ownership.names.isId(cluster) };
}

function findIncluded(inventory: InventoryIndex, reference: string): string[] {
  const found = inventory.find(reference);
  if (found.length < 2) return found.map(({ key }) => key);
  const choices = found.map((resource) => `${nameOf(resource)} (${quoteArgument(resource.key)})`).join(', ');
  throw new UsageError(`--include ${reference} fits ${found.length} resources; name one by its key: ${choices}`);
}

/** A name that fits nothing is no error, since a run that was killed may have removed it already. */
export function notesFor({ ownership, cluster }: Plan, { include = [] }: ClusterRequest): string[] {
  const unmatched = include.filter((reference) => !ownership.inventory.find(reference).length);
  return [
    ...includeNotes(ownership, cluster),
    ...unmatched.map((reference) => `--include ${reference} matches nothing`),
  ];
}

/** The report of a dry run. */
export function reportPlan(target: Target, plan: Plan, request: ClusterRequest): ClusterReport {
  const { ownership, cluster } = plan;
  const report = assembleReport('plan', target, plan, describePlan(plan), notesFor(plan, request), false);
  if (!ownership.membersOf(cluster).length) return report;
  const options = { now: Date.now(), machinesHidden: machinesHidden(target, ownership.inventory) };
  const { id: _id, ...standing } = standingOf(ownership, cluster, options);
  const { resources, ...head } = report;
  return { ...head, ...standing, resources };
}

export function assembleReport(
  type: ClusterReport['type'],
  target: Target,
  { cluster, refusal, ownership: { inventory } }: Plan,
  resources: ResourceReport[],
  notes: string[],
  stopped: boolean,
): ClusterReport {
  return {
    schemaVersion: 1,
    type,
    cluster,
    tags: target.userMarks.tags?.slice(),
    target: target.description,
    ...concludeFrom(type, resources, stopped || inventory.gaps.length > 0, refusal !== undefined),
    scanned: [...inventory.scanned],
    skipped: [...target.skipped],
    gaps: [...inventory.gaps],
    notes: [...(refusal ? [refusal] : []), ...notes, ...inventory.warningNotes()],
    resources,
  };
}
