import { networkInterface } from '../kinds/network-interface.ts';
import { publicIp } from '../kinds/public-ip.ts';
import { resolveReference, toKey } from '../kinds/shared/lookup.ts';
import { inherit } from '../links.ts';
import { isNamedFor, stripGroupSuffix } from '../marks/names.ts';
import { type Draft, type Drafts, findParent, findReferenced, isInManagedGroup } from './drafts.ts';

/**
 * The cloud provider does not tag its load balancers. One is recognised by its name together with its backend members
 * or its front ends.
 */
export function relateLoadBalancer(drafts: Drafts, loadBalancer: Draft): void {
  const { resource, kind, facts, group } = loadBalancer;
  const members = [...new Set((facts.usedBy ?? []).map((reference) => toKey(resolveReference(reference))))];
  const backends = members.map((key) => findMachine(drafts, drafts.get(key)));
  if (members.length) resource.backends = members.map((key, index) => backends[index]?.resource.key ?? key);
  if (loadBalancer.owners.length) return;

  const frontends = (facts.uses ?? []).map((id) => findReferenced(drafts, id));
  const keys = frontends.map((frontend) => frontend?.resource.key ?? '');
  const isServiceAddress = (frontend: Draft | undefined): boolean =>
    frontend?.resource.claims.some(({ nameKind }) => nameKind === 'controller') ?? false;
  if (group && frontends.length && frontends.every(isServiceAddress))
    inherit(loadBalancer, { from: [group, ...keys], evidence: 'Service load balancer of', unlessShared: true });

  // A managed cluster's own load balancers are in its node group, so one elsewhere that has its name is the user's.
  const findNamedOwner = (neighbours: (Draft | undefined)[]): string | undefined =>
    neighbours
      .flatMap((one) => (one && !isInManagedGroup(drafts, one) ? one.owners : []))
      .find((owner) => isNamedFor(kind.name, resource.name, stripGroupSuffix(owner)));
  const byFrontends = findNamedOwner(
    frontends.map((frontend) => frontend && (findParent(drafts, frontend) ?? frontend)),
  );
  const byMembers = findNamedOwner(backends);
  // If it has backend members, a subnet in its front ends proves nothing: another cluster with the same name may be on
  // this cluster's network.
  if (byFrontends && (!members.length || frontends.every(isServiceAddress)))
    inherit(loadBalancer, {
      from: keys,
      evidence: 'Service load balancer that is named after the cluster and uses',
      only: byFrontends,
    });
  if (members.length && !facts.hasDoubtfulMembers && (byMembers || facts.groupEvidence))
    inherit(loadBalancer, {
      from: members,
      evidence: 'Service load balancer in front of',
      only: byMembers,
      outlives: true,
    });
  if (!facts.groupEvidence) return;
  for (const frontend of frontends) {
    if (frontend?.kind === publicIp && frontend.facts.groupEvidence)
      inherit(frontend, { from: [resource.key], evidence: 'Service public IP of', outlives: true });
  }
}

function findMachine(drafts: Drafts, member: Draft | undefined): Draft | undefined {
  return member?.kind === networkInterface ? (findReferenced(drafts, member.facts.usedBy?.[0]) ?? member) : member;
}
