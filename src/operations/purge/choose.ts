// Decides which clusters a purge deletes, and plans them together with the resources that no cluster owns.
import type { GuardFacts } from '../../core/guards/facts.ts';
import { checkGuards, type Choice, type Objection } from '../../core/guards/guards.ts';
import { listChosen } from '../../core/guards/select.ts';
import { capitalize, phrase } from '../../core/phrase.ts';
import type { Block, Cause } from '../../core/plan/blocks.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { describeClusterStatus } from '../../core/plan/standing.ts';
import type { Candidates } from '../../core/purge/candidates.ts';
import { checkWholeCluster, describeBlock, listClustersInScope } from '../../core/purge/clusters.ts';
import { keepBecause } from '../../core/purge/policy.ts';
import { getNoticeId } from '../../core/sweep/purge.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import type { ClusterSelection, Snapshot } from '../../engine/operation.ts';
import type { Resource } from '../../plugin/index.ts';
import { describeSelection, readOutside } from '../destroy/choose.ts';
import { Teardown } from '../destroy/teardown.ts';
import type { PurgeRequest } from './request.ts';
import { UnownedResources } from './unowned.ts';

export interface PurgeGroups {
  teardowns: Teardown[];
  unowned: UnownedResources;
  selection: ClusterSelection;
}

export async function choosePurge(
  snapshot: Snapshot,
  candidates: Candidates,
  request: PurgeRequest,
): Promise<PurgeGroups> {
  const { target, inventory, sources, signal, approved } = snapshot;
  const { ownership, policy } = candidates;
  const { states, olderThanMs: minAgeMs, keep } = request;
  const criteria = { states, minAgeMs };
  const clusters = states.length ? listClustersInScope(candidates) : [];
  const judge = (facts: GuardFacts): Map<string, Choice | Objection> =>
    new Map(clusters.map((cluster) => [cluster, checkGuards(facts, cluster, criteria)]));
  const outside = await readOutside(snapshot, ownership, [], judge);
  const guards = gatherFacts(target, ownership, outside);
  const verdicts = judge(guards);
  const dataInUse =
    outside.dataInUse ?? (policy.data ? await sources?.kubeconfigReader.readDataInUse(ownership, signal) : undefined);

  const skipped = new Map<string, Cause>();
  let teardowns = listChosen(verdicts).flatMap((cluster) => {
    const asked = { cluster, keep, outside, criteria, verdict: verdicts.get(cluster), ignoresSuspects: true };
    const plan = (keepData: boolean): Teardown =>
      new Teardown(
        target,
        inventory,
        { ...asked, keepData, approved: approved?.listKeys(cluster) },
        { sources, isListed: true },
      );
    const whole = plan(false);
    const cause = checkWholeCluster(candidates, cluster, listWanted(whole.plan));
    if (cause) skipped.set(cluster, cause);
    // Data that appears during the run must be kept too.
    return cause ? [] : [policy.data ? whole : plan(true)];
  });

  const checkApproval = createApprovalCheck(candidates, approved?.listKeys(), request.announced);
  const planUnowned = (going: readonly Teardown[]): UnownedResources => {
    const facts = {
      guards,
      states,
      dataInUse,
      checkApproval,
      chosen: new Set(teardowns.map(({ plan }) => plan.cluster)),
      clusterKeys: new Set(going.flatMap(({ forecast }) => listRemovedKeys(forecast))),
      locked: [...skipped.values()].flatMap(({ state, resource }) =>
        state === 'blocked' && resource?.protection ? resource : [],
      ),
      canLabel: (resource: Resource) => target.canLabel(resource),
    };
    return new UnownedResources(target, candidates, facts, sources);
  };
  // Skipping a cluster keeps the resources that may be its own, and those can block another cluster in turn.
  while (true) {
    const { unowned, blocked } = settle(snapshot, teardowns, planUnowned);
    if (!blocked.size) {
      const selection = describeSelection(guards, verdicts, [], target.wording);
      return { teardowns, unowned, selection: addSkipped(snapshot, guards, selection, skipped) };
    }
    for (const [{ plan }, cause] of blocked) skipped.set(plan.cluster, cause);
    teardowns = teardowns.filter((teardown) => !blocked.has(teardown));
  }
}

