import { type Operation, type Resource } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { type BaseRecord, readProjectId, type Records } from '../client/records.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { buildCall, IF_DNS_REFUSED, listDns, showDns } from './shared/designate.ts';
import { idleIf, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';

const findZonesByName = indexBy('dns-zone', ({ name }) => [name?.toLowerCase()]);

/** A zone is the user's, so nothing claims it for a cluster. */
export const dnsZone: OpenStackKind = {
  name: 'dns-zone',
  service: 'dns',
  lists: { 'dns-zone': (scan) => listDns(scan, 'zones') },
  ifRefused: IF_DNS_REFUSED,
  reusesListing: 'if-empty',
  describe: (listings) =>
    listings
      .all('dns-zone')
      .filter((record) => readProjectId(record) === listings.projectId)
      .map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    unguarded: true,
    pollMs: 1000,
    // Designate refuses to delete a zone that is shared with another project, unless a header overrides that.
    async remove({ id }, { signal }): Promise<'gone' | Operation> {
      const zone = path`/zones/${id}`;
      if (!(await api.delete(buildCall(cloud, zone), signal))) return 'gone';
      return {
        async poll(later) {
          const fresh = await showDns<BaseRecord>(cloud, zone, later);
          if (!fresh) return 'gone';
          return fresh.status === 'ERROR'
            ? { failed: 'Designate could not remove it from its name servers' }
            : 'pending';
        },
      };
    },
  }),
};

function describe(listings: Listings, record: Records['dns-zone']): Resource {
  const labels = (record.name ?? '').toLowerCase().split('.');
  const parents = labels.flatMap((_, index) => findZonesByName(listings, labels.slice(index + 1).join('.')));
  return {
    ...describeUntagged('dns-zone', record),
    links: linkTo(
      'uses',
      'dns-zone',
      parents.map(({ id }) => id),
    ),
    needs: requireListings({ 'dns-record': true }),
    idleUnlessUsed: idleIf(listings.has('dns-record') && !record.shared, 'it has no records'),
    protection: listings.refused.has('dns-record')
      ? { reason: 'may have records that this login cannot list', remedy: 'use a login that may list them' }
      : undefined,
  };
}
