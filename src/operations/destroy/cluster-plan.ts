// Plans one cluster's teardown from a scan, the cluster's own Kubernetes API and the verdict of the guards.
import type { Answer } from '../../core/ask/answer.ts';
import { findReferred } from '../../core/ask/referred.ts';
import { findRetained } from '../../core/ask/retained.ts';
import { judgeSilence } from '../../core/ask/silence.ts';
import { addAnswerTags } from '../../core/ask/tag-steps.ts';
import { blockDataInUse } from '../../core/guards/data-in-use.ts';
import {
  checkUnseenKeep,
  type Choice,
  type Criteria,
  isChoice,
  isTemporary,
  type Objection,
} from '../../core/guards/guards.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import type { Naming } from '../../core/names/names.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { command, option, phrase } from '../../core/phrase.ts';
import { type AgeLimit, checkMemberAge } from '../../core/plan/age-limit.ts';
import type { StepOptions } from '../../core/plan/order.ts';
import { type Plan, planCluster, createRefusedPlan } from '../../core/plan/plan.ts';
import { gatherFacts, type OutsideFacts } from '../../engine/guards/facts.ts';
import type { Target } from '../../engine/target.ts';
import type { Resource } from '../../plugin/index.ts';
import { findIncluded } from './inclusions.ts';

export interface ClusterRequest extends Omit<KeepPolicy, 'retained'>, Naming {
  cluster: string;
  /** Ids, keys or names of resources that a person declares to be the cluster's. */
  include?: readonly string[];
  /** The keys that a saved plan lists. Nothing else is removed. */
  approved?: ReadonlySet<string>;
  /** What the guards said, if cloudreap chose the cluster and no person named it. */
  verdict?: Choice | Objection;
  /** For a cluster that a pattern selected: the states and the minimum age that the command requires. */
  criteria?: Criteria;
  outside?: OutsideFacts;
  /** Also deletes what a `Retain` policy or `keep-floatingip` would keep. */
  deleteRetained?: boolean;
  /** For a teardown by tags: keeps the resources that are not old enough, and whatever they need. */
  ageLimit?: AgeLimit;
  /** Set this if the command decides by itself about the data that is only suspected to be the cluster's. */
  ignoresSuspects?: boolean;
}

/** Makes the plan for one scan. A dry run, the real run and every verifying scan are planned in the same way. */
export function planFromScan(target: Target, inventory: InventoryIndex, request: ClusterRequest): Plan {
  return planFromOwnership(
    target,
    applyKubernetesAnswer(target, findCloudOwnership(target, inventory, request), request),
    request,
  );
}

/** Works out who owns what by the cloud alone, without what the cluster's own Kubernetes API says. */
export function findCloudOwnership({ wording }: Target, inventory: InventoryIndex, request: ClusterRequest): Ownership {
  const include = new Set((request.include ?? []).flatMap((reference) => findIncluded(inventory, reference, wording)));
  const { aliases, isId, keep, keepData } = request;
  return new Ownership(inventory, { cluster: stripNamespace(request.cluster), aliases, isId, include, keep, keepData });
}

/**
 * Adds what the cluster's Kubernetes objects refer to and retain. It returns `ownership` itself if there is nothing to
 * add.
 */
export function applyKubernetesAnswer(target: Target, ownership: Ownership, request: ClusterRequest): Ownership {
  const cluster = stripNamespace(request.cluster);
  const referrers = findAnswer(request)?.referrers ?? [];
  const referred = findReferred(ownership, cluster, referrers);
  const retained = request.deleteRetained
    ? undefined
    : findRetained(ownership, cluster, referrers, referred.keys(), (one) => target.canLabel(one));
  if (!referred.size && !retained?.size) return ownership;
  return new Ownership(ownership.inventory, { ...ownership.policy, cluster, referred, retained });
}

export function findAnswer({ cluster, outside }: Pick<ClusterRequest, 'cluster' | 'outside'>): Answer | undefined {
  return outside?.answers?.get(stripNamespace(cluster));
}

/**
 * Plans the teardown, or refuses it if the guards object. `ownership` must come from `applyKubernetesAnswer`, with the
 * same request.
 */
export function planFromOwnership(target: Target, ownership: Ownership, request: ClusterRequest): Plan {
  const cluster = stripNamespace(request.cluster);
  const verdict =
    request.verdict ?? (request.outside && checkUnseenKeep(gatherFacts(target, ownership, request.outside), cluster));
  if (!verdict || isChoice(verdict) || !ownership.listMembers(cluster).length) {
    return planSteps(target, ownership, request, { quirks: target.quirks, failed: target.history.failed });
  }
  const reason = `the teardown of cluster ${cluster} was cancelled, because ${verdict.reason}`;
  if (isTemporary(verdict))
    return createRefusedPlan(ownership, cluster, { reason, remedy: 'run again once that is resolved' }, 'held');
  const isKept = verdict.guard === 'protected' && verdict.protection.type === 'whole-cluster';
  const way = isKept
    ? phrase`run ${command('unkeep')} in the project or region where it was protected`
    : phrase`name it with ${option('cluster')}`;
  return createRefusedPlan(ownership, cluster, { reason, remedy: phrase`${way} if you still want to destroy it` });
}

/** Plans a teardown that the guards allow. */
export function planSteps(target: Target, ownership: Ownership, request: ClusterRequest, options: StepOptions): Plan {
  const { approved, outside, deleteRetained, ageLimit, ignoresSuspects } = request;
  const cluster = stripNamespace(request.cluster);
  const answer = findAnswer(request);
  const isLabellable = (resource: Resource): boolean => target.canLabel(resource);
  const silence = deleteRetained ? undefined : judgeSilence(ownership, cluster, answer, isLabellable);
  const inUse = blockDataInUse(ownership, cluster, outside?.dataInUse);
  if (silence) {
    for (const { key } of silence.undecided) if (!inUse.has(key)) inUse.set(key, silence.cause);
  }
  const findTooYoung = ageLimit && ((resource: Resource) => checkMemberAge(ownership, resource, ageLimit));
  const plan = planCluster(ownership, cluster, { ...options, approved, inUse, findTooYoung, ignoresSuspects });
  if (silence?.blocksEverything && plan.steps.length)
    return createRefusedPlan(ownership, cluster, silence.cause, 'held');
  return addAnswerTags(plan, { answer, canLabel: isLabellable, failed: options.failed, approved });
}
