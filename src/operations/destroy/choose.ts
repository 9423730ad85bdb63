// Decides which clusters a destroy deletes, and reads what the guards need to know about them.
import type { GuardFacts } from '../../core/guards/facts.ts';
import { checkGuards, type Choice, isChoice, isTemporary, type Objection } from '../../core/guards/guards.ts';
import { describePassedOver, listChosen, listUndecided, selectClusters } from '../../core/guards/select.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { option, phrase, type Wording } from '../../core/phrase.ts';
import type { PassedOver } from '../../core/reports/model.ts';
import { findUnmatchedPatterns } from '../../core/sweep/rules.ts';
import { gatherFacts, NO_OUTSIDE_FACTS, type OutsideFacts, readEarliestTime } from '../../engine/guards/facts.ts';
import type { ClusterSelection, Snapshot } from '../../engine/operation.ts';
import { type ClusterRequest, findCloudOwnership } from './cluster-plan.ts';
import { listUnchangedInclusions } from './inclusions.ts';
import type { DestroyRequest, RequestedCluster } from './request.ts';

type Verdicts = Map<string, Choice | Objection>;

export interface Chosen {
  requests: ClusterRequest[];
  /** This is absent for a destroy of one cluster. */
  selection?: ClusterSelection;
}

export async function chooseClusters(snapshot: Snapshot, request: DestroyRequest): Promise<Chosen> {
  const { target, inventory } = snapshot;
  const { selector, keep, keepData, deleteRetained, isList } = request;
  // The time is fixed, so that a resource which was too young for the first plan is not deleted by a later one.
  const ageLimit = request.ageLimit && { ...request.ageLimit, now: request.ageLimit.now ?? readEarliestTime(target) };
  const policy = { keep, keepData, deleteRetained, ageLimit };
  const listed = request.clusters.map((one) => ({ ...toClusterRequest(snapshot, one), ...policy }));
  const [first] = listed;
  const ownership = first && !isList ? findCloudOwnership(target, inventory, first) : new Ownership(inventory, policy);
  const named = new Set(listed.flatMap(({ cluster, criteria }) => (criteria ? [] : stripNamespace(cluster))));

  // A saved plan approves a list, so its patterns are not matched again. The guards do check each selected cluster
  // again.
  const judge = (facts: GuardFacts): Verdicts => {
    const verdicts: Verdicts = selector ? selectClusters(facts, selector) : new Map();
    for (const { cluster, criteria } of listed)
      if (criteria) verdicts.set(cluster, checkGuards(facts, cluster, criteria));
    return verdicts;
  };
  const outside = await readOutside(snapshot, ownership, [...named], judge);
  const facts = gatherFacts(target, ownership, outside);
  const verdicts = judge(facts);
  for (const cluster of named) verdicts.delete(cluster);

  const requests: ClusterRequest[] = listed.map((one) => ({ ...one, outside, verdict: verdicts.get(one.cluster) }));
  const selection = { inventory, passedOver: [], gaps: [], isIncomplete: false, notes: [] };
  if (!selector) return { requests, selection: isList ? selection : undefined };

  const undecided = listUndecided(ownership, selector.patterns).filter((cluster) => !named.has(cluster));
  // Such a cluster's plan only reports its suspected data. The objection protects whatever a later scan finds under its
  // id.
  const nothingLeft: Objection = { guard: 'too-young', reason: 'it had no resources left when the run began' };
  for (const cluster of [...listChosen(verdicts), ...undecided])
    requests.push({ cluster, ...policy, outside, verdict: verdicts.get(cluster) ?? nothingLeft, criteria: selector });
  const unmatched = findUnmatchedPatterns(selector.patterns, [...ownership.clusters(), ...undecided]);
  return { requests, selection: describeSelection(facts, verdicts, unmatched, target.wording) };
}

function toClusterRequest({ inventory, approved }: Snapshot, requested: RequestedCluster): ClusterRequest {
  const { id: cluster, aliases, include = [], criteria } = requested;
  const unchanged = listUnchangedInclusions(inventory, requested);
  return {
    cluster,
    aliases,
    include: [...include, ...unchanged],
    criteria,
    approved: approved?.listKeys(stripNamespace(cluster)),
  };
}

/**
 * Reads the facts from outside the scan. Other targets and kubeconfigs are costly, so they are read only for the
 * clusters that the cheaper guards allow.
 */
export async function readOutside(
  { target, sources, signal }: Snapshot,
  ownership: Ownership,
  named: readonly string[],
  judge: (facts: GuardFacts) => Verdicts,
): Promise<OutsideFacts> {
  if (!sources) return NO_OUTSIDE_FACTS;
  const cheap = await sources.read(ownership, signal);
  const chosen = listChosen(judge(gatherFacts(target, ownership, cheap)));
  // For a named cluster, the only thing that matters elsewhere is a keep tag in another project of the same target.
  const withOthers = await (chosen.length
    ? sources.addOthers(cheap, ownership, chosen, signal)
    : sources.addOthers(cheap, ownership, named, signal, { scope: 'target' }));
  return sources.addKubernetes(withOthers, ownership, [...named, ...chosen], signal);
}

export function describeSelection(
  facts: GuardFacts,
  verdicts: Verdicts,
  unmatched: readonly string[],
  wording: Wording,
): ClusterSelection {
  const { inventory } = facts.ownership;
  const passedOver: PassedOver[] = [];
  const problems = new Set<string>(facts.live.errors);
  for (const [cluster, verdict] of verdicts) {
    if (isChoice(verdict)) continue;
    passedOver.push(describePassedOver(facts, cluster, verdict, wording));
    if (isTemporary(verdict) && !inventory.gaps.length && !facts.live.errors.length)
      problems.add(`a cluster was skipped, because ${verdict.reason}`);
  }
  const notes = [...problems, ...unmatched.map((pattern) => phrase`no cluster matches ${option('select', pattern)}`)];
  return { inventory, passedOver, gaps: [...inventory.gaps], isIncomplete: problems.size > 0, notes };
}