/** Lists the resources that a teardown removes, or would remove if nothing blocked them. */
function listWanted({ removals, blocks }: Plan): Resource[] {
  return [...removals.keys(), ...[...blocks].flatMap(([resource, { state }]) => (state === 'kept' ? [] : resource))];
}

function listRemovedKeys({ removals }: Plan): string[] {
  return [...removals.keys()].map(({ key }) => key);
}

/**
 * Finds the teardowns that cannot finish. A teardown counts as finishing only once everything that blocks it is known to
 * be deleted without its help, so that two groups never wait for each other.
 */
function settle(
  { inventory }: Snapshot,
  teardowns: readonly Teardown[],
  planUnowned: (going: readonly Teardown[]) => UnownedResources,
): { unowned: UnownedResources; blocked: Map<Teardown, Cause> } {
  for (const teardown of teardowns) if (findBlock(teardown.plan)) teardown.predictFrom(inventory);
  while (true) {
    const going = teardowns.filter(({ forecast }) => !findBlock(forecast));
    const waiting = teardowns.filter(({ forecast }) => findBlock(forecast));
    const unowned = planUnowned(going);
    if (!waiting.length) return { unowned, blocked: new Map() };
    const removed = new Set([unowned, ...going].flatMap(({ forecast }) => listRemovedKeys(forecast)));
    const rest = inventory.with([...inventory.resources()].filter(({ key }) => !removed.has(key)));
    for (const teardown of waiting) teardown.predictFrom(rest);
    const blocked = new Map<Teardown, Cause>();
    for (const teardown of waiting) {
      const cause = findBlock(teardown.forecast);
      if (cause) blocked.set(teardown, cause);
    }
    if (blocked.size === waiting.length) return { unowned, blocked };
  }
}

/** Returns the reason why a teardown would leave more than what the user keeps, preferring the block's root. */
function findBlock({ blocks }: Plan): Cause | undefined {
  const all = [...blocks].filter(([, { state }]) => state !== 'kept');
  const isRoot = ([, { blockers }]: [Resource, Block]): boolean => !blockers.some((one) => blocks.has(one));
  const [resource, block] = all.find(isRoot) ?? all[0] ?? [];
  return resource && block && describeBlock(resource, block.cause);
}

function createApprovalCheck(
  candidates: Candidates,
  saved: ReadonlySet<string> | undefined,
  announced: ReadonlySet<string> | undefined,
): (resource: Resource) => Cause | undefined {
  return (resource) => {
    if (saved && !saved.has(resource.key))
      return keepBecause(resource, 'is not in the saved plan', 'save a new plan to delete it');
    const needsNotice =
      announced && (candidates.findRole(resource) === 'whole' || candidates.rootDisks.isData(resource));
    return needsNotice && !announced.has(getNoticeId(resource))
      ? keepBecause(resource, 'is still in its grace period')
      : undefined;
  };
}

function addSkipped(
  { target, approved }: Snapshot,
  guards: GuardFacts,
  selection: ClusterSelection,
  skipped: ReadonlyMap<string, Cause>,
): ClusterSelection {
  const passedOver = [...skipped].map(([cluster, { reason, remedy }]) => {
    const advice = remedy === undefined ? '' : phrase`. ${capitalize(remedy)}`;
    const sentence = phrase`a cluster is purged only as a whole, and ${reason}${advice}`;
    return { ...describeClusterStatus(guards, cluster), reason: target.wording.say(sentence) };
  });
  const postponed = [...skipped].filter(([, { state, isGap }]) => state === 'held' && (isGap || !approved));
  return {
    ...selection,
    passedOver: [...selection.passedOver, ...passedOver].sort((a, b) => a.id.localeCompare(b.id)),
    isIncomplete: selection.isIncomplete || postponed.length > 0,
    notes: [
      ...selection.notes,
      ...postponed.map(([cluster, { reason }]) => `cluster ${cluster} was skipped, because ${reason}`),
    ],
  };
}
