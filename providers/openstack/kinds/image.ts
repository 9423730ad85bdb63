import {
  copyWith,
  type FreshFacts,
  hasStatus,
  type Idleness,
  isRecord,
  type Link,
  quoteArgument,
  type Resource,
  resourceKey,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { PAGE_SIZE } from '../client/paging.ts';
import type { Image, Server, Volume } from '../client/records.ts';
import { readClaims, readTags } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import { type Derivation, indexBy, type Listings } from '../scan/listings.ts';
import { readImageExemption } from '../scan/sharing.ts';
import { SERVERS } from './server.ts';
import { idleIf, linkFrom, type OpenStackKind, requireListings, toDiskUsage } from './shared/kind.ts';
import { createTagLabeller } from './shared/labellers.ts';

interface Data {
  isActive: boolean;
  /** These two fields say whether the scan could list the servers and volumes that may use the image. */
  serversReadable: boolean;
  volumesReadable: boolean;
}

/** Glance puts a user's properties beside its own fields. */
const OWN_FIELD =
  /^(id|name|status|visibility|owner|checksum|self|file|schema|direct_url|stores|os_.*|.*_format|.*_at)$/;

export const image: OpenStackKind<Data> = {
  name: 'image',
  service: 'image',
  // The CLI, Nova and image builders write these properties, which say how to boot the image and not whose it is.
  systemTags:
    /^(owner_specified\.|hw_|img_|vmware_|image_|boot_roles$|base_image_ref$|instance_uuid$|owner_(user|project)_name$|(owner|user)_id$|(kernel|ramdisk)_id$|architecture$|hypervisor_type$|description$|bdm_v2$|block_device_mapping$|root_device_name$|signature_verified$)/,
  lists: { image: list },
  describe: (listings) => listings.all('image').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    async reread({ id, data }, { signal, purge }): Promise<FreshFacts<Data>[]> {
      const fresh = await show(api, id, signal);
      if (!fresh) return [];
      // Glance deletes an image even if it has just been shared.
      const exemption = purge && (await readImageExemption(api, cloud, fresh, signal));
      return [{ ...describeRecord(fresh), exemption, data: { ...data, isActive: fresh.status === 'active' } }];
    },
    remove: (resource, context) => remove(api, cloud, resource, context),
    labeller: createTagLabeller(api, 'images'),
  }),
};

async function show(api: Api, id: string, signal: AbortSignal): Promise<Image | undefined> {
  const expect = (json: unknown): boolean => isRecord(json) && json.id === id;
  return (await ignoreNotFound(api.call({ path: path`/images/${id}`, expect }, signal)))?.json as Image | undefined;
}

async function list({ api, cloud, signal }: Scan): Promise<Image[]> {
  const listings = [undefined, 'true'].map((hidden) =>
    cloud.lister.listOwn<Image>(
      api,
      { path: '/images', key: 'images', query: { os_hidden: hidden, limit: PAGE_SIZE } },
      signal,
    ),
  );
  const images = (await Promise.all(listings)).flat();
  return [...new Map(images.map((record) => [record.id, record])).values()];
}

function describeRecord(record: Image): Omit<Resource, 'data'> {
  const properties = Object.entries(record).filter(
    ([field, value]) => typeof value === 'string' && !OWN_FIELD.test(field),
  );
  const remedy = `unprotect it with \`openstack image set --unprotected ${quoteArgument(record.id)}\``;
  return copyWith(readCommonFacts('image', { ...record, metadata: Object.fromEntries(properties) }), {
    claims: readClaims('image', record),
    links: [],
    protection: record.protected ? { reason: 'is protected from deletion', remedy } : undefined,
  });
}

