import { type Answer, describeUnknownPolicies } from '../../core/ask/answer.ts';
import { findReferred } from '../../core/ask/referred.ts';
import { findRetained } from '../../core/ask/retained.ts';
import { judgeSilence } from '../../core/ask/silence.ts';
import { addAnswerTags } from '../../core/ask/tag-steps.ts';
import { DEFAULT_MIN_AGE_MS } from '../../core/audit/summary.ts';
import { holdDataInUse } from '../../core/guards/data-in-use.ts';
import {
  type Choice,
  type Criteria,
  checkUnseenKeep,
  isChoice,
  isPassing,
  KNOWN_STATES,
  listObjections,
  type Objection,
} from '../../core/guards/guards.ts';
import { type InventoryIndex, nameOf } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import { checkClusterId, plainId } from '../../core/names/cluster-id.ts';
import type { Naming } from '../../core/names/names.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { includeNotes } from '../../core/ownership/verdict.ts';
import { gainedMark } from '../../core/plan/fresh.ts';
import { type Plan, planCluster, refusedPlan } from '../../core/plan/plan.ts';
import { warnOfRebuild } from '../../core/plan/rebuild.ts';
import { type ClusterReport, concludeFrom, describePlan, type ResourceReport } from '../../core/report/describe.ts';
import { standingOf } from '../../core/plan/standing.ts';
import type { StepOptions } from '../../core/plan/steps.ts';
import { quoteArgument, type Resource, UsageError } from '../../plugin/index.ts';
import { gatherFacts, type OutsideFacts } from '../../engine/guards/facts.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import { canLabel } from '../../engine/labels.ts';
import type { Target } from '../../engine/target.ts';

export interface ClusterRequest extends Omit<KeepPolicy, 'retained'>, Naming {
  cluster: string;
  /** Ids, keys or names of resources that a person declares to be the cluster's. */
  include?: readonly string[];
  /** The keys that a saved plan lists. Nothing else is removed. */
  approved?: ReadonlySet<string>;
  /** What the guards said, if cloudreap chose the cluster and no person named it. */
  verdict?: Choice | Objection;
  outside?: OutsideFacts;
  /** Also deletes what a `Retain` policy or `keep-floatingip` would keep. */
  deleteRetained?: boolean;
}

export type NamedRequest = ClusterRequest & { verdict?: never };

/** What a destroy that names its cluster warns of, if the guards would spare it. */
const WARNING_CRITERIA: Criteria = { states: KNOWN_STATES, minAgeMs: DEFAULT_MIN_AGE_MS };

export function checkRequest({ cluster, aliases = [] }: ClusterRequest): void {
  checkClusterId(cluster);
  for (const alias of aliases) checkClusterId(alias, 'cluster alias');
}

/** Plans from one scan. A dry run, the real run and every verifying scan all come through here. */
export function planFrom(target: Target, inventory: InventoryIndex, request: ClusterRequest): Plan {
  return planOwned(target, judgeScan(target, inventory, request), request);
}

/** Plans for a cluster that a person names. It gives the request too, with what the config's sources have added. */
export async function planNamed(
  target: Target,
  inventory: InventoryIndex,
  asked: NamedRequest,
  sources: GuardSources | undefined,
  signal: AbortSignal,
): Promise<{ plan: Plan; request: NamedRequest }> {
  const ownership = judgeCloud(inventory, asked);
  const outside = await sources?.readForNamed(ownership, [plainId(asked.cluster)], signal);
  const request = { ...asked, outside };
  return { plan: planOwned(target, applyAnswer(target, ownership, request), request), request };
}

/** Works out whose everything is, as this request sees it. */
export function judgeScan(target: Target, inventory: InventoryIndex, request: ClusterRequest): Ownership {
  return applyAnswer(target, judgeCloud(inventory, request), request);
}

/** The same without what the cluster's own Kubernetes API says. */
export function judgeCloud(inventory: InventoryIndex, request: ClusterRequest): Ownership {
  checkRequest(request);
  const include = new Set((request.include ?? []).flatMap((reference) => findIncluded(inventory, reference)));
  const { aliases, isId, keep, keepData } = request;
  return new Ownership(inventory, { cluster: plainId(request.cluster), aliases, isId, include, keep, keepData });
}

