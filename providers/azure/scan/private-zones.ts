import { groupIdOf, nameOf, sameId } from '../client/ids.ts';
import { dnsZone, privateDnsLink, privateDnsZone } from '../kinds/dns.ts';
import { virtualNetwork } from '../kinds/virtual-network.ts';
import { domainsOf, isDomainOf } from '../marks/names.ts';
import { childrenByParent, type Entries, type Entry, groupOf, referenced } from './drafts.ts';
import type { SurveyRequest } from './listings.ts';

/** Up to this many zones that seem to be nobody's cost so little that they are read all the same. */
const FEW = 12;
/** Of the zones that are only asked for their links, in one session. */
const MOST_ASKED = 200;

/**
 * Which private zones to look into. Azure allows about 500 DNS reads in five minutes, a destroy scans several times, and
 * a hub can hold hundreds of zones.
 */
export class ZoneChoice {
  /** Zones that hold no record of a cluster, but may be linked to its network. */
  readonly forLinksOnly: Entry[] = [];
  readonly #passedOver = new Set<Entry>();
  readonly #entries: Entries;
  readonly #request: SurveyRequest;

  constructor(entries: Entries, request: SurveyRequest) {
    this.#entries = entries;
    this.#request = request;
    // The generic listing shows a link and its tags, but not where it leads.
    const links = childrenByParent(entries, privateDnsLink);
    const others = this.#unrelated(links);
    if (others.length <= FEW) return;
    for (const zone of others) this.#passedOver.add(zone);
    if (![...entries.values()].some((entry) => entry.spec === virtualNetwork && this.#isOwned(entry))) return;
    const { unrelatedZones } = request.history;
    const linked = others.filter((zone) => {
      const shown = links.get(zone.resource.key) ?? [];
      return (shown.length || zone.facts.linkCount) && unrelatedZones.get(zone.resource.key) !== summary(zone, shown);
    });
    // A link is most often named after its network, so those come first.
    const { clusterId = '' } = request.options;
    const rank = ({ resource }: Entry): number =>
      links.get(resource.key)?.some((link) => link.resource.name.includes(clusterId)) ? 0 : 1;
    const room = Math.max(FEW, MOST_ASKED - unrelatedZones.size);
    this.forLinksOnly = linked.toSorted((a, b) => rank(a) - rank(b)).slice(0, room);
    if (linked.length > room)
      request.log.warn(
        "there are too many private DNS zones to read; an untagged link from one to a cluster's network may stay",
      );
  }

  isReadWhole(entry: Entry): boolean {
    return !this.#passedOver.has(entry);
  }

  /** Call it once the links have been read. A link's network never changes, so later scans need not ask again. */
  remember(): void {
    if (!this.forLinksOnly.length) return;
    const byZone = childrenByParent(this.#entries, privateDnsLink);
    for (const zone of this.forLinksOnly) {
      const links = byZone.get(zone.resource.key) ?? [];
      const isUnrelated = ({ detailed, facts }: Entry): boolean =>
        detailed && !this.#isOwned(referenced(this.#entries, facts.remote));
      if (links.length && links.every(isUnrelated))
        this.#request.history.unrelatedZones.set(zone.resource.key, summary(zone, links));
    }
  }

  #unrelated(links: Map<string, Entry[]>): Entry[] {
    const { options, history } = this.#request;
    const all = [...this.#entries.values()];
    const zones = all.filter(({ spec }) => spec === privateDnsZone);
    const isMarked = (entry: Entry): boolean => this.#ownersOf(entry).length > 0 || entry.shared !== undefined;
    const marked = new Set(zones.filter((zone) => isMarked(zone) || links.get(zone.resource.key)?.some(isMarked)));
    // A cluster's records lie under its own domain, and so in a zone of that name or of one above it.
    const domains = new Set([
      ...[...marked].flatMap(({ resource }) => domainsOf(resource.name.toLowerCase())),
      ...all.flatMap(({ spec, resource }) => (spec === dnsZone ? resource.name.toLowerCase() : [])),
    ]);
    const clusters = options.clusterId ? [options.clusterId] : [...new Set(all.flatMap(({ owners }) => owners))];
    return zones.filter((zone) => {
      const { key, id, name } = zone.resource;
      if (marked.has(zone) || domains.has(name.toLowerCase()) || history.troubled.has(key)) return false;
      if (sameId(nameOf(groupIdOf(id) ?? ''), options.resourceGroup)) return false;
      return !clusters.some((cluster) => isDomainOf(name, cluster));
    });
  }

  #ownersOf(entry: Entry): string[] {
    return [...entry.owners, ...(groupOf(this.#entries, entry)?.owners ?? [])];
  }

  #isOwned(network: Entry | undefined): boolean {
    const { clusterId } = this.#request.options;
    return network !== undefined && this.#ownersOf(network).some((owner) => (clusterId ?? owner) === owner);
  }
}

function summary({ facts }: Entry, links: Entry[]): string {
  return [facts.linkCount, ...links.map(({ resource }) => resource.name.toLowerCase()).sort()].join(' ');
}
