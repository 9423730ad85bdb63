import { isMachine } from '../../core/inventory.ts';
import { suggestClusterIds } from '../../core/names/suggestions.ts';
import { capitalize, command, option, passOption, phrase, type Phrase } from '../../core/phrase.ts';
import { findAmbiguity } from '../../core/plan/refusal.ts';
import { orderPrune, type PrunePlan } from '../../core/prune/plan.ts';
import type { Group, Operation } from '../../engine/operation.ts';
import { checkNaming } from '../input.ts';
import { checkKinds, checkKubeconfigs, checkUnownedKinds, planOrphans } from './plan.ts';
import { OrphanCheck } from './recheck.ts';
import type { PruneRequest } from './request.ts';

/**
 * Deletes the resources that running clusters no longer refer to. Those clusters keep creating resources, so a prune
 * never deletes one that appears during the run.
 */
export const prune: Operation<PruneRequest> = {
  name: 'prune',
  success: 'pruned',
  journal: { start: 'prune-started', end: 'prune-ended' },
  reads: 'references',
  check: checkNaming,
  prepare(target, request) {
    checkKinds(target, request.kinds);
    return request;
  },
  async plan({ target, inventory, signal, readRoots, approved }, request) {
    const query = { ...request, readRoots, approved: approved?.listKeys() ?? request.approved };
    if (request.unowned && !approved) checkUnownedKinds(target, inventory, request.kinds);
    const plan = await planOrphans(target, inventory, query, signal);
    // A sweep has many clusters' kubeconfigs. It reports a wrong one itself, and continues with the others.
    if (!request.clusters) checkKubeconfigs(target, plan, request);
    const group: Group<PrunePlan> = {
      plan,
      replan(later, life, run) {
        const keys = new Set([...(run?.first ?? plan).removals.keys()].map(({ key }) => key));
        return planOrphans(target, later, { ...query, approved: keys, aged: run && keys }, life);
      },
      reorder: (current, options) => ({
        ...current,
        ...orderPrune(current, new Set(current.removals.keys()), options),
      }),
      recheck: (current, life) => new OrphanCheck(target, current, query, life),
      listNotes,
    };
    return { groups: [group] };
  },
};

function listNotes({ cluster, ownership, refusal, references, notes = [] }: PrunePlan): Phrase[] {
  if (refusal) return [];
  const members = ownership.listMembers(cluster);
  if (cluster && !members.length)
    return [`no resources were found for cluster ${cluster}`, ...suggestClusterIds(ownership, cluster)];
  if (cluster && !members.some(isMachine))
    return [
      phrase`cluster ${cluster} has no machines, and prune works only on clusters that do. To delete its leftovers, use ${command('destroy')}`,
    ];
  const unnamed = cluster ? [] : ownership.clusters();
  const skipped = unnamed.flatMap((id) => {
    const ambiguity = ownership.listMembers(id).some(isMachine) && findAmbiguity(ownership, id);
    if (!ambiguity) return [];
    return phrase`cluster ${id} was skipped, because ${ambiguity.reason}. To prune it, name it with ${option('cluster')}. ${capitalize(ambiguity.remedy)}`;
  });
  if (references.proofs.length) return [...skipped, ...notes];
  return [
    ...skipped,
    phrase`machines, volumes and the load balancers of Services were not checked. To check them, ${passOption('kubeconfigs')}`,
  ];
}
