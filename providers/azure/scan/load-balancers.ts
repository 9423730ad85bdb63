import { networkInterface } from '../kinds/network-interface.ts';
import { publicIp } from '../kinds/public-ip.ts';
import { keyOf, resourceIdOf } from '../kinds/shared/lookup.ts';
import { inherit } from '../links.ts';
import { bareName, isNamedFor } from '../marks/names.ts';
import { type Draft, type Drafts, isInManagedGroup, parentOf, referenced } from './drafts.ts';

/** The cloud provider tags no load balancer, so one is known by its name together with its members or its front ends. */
export function relateLoadBalancer(drafts: Drafts, loadBalancer: Draft): void {
  const { resource, kind, facts, group } = loadBalancer;
  const members = [...new Set((facts.usedBy ?? []).map((reference) => keyOf(resourceIdOf(reference))))];
  const backends = members.map((key) => machineOf(drafts, drafts.get(key)));
  if (members.length) resource.backends = members.map((key, index) => backends[index]?.resource.key ?? key);
  if (loadBalancer.owners.length) return;

  const fronts = (facts.uses ?? []).map((id) => referenced(drafts, id));
  const keys = fronts.map((front) => front?.resource.key ?? '');
  const isServiceAddress = (front: Draft | undefined): boolean =>
    front?.resource.claims.some(({ nameKind }) => nameKind === 'controller') ?? false;
  if (group && fronts.length && fronts.every(isServiceAddress))
    inherit(loadBalancer, { from: [group, ...keys], evidence: 'Service balancer of', unlessShared: true });

  // A managed cluster's own load balancers are in its group, so one elsewhere that has its name is the user's.
  const namedFor = (neighbours: (Draft | undefined)[]): string | undefined =>
    neighbours
      .flatMap((one) => (one && !isInManagedGroup(drafts, one) ? one.owners : []))
      .find((owner) => isNamedFor(kind.name, resource.name, bareName(owner)));
  const byFronts = namedFor(fronts.map((front) => front && (parentOf(drafts, front) ?? front)));
  const byMembers = namedFor(backends);
  // With members, the front ends prove nothing: another cluster of that name may be on this one's network.
  if (byFronts && (!members.length || fronts.every(isServiceAddress)))
    inherit(loadBalancer, { from: keys, evidence: 'Service balancer, named for the cluster, on', only: byFronts });
  if (members.length && !facts.hasDoubtfulMembers && (byMembers || facts.groupEvidence))
    inherit(loadBalancer, { from: members, evidence: 'Service balancer in front of', only: byMembers, outlives: true });
  for (const front of facts.groupEvidence ? fronts : []) {
    if (front?.kind === publicIp && front.facts.groupEvidence)
      inherit(front, { from: [resource.key], evidence: 'Service address of', outlives: true });
  }
}

function machineOf(drafts: Drafts, member: Draft | undefined): Draft | undefined {
  return member?.kind === networkInterface ? (referenced(drafts, member.facts.usedBy?.[0]) ?? member) : member;
}
