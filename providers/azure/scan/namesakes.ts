import { append, type Claim, groupBy, type ScanLog, STAMP_KEY } from '../../../src/plugin/index.ts';
import { groupIdOf, nameOf, typeOf } from '../client/ids.ts';
import { privateDnsLink } from '../kinds/dns.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { subnet, virtualNetwork } from '../kinds/virtual-network.ts';
import { CAPZ_PREFIX, INSTALLER_PREFIX, isTaggedBy } from '../marks/claims.ts';
import type { ScanOptions } from '../settings.ts';
import { childrenByParent, type Entries, type Entry, groupOf, inherit, parentOf, referenced } from './drafts.ts';

const HOW_TO_PICK = 'pass --resource-group with the group that holds the machines of the one that is meant';

/** A cluster that `--resource-group` did not pick goes by `<name>@<its group>`. */
export function bareName(cluster: string): string {
  return cluster.replace(/@.*/, '');
}

/** Cluster API's tags hold a cluster's name and not its namespace, so two clusters can bear the same ones. */
export function tellNamesakesApart(entries: Entries, options: ScanOptions, log: ScanLog): void {
  const byName = new Map<string, Entry[]>();
  for (const entry of entries.values()) for (const owner of entry.owners) append(byName, owner, entry);
  let places: Places | undefined;
  for (const [name, bearers] of byName) {
    const isFrom = (prefix: string): boolean => bearers.some(({ resource }) => isTaggedBy(prefix, name, resource));
    if (!isFrom(CAPZ_PREFIX) || isFrom(INSTALLER_PREFIX)) continue;
    places ??= new Places(entries);
    const { clusterId, resourceGroup: group } = options;
    if (name === clusterId && group !== undefined) pick(places, name, bearers, group.toLowerCase(), log);
    else showHomes(places, name, bearers);
    for (const entry of bearers) if (entry.spec === virtualNetwork || entry.facts.servesApi) setUnique(entry, name);
  }
}

/** Where things are, and what they reach from there. A place is a group's name in lower case. */
class Places {
  readonly #entries: Entries;
  readonly #contents: Map<string, Entry[]>;
  readonly #subnets: Map<string, Entry[]>;
  readonly #links: Map<string, Entry[]>;

  constructor(entries: Entries) {
    this.#entries = entries;
    this.#contents = groupBy(entries.values(), (entry) => this.of(entry));
    this.#subnets = childrenByParent(entries, subnet);
    this.#links = childrenByParent(entries, privateDnsLink);
  }

