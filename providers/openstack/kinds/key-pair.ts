import { type FreshFacts, isRecord, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { listByMarker } from '../client/paging.ts';
import type { BaseRecord } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { linkFrom, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';

const KEY_PAIRS = { path: '/os-keypairs', key: 'keypairs', namedIn: 'keypair' };

const findServersWithKey = indexBy('server', ({ key_name }) => [key_name]);

/** A key pair belongs to the login's user, and is seen in all of that user's projects. Its name is its id. */
export const keyPair: OpenStackKind = {
  name: 'key-pair',
  service: 'compute',
  lists: {
    // An admin's own key pairs say nothing about another project.
    'key-pair': async ({ api, cloud, signal }) =>
      cloud.lister.isAdminInOtherProject ? undefined : listByMarker(api, KEY_PAIRS, signal),
  },
  ifRefused: "a cluster's key pair may be left behind",
  reusesListing: 'always',
  describe: (listings) => listings.all('key-pair').map((record) => describe(listings, record)),
  actions: (api) => ({
    // A key pair cannot be changed, so the claims from the scan still apply.
    async reread({ id, key, claims }, { signal }): Promise<FreshFacts[]> {
      const found = await ignoreNotFound(api.call({ path: path`/os-keypairs/${id}`, expect: isRecord }, signal));
      return found ? [{ key, claims, links: [] }] : [];
    },
    async remove({ id }, { signal }): Promise<'gone'> {
      await api.delete({ path: path`/os-keypairs/${id}` }, signal);
      return 'gone';
    },
  }),
};

function describe(listings: Listings, record: BaseRecord): Resource {
  const resource = describeUntagged('key-pair', record);
  const servers = findServersWithKey(listings, record.id);
  const madeFor = servers.filter((server) => producers.some(({ isKeyPairOf }) => isKeyPairOf?.(record.id, server)));
  return {
    ...resource,
    inherits: madeFor.map(({ id }) => ({
      from: [resourceKey('server', id)],
      evidence: 'key pair that was created for',
    })),
    links: linkFrom(
      'server',
      servers.map(({ id }) => id),
      'keeps',
      resource.key,
    ),
    needs: requireListings({ server: true }),
    userTags: 'ignored',
    mirrored: "a key pair is seen in all of its user's projects, so the cluster may be running in another one",
  };
}