function describe(listings: Listings, record: Image): Resource<Data> {
  const readable = { serversReadable: listings.has('server'), volumesReadable: listings.has('volume') };
  const facts = describeRecord(record);
  return copyWith(facts, {
    needs: requireListings({
      server: true,
      volume: facts.claims.length
        ? facts.claims.some(({ cluster }) => othersBootFromVolumes(listings, cluster))
        : listings.derive(listClustersBootingFromVolumes).size,
    }),
    idleUnlessUsed: describeIdleness(listings, record),
    usage: toDiskUsage(record.size),
    data: { isActive: record.status === 'active', ...readable },
  });
}

const findVolumesFromImage = indexBy('volume', (volume) => [volume.volume_image_metadata?.image_id]);

/** Any project may boot a public or community image. Only a volume shows which image its server was booted from. */
function describeIdleness(listings: Listings, { id, visibility }: Image): Idleness | undefined {
  const isEveryUserListed = listings.has('volume') || !listings.derive(listClustersBootingFromVolumes).size;
  return idleIf(
    isEveryUserListed && visibility !== 'public' && visibility !== 'community',
    'no running server in this project was created from it',
    findVolumesFromImage(listings, id).map((volume) => resourceKey('volume', volume.id)),
  );
}

/** Collects the tagged cluster of each server that boots from a volume. An untagged server adds undefined. */
const listClustersBootingFromVolumes: Derivation<Set<string | undefined>> = (listings) =>
  new Set(listings.all('server').flatMap(({ image, tags }) => (image ? [] : [readTags(tags)[0]?.cluster])));

/** Whether a server outside this cluster boots from a volume. Only that volume shows which image the server uses. */
function othersBootFromVolumes(listings: Listings, cluster: string): boolean {
  const owners = listings.derive(listClustersBootingFromVolumes);
  return owners.size > (owners.has(cluster) ? 1 : 0);
}

/**
 * Glance deletes an image even if servers were created from it. So the image is deactivated first, which prevents new
 * uses, and its users are checked after that.
 */
async function remove(api: Api, cloud: Cloud, resource: Resource<Data>, context: StepContext): Promise<'gone'> {
  const { id, data } = resource;
  const { signal } = context;
  const act = (action: string): Promise<unknown> =>
    api.call({ method: 'POST', path: path`/images/${id}/actions/${action}` }, signal).catch((error: unknown) => {
      // Policy may allow only admins to deactivate an image, and the deletion then continues without it.
      if (!hasStatus(error, 403, 404)) throw error;
    });
  try {
    if (data.isActive) await act('deactivate');
    const links = await findUsers(cloud, resource, signal);
    const fresh = await show(api, id, signal);
    if (!fresh) return 'gone';
    context.judge([{ ...describeRecord(fresh), links }]);
    await api.delete({ path: path`/images/${id}` }, signal);
    return 'gone';
  } catch (error) {
    if (data.isActive) await act('reactivate');
    throw error;
  }
}

async function findUsers(cloud: Cloud, { id, key, data }: Resource<Data>, signal: AbortSignal): Promise<Link[]> {
  const listVolumes = (bootable?: string): Promise<Volume[]> => {
    const listing = { path: '/volumes/detail', key: 'volumes', query: { bootable, limit: PAGE_SIZE } };
    return cloud.lister.listIncludingOwn<Volume>(cloud.api('block-storage'), listing, signal);
  };
  const [servers, volumes] = await Promise.all([
    data.serversReadable
      ? cloud.lister.listIncludingOwn<Server>(cloud.api('compute'), { ...SERVERS, query: { image: id } }, signal)
      : [],
    // A cloud may reject the `bootable` filter, and then all volumes are listed.
    data.volumesReadable
      ? listVolumes('true').catch((error: unknown) => (hasStatus(error, 400) ? listVolumes() : Promise.reject(error)))
      : [],
  ]);
  const booted = servers.flatMap((server) => (server.image && server.image.id === id ? server.id : []));
  const copies = volumes.flatMap((volume) => (volume.volume_image_metadata?.image_id === id ? volume.id : []));
  return [...linkFrom('server', booted, 'uses', key), ...linkFrom('volume', copies, 'precedes', key)];
}
