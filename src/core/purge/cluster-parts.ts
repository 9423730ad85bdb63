// Finds the resources that no cluster owns, but that may be part of a cluster which a purge leaves alone. Deleting them
// would destroy half of that cluster.
import { append, type Resource } from '../../plugin/index.ts';
import type { ClusterState } from '../audit/summary.ts';
import type { GuardFacts } from '../guards/facts.ts';
import { findProtectingGuard } from '../guards/guards.ts';
import { findMachinesAround } from '../guards/machines.ts';
import { formatName, isMachine } from '../inventory.ts';
import { coversWholeCluster } from '../keep.ts';
import { getNameKind } from '../names/claims.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { command, passOption, phrase } from '../phrase.ts';
import type { Cause } from '../plan/blocks.ts';
import { keepBecause } from './policy.ts';

export interface ClusterChoice {
  /** The clusters that the purge deletes. */
  chosen: ReadonlySet<string>;
  states: readonly ClusterState[];
  /** Whether the purge would delete this machine if no cluster were involved. */
  isDue(machine: Resource): boolean;
}

export function findClusterParts(facts: GuardFacts, choice: ClusterChoice): Map<Resource, Cause> {
  const { ownership } = facts;
  const unowned = [...ownership.inventory.resources()].filter((one) => !ownership.getAttribution(one));
  const skipped = ownership.clusters().filter((cluster) => !choice.chosen.has(cluster));
  const causes = new Map<Resource, Cause>();
  const add = (resource: Resource, cause: Cause): void => {
    if (!ownership.getAttribution(resource) && !causes.has(resource)) causes.set(resource, cause);
  };
  const neighbours = new MachineNeighbours(unowned.filter(isMachine));
  for (const cluster of skipped) {
    const remedy = phrase`check with ${command('destroy', cluster)}, which shows how to delete it with the cluster`;
    const keep = (resource: Resource): void =>
      add(resource, keepBecause(resource, `may belong to cluster ${cluster}, which is skipped`, remedy));
    ownership.listSuspects(cluster).forEach(keep);
    if (ownership.listMembers(cluster).some(isMachine) || !ownership.hasOnlyControllerTags(cluster)) continue;
    // cloudreap cannot recognise this cluster's nodes. Some of them use its volumes or load balancers, and the others
    // are probably next to those.
    neighbours.take(findMachinesAround(ownership, cluster)).forEach(keep);
  }
  for (const [resource, cause] of findUnsupportedClusters(facts, unowned, choice)) add(resource, cause);

  const nodes = [...skipped.flatMap((cluster) => ownership.listMembers(cluster)), ...causes.keys()].filter(isMachine);
  const [node] = nodes;
  for (const resource of node ? unowned.filter(isMadeByController) : []) {
    const predicate = `was created by Kubernetes, perhaps for the cluster of ${formatName(node as Resource)}`;
    add(resource, keepBecause(resource, predicate, phrase`use ${command('prune')} with that cluster's kubeconfig`));
  }
  return causes;
}

/** Whether a CSI driver or a cloud controller created the resource, under a name that identifies no cluster. */
function isMadeByController({ claims, purpose, producer }: Resource): boolean {
  if (claims.some((claim) => getNameKind(claim) === 'controller') || purpose?.controllerName !== undefined) return true;
  return producer !== undefined && ['service', 'data', 'copy'].includes(purpose?.type ?? '');
}

/**
 * Some installers only give cloudreap a hint of their cluster, which then has suspected resources but no members. It is
 * still purged as a unit, and only if the purge covers the state of its machines.
 */
function findUnsupportedClusters(
  facts: GuardFacts,
  unowned: readonly Resource[],
  choice: ClusterChoice,
): [Resource, Cause][] {
  const { ownership } = facts;
  const suspected = unowned.flatMap((one) => ownership.listSuspicions(one).map(({ cluster }) => cluster));
  return [...new Set(suspected)]
    .filter((cluster) => !ownership.listMembers(cluster).length)
    .flatMap((cluster) => {
      const cause = explainSkip(facts, cluster, choice);
      if (!cause) return [];
      return ownership.listSuspects(cluster).map((resource): [Resource, Cause] => {
        const reason = `${formatName(resource)} may belong to cluster ${cluster}, and ${cause.reason}`;
        return [resource, { ...cause, reason, resource }];
      });
    });
}

function explainSkip(facts: GuardFacts, cluster: string, { states, isDue }: ClusterChoice): Cause | undefined {
  const { ownership, live } = facts;
  const guard = findProtectingGuard(facts, cluster);
  if (guard) return { state: 'kept', reason: guard.reason };
  if (hasKeepRule(ownership, cluster)) return { state: 'kept', reason: 'a keep rule covers that cluster' };
  if (live.errors.length) return { state: 'held', reason: 'a live source could not be read', isGap: true };
  const machines = ownership.listSuspects(cluster).filter(isMachine);
  if (!machines.length) return undefined;
  const state = machines.some(({ running }) => running !== false) ? 'running' : 'stopped';
  if (!states.includes(state))
    return {
      state: 'kept',
      reason: `that cluster is ${state}`,
      remedy: phrase`${passOption('states', state)} to delete it`,
    };
  const kept = machines.find((machine) => !isDue(machine));
  return kept && { state: 'kept', reason: `so may ${formatName(kept)}, which is not deleted` };
}

function hasKeepRule({ policy }: Ownership, cluster: string): boolean {
  return policy.keep?.some((rule) => coversWholeCluster(rule, cluster)) ?? false;
}

/** Indexes machines by their networks and by their group or folder. */
class MachineNeighbours {
  readonly #byKey = new Map<string, Resource[]>();

  constructor(machines: readonly Resource[]) {
    for (const machine of machines) for (const key of listSurroundings(machine)) append(this.#byKey, key, machine);
  }

  /** Returns these machines, and their neighbours that no earlier call has returned. */
  take(machines: readonly Resource[]): Resource[] {
    const neighbours = machines.flatMap(listSurroundings).flatMap((key) => {
      const found = this.#byKey.get(key) ?? [];
      this.#byKey.delete(key);
      return found;
    });
    return [...machines, ...neighbours];
  }
}

/** The links are read by key, because a network that another project shares is not in the scan. */
function listSurroundings({ links, locatedIn }: Resource): string[] {
  const kept = links.flatMap(({ relation, from, to }) => (relation === 'keeps' && from === undefined ? to : []));
  return locatedIn === undefined ? kept : [...kept, locatedIn];
}
