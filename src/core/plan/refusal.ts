// When a name does not pick out one whole cluster, nothing at all is done.
import { groupBy, quoteArgument } from '../../plugin/index.ts';
import { listNames, formatName } from '../inventory.ts';
import { stripNamespace } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findObjection, listOptionsToTake, mayBeAlive } from '../ownership/suggestions.ts';
import { joinPhrases, option, phrase, type Phrase } from '../phrase.ts';

const MAX_MACHINES_NAMED = 10;
const RENAME_REMEDY = 'rename or remove the one that is not meant';

export interface Refusal {
  reason: string;
  remedy: Phrase;
}

export function describeRefusal({ reason, remedy }: Refusal): Phrase {
  return phrase`${reason}; ${remedy}`;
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

/** Whether a later run would be refused if it found nothing with the id on it. */
export function needsProofOfId(ownership: Ownership, cluster: string): boolean {
  return ownership.listStrayMachines(cluster).length > 0 || ownership.names.listClustersNamed(cluster).length > 0;
}

function findForeignAlias({ names, policy }: Ownership, cluster: string): Refusal | undefined {
  for (const alias of policy.cluster === cluster ? (policy.aliases ?? []) : []) {
    const proof = names.findProofAgainstAlias(alias);
    if (!proof) continue;
    const reason = `the alias ${quoteArgument(alias)} is refused: it is the id of another cluster, which has ${formatName(proof)}`;
    return { reason, remedy: phrase`leave the alias out; ${option('cluster', alias)} names that cluster` };
  }
  return undefined;
}

function findLocalNameAmbiguity(ownership: Ownership, cluster: string): Refusal | undefined {
  const { names } = ownership;
  const matches = names.isId(cluster) ? [] : names.listClustersNamed(cluster);
  if (!matches.length) return undefined;
  const which = matches.length > 1 ? 'one of them' : quoteArgument(matches[0] as string);
  // Whichever of them is meant, the alias must not reach a live one of the others.
  const isAliasSafe = matches.length === 1 || !matches.some((match) => mayBeAlive(ownership, match));
  const addAlias = isAliasSafe ? phrase`, and add ${option('aliases', cluster)} for what has only that name` : '';
  return {
    reason: `the id ${cluster} is ambiguous: here it is another name for ${matches.join(' and ')}`,
    remedy: phrase`pass ${which} as ${option('cluster')}${addAlias}`,
  };
}

function findReportedAmbiguity(ownership: Ownership, cluster: string): Refusal | undefined {
  for (const { claims } of ownership.listMembers(cluster)) {
    const claim = claims.find((one) => one.ambiguity !== undefined && one.cluster === cluster);
    if (claim)
      return {
        reason: `the id ${cluster} is ambiguous: ${claim.ambiguity}`,
        remedy: claim.ifAmbiguous ?? RENAME_REMEDY,
      };
  }
  return undefined;
}

/** Namespace and name run together in an upstream id, so two clusters can share one. An infra id is one cluster's. */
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
  const names = group.map((resource) => `${formatName(resource)} (${resource.id})`).join(' and ');
  return {
    reason: `the id ${cluster} is ambiguous: ${names} each bear it, so it may name two clusters`,
    remedy: group[0]?.claims.find(({ unique }) => unique)?.ifAmbiguous ?? RENAME_REMEDY,
  };
}

function findHalfTeardown(ownership: Ownership, cluster: string): Refusal | undefined {
  const strays = ownership.listProbableMachines(cluster);
  if (!strays.length) return undefined;
  const isAllKept = ownership.listMembers(cluster).every((member) => ownership.findKeep(member)?.type === 'wish');
  if (isAllKept && strays.every(({ isWeak }) => isWeak)) return undefined;
  const machines = strays.map(({ machine }) => machine);
  const widest = strays.flatMap(({ alias, machine }) => listOptionsToTake(ownership, cluster, machine, alias)[0] ?? []);
  const options = [...groupBy(widest, (use) => use.option)].map(([name, uses]) =>
    option(name, [...new Set(uses.flatMap(({ value = [] }) => value))]),
  );
  const objection = machines.map((machine) => findObjection(ownership, cluster, machine)).find(Boolean);
  const is = strays.length > 1 ? 'are' : 'is';
  const it = strays.length > 1 ? 'them' : 'it';
  return {
    reason: `${listNames(machines, MAX_MACHINES_NAMED)} ${is} probably the cluster's, but nothing proves it, and no cluster is torn down by half`,
    remedy: objection
      ? `check whose each machine is, since ${objection}`
      : phrase`remove ${it} first, or take ${it} too with ${joinPhrases(options, ' ')}`,
  };
}
