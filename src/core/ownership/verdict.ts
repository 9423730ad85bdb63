// Gives each resource the verdict that a report shows for it, with the evidence.
import type { Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { formatOwners } from '../names/user-marks.ts';
import { option, phrase, type Phrase } from '../phrase.ts';
import { Ownership } from './ownership.ts';

export type Verdict = 'marked' | 'inherited' | 'borrowed' | 'suspected' | 'kept' | 'foreign';

export interface Judgement {
  verdict: Verdict;
  evidence: string[];
}

/** Maps each resource that the cluster uses but does not own to one of the cluster's resources that uses it. */
export function findBorrowed(ownership: Ownership, cluster: string): Map<Resource, Resource> {
  const { inventory } = ownership;
  const borrowed = new Map<Resource, Resource>();
  for (const member of ownership.listMembers(cluster)) {
    const used = inventory
      .outgoing(member)
      .filter(({ link }) => link.relation === 'uses' || link.relation === 'dies-with')
      .map(({ to }) => to);
    const host = member.host === undefined ? undefined : inventory.get(member.host);
    if (host) used.unshift(host);
    for (const resource of used) {
      const isAttachment = resource.host !== undefined;
      if (!isAttachment && !ownership.owns(cluster, resource) && !borrowed.has(resource))
        borrowed.set(resource, member);
    }
  }
  return borrowed;
}

/** The verdict on a resource as one cluster sees it. `borrowed` comes from `findBorrowed`. */
export function judge(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  borrowed: ReadonlyMap<Resource, Resource>,
): Judgement {
  const attribution = ownership.getAttribution(resource);
  const evidence = ownership.listEvidence(resource);
  const basis = attribution?.owners.includes(cluster) ? attribution.basis : undefined;
  const keep = basis && ownership.findKeep(resource);
  if (keep) return { verdict: 'kept', evidence: [...evidence, `it ${keep.reason}`] };
  if (basis && basis !== 'included') return { verdict: basis, evidence };
  const suspicion = ownership.findSuspicion(resource, cluster);
  const suspected = suspicion ? [suspicion.evidence] : [];
  if (basis) return { verdict: suspected.length ? 'suspected' : 'foreign', evidence: [...evidence, ...suspected] };
  if (suspected.length) return { verdict: 'suspected', evidence: suspected };
  const others = attribution ? [`it belongs to ${formatOwners(attribution.owners)}`] : [];
  const user = borrowed.get(resource);
  if (user) return { verdict: 'borrowed', evidence: [`it is used by ${formatName(user)}`, ...others] };
  return {
    verdict: 'foreign',
    evidence: attribution ? [...others, ...evidence] : ['it does not belong to any cluster'],
  };
}

/** Returns a note for each resource that `--include` names, saying who would own it without that flag. */
export function listIncludeNotes({ inventory, policy }: Ownership, cluster: string): Phrase[] {
  const included = [...(policy.include ?? [])].flatMap((key) => inventory.get(key) ?? []);
  if (!included.length) return [];
  const withoutInclude = new Ownership(inventory, { ...policy, include: undefined });
  return included.map((resource) => {
    const whose = describeOwners(withoutInclude, cluster, resource);
    return phrase`you added ${formatName(resource)} with ${option('include')}. It ${whose}`;
  });
}

function describeOwners(ownership: Ownership, cluster: string, resource: Resource): string {
  const owners = ownership.getAttribution(resource)?.owners;
  if (owners)
    return owners.join() === cluster ? 'already belongs to this cluster' : `belongs to ${formatOwners(owners)}`;
  const suspected = [...new Set(ownership.listSuspicions(resource).map((suspicion) => suspicion.cluster))];
  return suspected.length
    ? `may belong to ${formatOwners(suspected)}, but nothing proves it`
    : 'does not belong to any cluster';
}
