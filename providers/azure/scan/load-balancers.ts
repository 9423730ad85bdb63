import { keyOf, resourceIdOf } from '../kinds/index.ts';
import { networkInterface } from '../kinds/network-interface.ts';
import { publicIp } from '../kinds/public-ip.ts';
import { type Entries, type Entry, inherit, parentOf, referenced } from './drafts.ts';
import { bareName } from './namesakes.ts';

/** The cloud provider tags no balancer, so one is known by its name together with its members or its front ends. */
export function relateBalancer(entries: Entries, balancer: Entry): void {
  const { resource, spec, facts, group } = balancer;
  const members = [...new Set((facts.usedBy ?? []).map((reference) => keyOf(resourceIdOf(reference))))];
  const backends = members.map((key) => machineOf(entries, entries.get(key)));
  if (members.length) resource.backends = members.map((key, index) => backends[index]?.resource.key ?? key);
  if (balancer.owners.length) return;

  const fronts = (facts.uses ?? []).map((id) => referenced(entries, id));
  const keys = fronts.map((front) => front?.resource.key ?? '');
  const isServiceAddress = (front: Entry | undefined): boolean =>
    front?.resource.claims.some(({ nameKind }) => nameKind === 'controller') ?? false;
  if (group && fronts.length && fronts.every(isServiceAddress))
    inherit(balancer, { from: [group, ...keys], evidence: 'Service balancer of', unlessShared: true });

  const namedFor = (neighbours: (Entry | undefined)[]): string | undefined =>
    neighbours.flatMap((one) => one?.owners ?? []).find((owner) => spec.isNamedFor?.(resource.name, bareName(owner)));
  const byFronts = namedFor(fronts.map((front) => front && (parentOf(entries, front) ?? front)));
  const byMembers = namedFor(backends);
  // With members, the front ends prove nothing: another cluster of that name may be on this one's network.
  if (byFronts && (!members.length || fronts.every(isServiceAddress)))
    inherit(balancer, { from: keys, evidence: 'Service balancer, named for the cluster, on', only: byFronts });
  if (members.length && (byMembers || facts.groupEvidence))
    inherit(balancer, { from: members, evidence: 'Service balancer in front of', only: byMembers, outlives: true });
  for (const front of facts.groupEvidence ? fronts : []) {
    if (front?.spec === publicIp && front.facts.groupEvidence)
      inherit(front, { from: [resource.key], evidence: 'Service address of', outlives: true });
  }
}

function machineOf(entries: Entries, member: Entry | undefined): Entry | undefined {
  return member?.spec === networkInterface ? (referenced(entries, member.facts.usedBy?.[0]) ?? member) : member;
}
