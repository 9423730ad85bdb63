import {
  type FreshFacts,
  hasStatus,
  isRecord,
  type Link,
  quoteArgument,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { unlessMissing } from '../client/errors.ts';
import { PAGE_SIZE } from '../client/paging.ts';
import type { Image, Server, Volume } from '../client/records.ts';
import { readClaims, readTags } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Derivation, Listings } from '../scan/listings.ts';
import { SERVERS } from './server.ts';
import { linksFrom, needs, type OpenStackKind } from './shared/kind.ts';
import { tagLabeller } from './shared/labellers.ts';

interface Data {
  isActive: boolean;
  /** Which of its users the scan could see. */
  serversReadable: boolean;
  volumesReadable: boolean;
}

/** Glance puts a user's properties beside its own fields. */
const OWN_FIELD =
  /^(id|name|status|visibility|owner|checksum|self|file|schema|direct_url|stores|os_.*|.*_format|.*_at)$/;

export const image: OpenStackKind<Data> = {
  name: 'image',
  service: 'image',
  lists: { image: list },
  describe: (listings) => listings.all('image').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    async reread({ id, data }, { signal }): Promise<FreshFacts<Data>[]> {
      const fresh = await show(api, id, signal);
      return fresh ? [{ ...ownFacts(fresh), data: { ...data, isActive: fresh.status === 'active' } }] : [];
    },
    remove: (resource, context) => remove(api, cloud, resource, context),
    labeller: tagLabeller(api, 'images'),
  }),
};

async function show(api: Api, id: string, signal: AbortSignal): Promise<Image | undefined> {
  const expect = (json: unknown): boolean => isRecord(json) && json.id === id;
  return (await unlessMissing(api.call({ path: path`/images/${id}`, expect }, signal)))?.json as Image | undefined;
}

async function list({ api, cloud, signal }: Scan): Promise<Image[]> {
  const listings = [undefined, 'true'].map((hidden) =>
    cloud.reach.own<Image>(
      api,
      { path: '/images', key: 'images', query: { os_hidden: hidden, limit: PAGE_SIZE } },
      signal,
    ),
  );
  const images = (await Promise.all(listings)).flat();
  return [...new Map(images.map((record) => [record.id, record])).values()];
}

function ownFacts(record: Image): Omit<Resource, 'data'> {
  const properties = Object.entries(record).filter(
    ([field, value]) => typeof value === 'string' && !OWN_FIELD.test(field),
  );
  const remedy = `unprotect it with \`openstack image set --unprotected ${quoteArgument(record.id)}\``;
  return {
    ...factsOf('image', { ...record, metadata: Object.fromEntries(properties) }),
    claims: readClaims('image', record),
    links: [],
    protection: record.protected ? { reason: 'is protected', remedy } : undefined,
  };
}

function describe(listings: Listings, record: Image): Resource<Data> {
  const readable = { serversReadable: listings.has('server'), volumesReadable: listings.has('volume') };
  const facts = ownFacts(record);
  return {
    ...facts,
    needs: needs({
      server: true,
      volume: facts.claims.length
        ? facts.claims.some(({ cluster }) => othersBootFromVolumes(listings, cluster))
        : listings.derive(volumeBooters).size,
    }),
    data: { isActive: record.status === 'active', ...readable },
  };
}

/** For each server that boots from a volume: the cluster whose tag it bears, if any. */
const volumeBooters: Derivation<Set<string | undefined>> = (listings) =>
  new Set(listings.all('server').flatMap(({ image, tags }) => (image ? [] : [readTags(tags)[0]?.cluster])));

/** Only the volume says which image such a server was made from. */
function othersBootFromVolumes(listings: Listings, cluster: string): boolean {
  const owners = listings.derive(volumeBooters);
  return owners.size > (owners.has(cluster) ? 1 : 0);
}

/** Glance deletes an image that servers were made from. Nothing can be made from it while it is deactivated. */
async function remove(api: Api, cloud: Cloud, resource: Resource<Data>, context: StepContext): Promise<'gone'> {
  const { id, data } = resource;
  const { signal } = context;
  const act = (action: string): Promise<unknown> =>
    api.call({ method: 'POST', path: path`/images/${id}/actions/${action}` }, signal).catch((error: unknown) => {
      // Policy may keep this for admins.
      if (!hasStatus(error, 403, 404)) throw error;
    });
  try {
    if (data.isActive) await act('deactivate');
    const links = await usersOf(cloud, resource, signal);
    const fresh = await show(api, id, signal);
    if (!fresh) return 'gone';
    context.judge([{ ...ownFacts(fresh), links }]);
    await api.delete({ path: path`/images/${id}` }, signal);
    return 'gone';
  } catch (error) {
    if (data.isActive) await act('reactivate');
    throw error;
  }
}

async function usersOf(cloud: Cloud, { id, key, data }: Resource<Data>, signal: AbortSignal): Promise<Link[]> {
  const listVolumes = (bootable?: string): Promise<Volume[]> => {
    const listing = { path: '/volumes/detail', key: 'volumes', query: { bootable, limit: PAGE_SIZE } };
    return cloud.reach.atLeast<Volume>(cloud.api('block-storage'), listing, signal);
  };
  const [servers, volumes] = await Promise.all([
    data.serversReadable
      ? cloud.reach.atLeast<Server>(cloud.api('compute'), { ...SERVERS, query: { image: id } }, signal)
      : [],
    // A cloud chooses which filters it allows.
    data.volumesReadable
      ? listVolumes('true').catch((error: unknown) => (hasStatus(error, 400) ? listVolumes() : Promise.reject(error)))
      : [],
  ]);
  const booted = servers.flatMap((server) => (server.image && server.image.id === id ? server.id : []));
  const copies = volumes.flatMap((volume) => (volume.volume_image_metadata?.image_id === id ? volume.id : []));
  return [...linksFrom('server', booted, 'uses', key), ...linksFrom('volume', copies, 'precedes', key)];
}