/** Adds what the cluster refers to and retains. It gives `ownership` itself if that changes nothing. */
export function applyAnswer(target: Target, ownership: Ownership, request: ClusterRequest): Ownership {
  const cluster = plainId(request.cluster);
  const referrers = findAnswer(request)?.referrers ?? [];
  const referred = findReferred(ownership, cluster, referrers);
  const retained = request.deleteRetained
    ? undefined
    : findRetained(ownership, cluster, referrers, referred.keys(), (one) => canLabel(target, one));
  if (!referred.size && !retained?.size) return ownership;
  return new Ownership(ownership.inventory, { ...ownership.policy, cluster, referred, retained });
}

export function findAnswer({ cluster, outside }: Pick<ClusterRequest, 'cluster' | 'outside'>): Answer | undefined {
  return outside?.answers?.get(plainId(cluster));
}

/** `ownership` comes from `judgeScan`, with the same request. */
export function planOwned(target: Target, ownership: Ownership, request: ClusterRequest): Plan {
  const cluster = plainId(request.cluster);
  const verdict =
    request.verdict ?? (request.outside && checkUnseenKeep(gatherFacts(target, ownership, request.outside), cluster));
  if (!verdict || isChoice(verdict) || !ownership.membersOf(cluster).length) {
    return planSteps(target, ownership, request, { quirks: target.quirks, failed: target.history.failed });
  }
  const reason = `the teardown of ${cluster} was called off: ${verdict.reason}`;
  if (isPassing(verdict))
    return refusedPlan(ownership, cluster, { reason, remedy: 'run again once that is resolved' }, 'held');
  const isKept = verdict.guard === 'protected' && verdict.protection.type === 'whole-cluster';
  const remedy = `if it is not wanted after all, ${isKept ? 'run cloudreap unkeep where it was kept' : 'destroy it by its id'}`;
  return refusedPlan(ownership, cluster, { reason, remedy });
}

/** Plans a teardown that the guards allow. */
export function planSteps(target: Target, ownership: Ownership, request: ClusterRequest, options: StepOptions): Plan {
  const { approved, outside, deleteRetained } = request;
  const cluster = plainId(request.cluster);
  const answer = findAnswer(request);
  const isLabellable = (resource: Resource): boolean => canLabel(target, resource);
  const silence = deleteRetained ? undefined : judgeSilence(ownership, cluster, answer, isLabellable);
  const inUse = holdDataInUse(ownership, cluster, outside?.dataInUse);
  if (silence) for (const { key } of silence.undecided) if (!inUse.has(key)) inUse.set(key, silence.cause);
  const plan = planCluster(ownership, cluster, { ...options, approved, inUse });
  if (silence?.holdsEverything && plan.steps.length) return refusedPlan(ownership, cluster, silence.cause, 'held');
  return addAnswerTags(plan, { answer, canLabel: isLabellable, failed: options.failed, approved });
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
export function notesFor(target: Target, plan: Plan, request: ClusterRequest): string[] {
  const { ownership, cluster } = plan;
  const { include = [] } = request;
  const unmatched = include.filter((reference) => !ownership.inventory.find(reference).length);
  return [
    ...warnOfGuards(target, plan, request),
    ...warnOfRebuild(plan),
    ...includeNotes(ownership, cluster),
    ...unmatched.map((reference) => `--include ${reference} matches nothing`),
  ];
}

/** A person who names a cluster has decided, so the guards only warn. The rest of the report shows the other doubts. */
export function warnOfGuards(target: Target, { ownership, cluster, steps }: Plan, request: ClusterRequest): string[] {
  const unknown = steps.length && !request.deleteRetained ? describeUnknownPolicies(findAnswer(request)) : undefined;
  const policies = unknown === undefined ? [] : [`warning: ${unknown}`];
  if (request.verdict || !steps.length) return policies;
  const facts = gatherFacts(target, ownership, request.outside);
  const objections = listObjections(facts, cluster, WARNING_CRITERIA).filter(
    ({ guard }) => guard !== 'incomplete' && guard !== 'undated' && guard !== 'ambiguous',
  );
  const warnings = [
    ...policies,
    ...objections.map(({ reason }) => `warning: a sweep would spare this, because ${reason}`),
  ];
  return facts.live.errors.length
    ? [...warnings, 'warning: a live source that may list it could not be read']
    : warnings;
}

/** The report of a dry run. */
export function reportPlan(target: Target, plan: Plan, request: ClusterRequest): ClusterReport {
  const { ownership, cluster } = plan;
  const report = assembleReport('plan', target, plan, describePlan(plan), notesFor(target, plan, request), false);
  if (!ownership.membersOf(cluster).length) return report;
  const { id: _id, ...standing } = standingOf(gatherFacts(target, ownership, request.outside), cluster);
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
