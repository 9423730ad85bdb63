import { isSameId, parseGroupId, parseName } from '../client/ids.ts';
import { dnsZone } from '../kinds/dns-zone.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { privateDnsZone } from '../kinds/private-dns-zone.ts';
import { virtualNetwork } from '../kinds/virtual-network.ts';
import { isDomainOf, listDomains } from '../marks/names.ts';
import type { Scan } from './context.ts';
import { type Draft, type Drafts, findGroup, findReferenced, groupChildrenByParent } from './drafts.ts';
import { isPurged } from './purge.ts';

/** If no more zones than this seem unrelated to any cluster, reading them is cheap, so they are all read. */
const MAX_UNRELATED_ZONES_READ_WHOLE = 12;
/** The number of unrelated zones whose links one session lists. */
const MAX_LINK_LISTINGS = 200;

/**
 * Chooses which private DNS zones to read. Azure allows about 500 DNS reads in five minutes, a destroy scans several
 * times, and a hub network can have hundreds of zones.
 */
export class ZoneSelection {
  /** The zones that contain no cluster's records, but that may be linked to a cluster's network. */
  readonly forLinksOnly: Draft[] = [];
  readonly #skipped = new Set<Draft>();
  readonly #drafts: Drafts;
  readonly #request: Scan;

  constructor(drafts: Drafts, request: Scan) {
    this.#drafts = drafts;
    this.#request = request;
    // The generic listing shows a link and its tags, but not where it leads.
    const links = groupChildrenByParent(drafts, privateDnsLink);
    const others = this.#findUnrelatedZones(links);
    if (others.length <= MAX_UNRELATED_ZONES_READ_WHOLE) return;
    for (const zone of others) this.#skipped.add(zone);
    if (![...drafts.values()].some((draft) => draft.kind === virtualNetwork && this.#isOwned(draft))) return;
    const { unrelatedZones } = request;
    const linked = others.filter((zone) => {
      const shown = links.get(zone.resource.key) ?? [];
      return (
        (shown.length || zone.facts.linkCount) &&
        unrelatedZones.get(zone.resource.key) !== fingerprintLinks(zone, shown)
      );
    });
    // A link is most often named after its network, so those come first.
    const { clusterId = '' } = request.options;
    const rank = ({ resource }: Draft): number =>
      links.get(resource.key)?.some((link) => link.resource.name.includes(clusterId)) ? 0 : 1;
    const limit = Math.max(MAX_UNRELATED_ZONES_READ_WHOLE, MAX_LINK_LISTINGS - unrelatedZones.size);
    this.forLinksOnly = linked.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit);
    if (linked.length > limit)
      request.log.warn(
        "there are too many private DNS zones to read, so an untagged link to a cluster's network may be left behind",
      );
  }

  isReadWhole(draft: Draft): boolean {
    return !this.#skipped.has(draft);
  }

  /**
   * Remembers the zones that are linked to no cluster's network. Call it after the links have been read. A link's
   * network never changes, so later scans can skip those zones.
   */
  remember(): void {
    if (!this.forLinksOnly.length) return;
    const byZone = groupChildrenByParent(this.#drafts, privateDnsLink);
    for (const zone of this.forLinksOnly) {
      const links = byZone.get(zone.resource.key) ?? [];
      const isUnrelated = ({ detailed, facts }: Draft): boolean =>
        detailed && !this.#isOwned(findReferenced(this.#drafts, facts.remote));
      if (links.length && links.every(isUnrelated))
        this.#request.unrelatedZones.set(zone.resource.key, fingerprintLinks(zone, links));
    }
  }

  #findUnrelatedZones(links: Map<string, Draft[]>): Draft[] {
    const { options, history } = this.#request;
    const all = [...this.#drafts.values()];
    const zones = all.filter(({ kind }) => kind === privateDnsZone);
    const isTagged = (draft: Draft): boolean => this.#listZoneOwners(draft).length > 0 || draft.shared !== undefined;
    const tagged = new Set(zones.filter((zone) => isTagged(zone) || links.get(zone.resource.key)?.some(isTagged)));
    // A cluster's records lie under its own domain, and so in a zone of that name or of one above it.
    const domains = new Set([
      ...[...tagged].flatMap(({ resource }) => listDomains(resource.name.toLowerCase())),
      ...all.flatMap(({ kind, resource }) => (kind === dnsZone ? resource.name.toLowerCase() : [])),
    ]);
    const clusters = options.clusterId ? [options.clusterId] : [...new Set(all.flatMap(({ owners }) => owners))];
    return zones.filter((zone) => {
      const { key, id, name } = zone.resource;
      if (
        isPurged(zone, this.#request) ||
        tagged.has(zone) ||
        domains.has(name.toLowerCase()) ||
        history.failed.has(key)
      )
        return false;
      if (isSameId(parseName(parseGroupId(id) ?? ''), options.resourceGroup)) return false;
      return !clusters.some((cluster) => isDomainOf(name, cluster));
    });
  }

  #listZoneOwners(draft: Draft): string[] {
    return [...draft.owners, ...(findGroup(this.#drafts, draft)?.owners ?? [])];
  }

  #isOwned(network: Draft | undefined): boolean {
    const { clusterId } = this.#request.options;
    if (network && isPurged(network, this.#request)) return true;
    return network !== undefined && this.#listZoneOwners(network).some((owner) => (clusterId ?? owner) === owner);
  }
}

function fingerprintLinks({ facts }: Draft, links: Draft[]): string {
  return [facts.linkCount, ...links.map(({ resource }) => resource.name.toLowerCase()).sort()].join(' ');
}
