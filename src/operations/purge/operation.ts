import { listSome } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { Candidates } from '../../core/purge/candidates.ts';
import { isUnfinished } from '../../core/purge/clusters.ts';
import { isPattern } from '../../core/purge/scope.ts';
import { joinWithAnd } from '../../core/words.ts';
import { readEarliestTime } from '../../engine/guards/facts.ts';
import { addKubeconfigs } from '../../engine/guards/sources.ts';
import type { Operation, Snapshot } from '../../engine/operation.ts';
import { UsageError } from '../../plugin/index.ts';
import { choosePurge } from './choose.ts';
import { checkPurgeRequest, prepareTarget, type PurgeRequest, toPolicy } from './request.ts';

const MAX_IDS_IN_A_NOTE = 10;

/**
 * Empties a project, resource groups or a folder. Each cluster that the guards allow is one teardown, and the resources
 * that no cluster owns are one more group.
 */
export const purge: Operation<PurgeRequest> = {
  name: 'purge',
  success: 'purged',
  journal: { start: 'purge-started', end: 'purge-ended' },
  reads: 'guards',
  check: checkPurgeRequest,
  prepare(target, request) {
    prepareTarget(target, request);
    return request;
  },
  async plan(snapshot, request) {
    const { target, inventory, kubeconfigs = [] } = snapshot;
    const named = prepareTarget(target, request);
    const policy = toPolicy(request, readEarliestTime(target));
    const candidates = new Candidates(new Ownership(inventory, { keep: request.keep }), named, policy);
    const notes = [...checkNamesExist(snapshot, candidates, request), ...noteMissingIds(snapshot, request)];
    const sources = addKubeconfigs(target, snapshot.sources, { kubeconfigs });
    const { teardowns, unowned, selection } = await choosePurge({ ...snapshot, sources }, candidates, request);
    const unsupportedServices = [...target.unsupportedServices];
    if (unsupportedServices.length)
      notes.push(`cloudreap cannot empty these services, so check them yourself: ${joinWithAnd(unsupportedServices)}`);
    const scope = { type: named.noun, names: [...named.names], unsupportedServices };
    return {
      groups: [...teardowns, unowned],
      selection: { ...selection, scope, notes: [...selection.notes, ...notes] },
    };
  },
};

/**
 * Refuses a name that matches nothing, because a typing mistake must not look like an empty group. Returns a note for a
 * pattern, and for any name that an earlier run may have deleted with its cluster.
 */
function checkNamesExist(
  { target, inventory, approved }: Snapshot,
  candidates: Candidates,
  { expiry }: PurgeRequest,
): string[] {
  const { scope, ownership } = candidates;
  const { named } = scope;
  const unmatched = inventory.gaps.length ? [] : scope.listUnmatched();
  const mayBeDeleted = approved || expiry || ownership.clusters().some((cluster) => isUnfinished(candidates, cluster));
  const missing = mayBeDeleted ? undefined : unmatched.find((name) => !isPattern(named, name));
  if (missing === undefined) return unmatched.map((name) => `no ${named.noun} matches ${name}`);
  const advice =
    named.takes === 'path'
      ? 'Pass the full path of a folder that a user created, such as /datacenter/vm/name'
      : 'Check its name';
  throw new UsageError(`this login sees no ${named.noun} ${missing} in ${target.description.label}. ${advice}`);
}

/** An id that matches nothing gets only a note, because a run that was killed may have deleted it already. */
function noteMissingIds({ inventory }: Snapshot, { only }: PurgeRequest): string[] {
  if (!only) return [];
  const known = new Set([...inventory.resources()].flatMap(({ id, key }) => [id.toLowerCase(), key.toLowerCase()]));
  const missing = only.filter((id) => !known.has(id.toLowerCase()));
  return missing.length ? [`no resource has the id ${listSome(missing, MAX_IDS_IN_A_NOTE)}`] : [];
}
