import { append, groupBy, type Link, type Resource } from '../../../src/plugin/index.ts';
import { roleAssignment } from '../kinds/identity.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { type Entries, type Entry, groupOf, isDnsRecord, link } from './drafts.ts';

const isOrder = ({ relation }: Link): boolean => relation === 'uses' || relation === 'precedes';

/**
 * Puts each resource into its group. What `dies-with` a group goes by one group delete; what `uses` it has a step of
 * its own, before the group's. `troubled` holds the keys whose removal has failed in this session.
 */
export function orderGroups(entries: Entries, others: readonly Resource[], troubled: ReadonlySet<string>): void {
  const occupied = new Set<Entry>();
  for (const entry of entries.values()) {
    const { resource, spec } = entry;
    const group = groupOf(entries, entry);
    if (!group) continue;
    occupied.add(group);
    if (resource.automatic || resource.host || isDnsRecord(spec) || spec === roleAssignment) continue;
    const goesFirst = resource.urgent && group.resource.status !== 'Deleting';
    link(resource, goesFirst ? 'uses' : 'dies-with', group.resource);
  }
  for (const entry of entries.values())
    if (entry.spec === resourceGroup && !occupied.has(entry)) entry.resource.idle = 'holds nothing';
  controlPlaneFirst(entries, troubled);
  const graph = new GroupGraph(entries, others);
  graph.breakCycles();
  graph.giveUpOn(troubled);
  noteUseByOtherClusters(entries);
}

/** While the control plane lives, it replaces the machines that we delete. */
function controlPlaneFirst(entries: Entries, troubled: ReadonlySet<string>): void {
  const machines = [...entries.values()].filter(({ resource, owners }) => resource.role === 'machine' && owners.length);
  for (const cluster of groupBy(machines, ({ owners }) => owners[0]).values()) {
    const resources = cluster.map(({ resource }) => resource);
    for (const first of resources.filter(({ urgent, key }) => urgent && !troubled.has(key))) {
      for (const { key, urgent } of resources)
        if (!urgent) first.links.push({ relation: 'precedes', to: key, sameCluster: true });
    }
  }
}

/** A cluster that uses something in another's group shares that group. */
function noteUseByOtherClusters(entries: Entries): void {
  for (const { resource, owners } of entries.values()) {
    for (const { relation, to, sameCluster } of owners.length ? [...resource.links] : []) {
      const used = relation === 'precedes' || sameCluster ? undefined : entries.get(to);
      const group = used && groupOf(entries, used);
      if (group?.owners.some((owner) => !owners.includes(owner))) link(resource, 'keeps', group.resource);
    }
  }
}

/** The order among owned groups, each taken as one step, and the resources outside them. */
class GroupGraph {
  readonly #entries: Entries;
  readonly #resources: Resource[];
  readonly #next = new Map<string, Set<string>>();

  constructor(entries: Entries, others: readonly Resource[]) {
    this.#entries = entries;
    this.#resources = [...[...entries.values()].map(({ resource }) => resource), ...others];
    for (const { key, links } of this.#resources) {
      const from = this.#unitOf(key);
      for (const { to, relation } of links) {
        const unit = this.#unitOf(to);
        if (relation === 'keeps' || unit === from) continue;
        this.#join(from, unit);
        // A carrier takes on the order of what dies with it.
        if (relation === 'dies-with' && entries.get(to)?.spec !== resourceGroup) this.#join(unit, from);
      }
    }
  }

  /** An interface may use a network elsewhere that uses the security group beside it. No one step can go both before and after. */
  breakCycles(): void {
    const leavers = [...this.#entries.values()].filter(({ resource, group }) => {
      const home = this.#unitOf(resource.key);
      return (
        home === group &&
        resource.links.some(
          (one) => isOrder(one) && this.#unitOf(one.to) !== home && this.#leadsTo(this.#unitOf(one.to), home),
        )
      );
    });
    if (!leavers.length) return;
    const before = new Map<string, Entry[]>();
    for (const entry of this.#entries.values()) {
      for (const one of entry.resource.links) {
        const target = this.#entries.get(one.to);
        if (!target || target.group !== entry.group || one.relation === 'keeps') continue;
        append(before, one.to, entry);
        if (one.relation === 'dies-with') append(before, entry.resource.key, target);
      }
    }
    const loose = new Set(leavers);
    for (const entry of loose) for (const earlier of before.get(entry.resource.key) ?? []) loose.add(earlier);
    for (const entry of loose) loosen(entry);
  }

  /** A group that cannot go, or that waits for something that cannot, is emptied resource by resource. */
  giveUpOn(troubled: ReadonlySet<string>): void {
    if (!troubled.size) return;
    const units = new Set([...troubled].map((key) => this.#unitOf(key)));
    for (const unit of units) for (const next of this.#next.get(unit) ?? []) units.add(next);
    for (const entry of this.#entries.values()) if (entry.group && units.has(entry.group)) loosen(entry);
  }

  #join(from: string, to: string): void {
    this.#next.set(from, (this.#next.get(from) ?? new Set()).add(to));
  }

  #unitOf(key: string): string {
    const entry = this.#entries.get(key);
    const group = entry && groupOf(this.#entries, entry);
    return group?.owners.length ? group.resource.key : key;
  }

  #leadsTo(start: string, goal: string): boolean {
    const reached = new Set([start]);
    for (const unit of reached) for (const next of this.#next.get(unit) ?? []) reached.add(next);
    return reached.has(goal);
  }
}

function loosen({ resource, group }: Entry): void {
  for (const one of resource.links) if (one.to === group && one.relation === 'dies-with') one.relation = 'uses';
}
