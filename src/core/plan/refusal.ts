// Refuses a teardown whose id does not identify exactly one whole cluster. A refused teardown changes nothing.
import { groupBy, quoteArgument, type Resource } from '../../plugin/index.ts';
import { formatName, listNames } from '../inventory.ts';
import { namesClusterId } from '../names/claims.ts';
import { stripNamespace } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findObjection, listOptionsToTake, mayBeAlive } from '../ownership/suggestions.ts';
import { capitalize, joinPhrases, option, passOption, phrase, type Phrase } from '../phrase.ts';
import { joinWithAnd } from '../words.ts';

const MAX_MACHINES_NAMED = 10;
const RENAME_REMEDY = 'rename or delete the one that belongs to the other cluster';

export interface Refusal {
  reason: string;
  remedy: Phrase;
}

export function describeRefusal({ reason, remedy }: Refusal): Phrase {
  return phrase`${reason}. ${capitalize(remedy)}`;
}

export function findRefusal(ownership: Ownership, cluster: string): Refusal | undefined {
  return findAmbiguity(ownership, cluster) ?? findHalfTeardown(ownership, cluster);
}

export function findAmbiguity(ownership: Ownership, cluster: string): Refusal | undefined {
  return (
    findForeignAlias(ownership, cluster) ??
    findLocalNameAmbiguity(ownership, cluster) ??
    findReportedAmbiguity(ownership, cluster) ??
    findSharedId(ownership, cluster)
  );
}

/** Whether a later run would be refused if no resource with the cluster's id were left. */
export function needsProofOfId(ownership: Ownership, cluster: string): boolean {
  return ownership.listStrayMachines(cluster).length > 0 || ownership.names.listClustersNamed(cluster).length > 0;
}

function findForeignAlias({ names, policy }: Ownership, cluster: string): Refusal | undefined {
  if (policy.cluster !== cluster) return undefined;
  for (const alias of policy.aliases ?? []) {
    const proof = names.findProofAgainstAlias(alias);
    if (!proof) continue;
    const reason = `the alias ${quoteArgument(alias)} is the id of another cluster, which owns ${formatName(proof)}`;
    return { reason, remedy: phrase`remove the alias. If you meant that cluster, ${passOption('cluster', alias)}` };
  }
  return undefined;
}

function findLocalNameAmbiguity(ownership: Ownership, cluster: string): Refusal | undefined {
  const { names } = ownership;
  const matches = names.isId(cluster) ? [] : names.listClustersNamed(cluster);
  if (!matches.length) return undefined;
  // The user may mean any of these clusters, and the alias must not claim resources of another one that is alive.
  const isAliasSafe = matches.length === 1 || !matches.some((match) => mayBeAlive(ownership, match));
  const addAlias = isAliasSafe
    ? phrase`. To include the resources that have only the name "${cluster}", also ${passOption('aliases', cluster)}`
    : '';
  if (matches.length === 1) {
    return {
      reason: `"${cluster}" is another name for cluster ${matches[0]}`,
      remedy: phrase`${passOption('cluster', matches)} instead${addAlias}`,
    };
  }
  const count = matches.length === 2 ? 'two' : matches.length;
  return {
    reason: `"${cluster}" matches ${count} clusters, ${joinWithAnd(matches)}`,
    remedy: phrase`pass one of these ids${addAlias}`,
  };
}

function findReportedAmbiguity(ownership: Ownership, cluster: string): Refusal | undefined {
  for (const { claims } of ownership.listMembers(cluster)) {
    const claim = claims.find((one) => one.ambiguity !== undefined && one.cluster === cluster);
    if (claim)
      return {
        reason: `the id "${cluster}" is ambiguous: ${claim.ambiguity}`,
        remedy: claim.ifAmbiguous ?? RENAME_REMEDY,
      };
  }
  return undefined;
}

/**
 * An upstream Cluster API id joins the namespace and the name with a dash, so two clusters can have the same id. An
 * OpenShift infra id always belongs to one cluster.
 */
function findSharedId(ownership: Ownership, cluster: string): Refusal | undefined {
  const matches = ownership
    .listMembers(cluster)
    .filter(({ claims }) =>
      claims.some(
        ({ unique, cluster: name }) =>
          unique && stripNamespace(name) === name && ownership.names.resolve(name) === cluster,
      ),
    );
  const group = [...groupBy(matches, ({ kind }) => kind).values()].find(({ length }) => length > 1);
  if (!group) return undefined;
  const names = joinWithAnd(group.map((resource) => `${formatName(resource)} (${resource.id})`));
  return {
    reason: `"${cluster}" may match more than one cluster, because ${names} each have that id`,
    remedy: group[0]?.claims.find(({ unique }) => unique)?.ifAmbiguous ?? RENAME_REMEDY,
  };
}

/** Refuses a teardown that would leave behind machines which are probably the cluster's. */
function findHalfTeardown(ownership: Ownership, cluster: string): Refusal | undefined {
  const strays = ownership.listProbableMachines(cluster);
  if (!strays.length) return undefined;
  // A `last` resource with the cluster's id is deleted at the very end, so a rerun may find one beside what is kept.
  const isFinal = ({ last, claims }: Resource): boolean =>
    last === true && claims.some((claim) => claim.cluster === cluster && namesClusterId(claim));
  const isFinished = ownership
    .listMembers(cluster)
    .every((member) => isFinal(member) || ownership.findKeep(member)?.type === 'user');
  if (isFinished && strays.every(({ isWeak }) => isWeak)) return undefined;
  const machines = strays.map(({ machine }) => machine);
  const widest = strays.flatMap(({ alias, machine }) => listOptionsToTake(ownership, cluster, machine, alias)[0] ?? []);
  const options = [...groupBy(widest, (use) => use.option)].map(([name, uses]) =>
    option(name, [...new Set(uses.flatMap(({ value = [] }) => value))]),
  );
  const objection = machines.map((machine) => findObjection(ownership, cluster, machine)).find(Boolean);
  const belongs = strays.length > 1 ? 'belong' : 'belongs';
  const it = strays.length > 1 ? 'them' : 'it';
  return {
    reason: `${listNames(machines, MAX_MACHINES_NAMED)} probably ${belongs} to the cluster, but no ownership tag proves it. Deleting the rest would leave the cluster half destroyed`,
    remedy: objection
      ? `check who owns ${strays.length > 1 ? 'each machine' : 'the machine'} first, because ${objection}`
      : phrase`delete ${strays.length > 1 ? 'these machines' : 'the machine'} first, or include ${it} in the teardown with ${joinPhrases(options, ' ')}`,
  };
}