  /** A group that a service manages counts as the place of that service. */
  of(entry: Entry): string {
    const { manager = '' } = (groupOf(this.#entries, entry) ?? entry).facts;
    return nameOf(groupIdOf(manager) ?? groupIdOf(entry.resource.id) ?? '').toLowerCase();
  }

  /** Cluster API keeps a cluster's machines and API in one group, so each such place is one cluster. */
  homesOf(bearers: Entry[]): Set<string> {
    const isCore = ({ resource, facts }: Entry): boolean =>
      resource.role === 'machine' ||
      Boolean(facts.servesApi) ||
      typeOf(resource.id) === 'microsoft.containerservice/managedclusters';
    return new Set(bearers.filter(isCore).map((entry) => this.of(entry)));
  }

  /** All that the things in a place use, each with the thing there that leads to it. Marked ones lead first. */
  reachedFrom(place: string): Map<Entry, Entry> {
    const reached = new Map<Entry, Entry>();
    const starts = (this.#contents.get(place) ?? []).toSorted((a, b) => b.owners.length - a.owners.length);
    for (const start of starts) {
      const queue = [start];
      for (const entry of queue) {
        for (const next of this.#usedBy(entry)) {
          if (reached.has(next)) continue;
          reached.set(next, start);
          queue.push(next);
        }
      }
    }
    return reached;
  }

  /** For a private zone, or one of its links: the networks that the zone serves. */
  networksLinkedTo(entry: Entry): Entry[] {
    const zone = entry.spec === privateDnsLink ? parentOf(this.#entries, entry) : entry;
    const links = this.#links.get(zone?.resource.key ?? '') ?? [];
    return links.flatMap(({ facts }) => referenced(this.#entries, facts.remote) ?? []);
  }

  #usedBy(entry: Entry): Entry[] {
    const { uses = [], attached = [] } = entry.facts;
    return [
      ...[...uses, ...attached].flatMap((id) => referenced(this.#entries, id) ?? []),
      ...[entry.spec === subnet ? parentOf(this.#entries, entry) : undefined].filter(
        (network) => network !== undefined,
      ),
      ...(entry.owners.length ? (this.#subnets.get(entry.resource.key) ?? []) : []),
    ];
  }
}

function rewrite({ resource }: Entry, name: string, change: (claim: Claim) => Partial<Claim>): void {
  // Equal claims are one shared object.
  resource.claims = resource.claims.map((claim) => (claim.cluster === name ? { ...claim, ...change(claim) } : claim));
}

function setUnique(entry: Entry, name: string): void {
  rewrite(entry, name, ({ strength }) => ({ unique: strength === 'mark', ifAmbiguous: HOW_TO_PICK }));
}

/** A cluster that is half built or half gone may lack its network and its API, and still shows by its group or machines. */
function showHomes(places: Places, name: string, bearers: Entry[]): void {
  const homes = places.homesOf(bearers);
  const networks = [...homes]
    .flatMap((home) => [...places.reachedFrom(home).keys()])
    .filter(({ spec }) => spec === virtualNetwork);
  // The only other group that Cluster API makes is its network's. With no network in use, that cannot be told.
  const isApart = (place: string): boolean =>
    homes.has(place) || (networks.length > 0 && !networks.some((network) => places.of(network) === place));
  for (const [place, here] of groupBy(bearers, (entry) => places.of(entry))) {
    if (!isApart(place)) continue;
    const signs = here.filter(
      ({ resource, spec, facts }) => resource.role === 'machine' || (spec === resourceGroup && !facts.manager),
    );
    for (const [first] of groupBy(signs, ({ spec }) => spec).values()) if (first) setUnique(first, name);
  }
}

/** Leaves the name only on what is in the picked group or tied to it. That must still hold when the group has gone. */
function pick(places: Places, name: string, bearers: Entry[], picked: string, log: ScanLog): void {
  const rivals = [...places.homesOf(bearers)].filter((home) => home !== picked);
  const theirs = new Map(rivals.flatMap((home) => [...places.reachedFrom(home).keys()].map((entry) => [entry, home])));
  const ours = places.reachedFrom(picked);
  const theirPlaces = new Set([...theirs.keys()].map((entry) => places.of(entry)));
  const viaLinks = (zone: Entry): Entry | undefined => {
    const linked = places.networksLinkedTo(zone);
    return linked.some((network) => theirs.has(network))
      ? undefined
      : linked.map((network) => ours.get(network)).find(Boolean);
  };
  for (const home of rivals) log.warn(`another cluster named ${name} lives in the group ${home}, and is left alone`);
  for (const [place, here] of groupBy(bearers, (entry) => places.of(entry))) {
    if (place === picked) continue;
    const networks = here.filter(({ spec }) => spec === virtualNetwork);
    const [network] = networks;
    const viaNetwork = network && networks.length === 1 && !theirPlaces.has(place) ? ours.get(network) : undefined;
    // An annotation can put a Service's address in any group, so with no namesake in sight the name is enough for that.
    const mayBeAnother = rivals.length > 0 || here.some(({ resource }) => isTaggedBy(CAPZ_PREFIX, name, resource));
    for (const entry of here) {
      const rival = rivals.includes(place) ? place : theirs.get(entry);
      if (rival !== undefined) handOver(entry, name, `${name}@${rival}`);
      else if (mayBeAnother && !entry.resource.labels?.includes(`${STAMP_KEY}=${name}`))
        doubt(entry, name, picked, ours.get(entry) ?? viaNetwork ?? viaLinks(entry));
    }
  }
  // One `shared` tag speaks for every cluster of the name.
  for (const [entry, home] of theirs) {
    const tags = entry.shared?.get(name);
    if (tags && entry.shared?.delete(name)) entry.shared.set(`${name}@${home}`, tags);
  }
}

function handOver(entry: Entry, name: string, rival: string): void {
  rewrite(entry, name, () => ({ cluster: rival }));
  entry.owners = entry.owners.map((owner) => (owner === name ? rival : owner));
}

/** Its tag proves nothing now. If something in the picked group leads to it, it is stamped before that goes. */
function doubt(entry: Entry, name: string, picked: string, anchor: Entry | undefined): void {
  rewrite(entry, name, ({ evidence }) => ({
    strength: 'hint',
    evidence: `${evidence}, but it is outside the group ${picked}, and another cluster may have that name`,
  }));
  if (anchor)
    inherit(entry, {
      from: [anchor.resource.key],
      evidence: "bears the cluster's name, and serves",
      only: name,
      outlives: true,
    });
  else entry.owners = entry.owners.filter((owner) => owner !== name);
}
