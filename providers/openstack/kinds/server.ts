import {
  type Actions,
  Batcher,
  CloudError,
  copyWith,
  type FreshFacts,
  hasStatus,
  type Link,
  type Progress,
  type Protection,
  quoteArgument,
  type Resource,
  STAMP_KEY,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { readProjectId, type Server } from '../client/records.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { parseTime, readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { isControlPlane } from '../marks/machines.ts';
import { findMissingTag, findReservingServer } from '../marks/producers.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { findUnboundPorts, inheritFromPorts, listBoundPorts } from '../scan/machines.ts';
import { findPortsOfDevice, isServerPort } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { createServerLabeller } from './shared/labellers.ts';
import { createMetadataMarker } from './shared/metadata.ts';
import { FOUND_DELETING_MS, OWN_DELETION_MS, pollMany } from './shared/polling.ts';
import { rereadVolume } from './volume.ts';

interface Data {
  deleting: boolean;
  isSoftDeleted: boolean;
  /** This is false if block storage is absent or skipped. */
  volumesReadable: boolean;
}

export const SERVERS = { path: '/servers/detail', key: 'servers' };
const BRIEF_SERVERS = { path: '/servers', key: 'servers' };
const POLLS_PER_DETAILED = 5;
/** A re-read uses a listing only if that is short. A long one would delay the delete that relies on the read. */
const MAX_LISTED_PER_WANTED = 20;
/** Nova shows soft-deleted servers to a member only in a `changes-since` listing. */
const SOFT_DELETED_SERVERS = { ...SERVERS, query: { status: 'SOFT_DELETED', 'changes-since': '2000-01-01T00:00:00Z' } };
const STOPPED = /^(SHUTOFF|SUSPENDED|PAUSED|SHELVED|SHELVED_OFFLOADED|SOFT_DELETED|DELETED|ERROR)$/;
const SOFT_DELETED = {
  stuck: 'it is SOFT_DELETED, so the cloud keeps it until it is reclaimed',
  remedy: 'delete it with `openstack server delete --force`',
};

export const server: OpenStackKind<Data> = {
  name: 'server',
  service: 'compute',
  lists: { server: list },
  describe: (listings) => listings.all('server').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    reread: createRereader(api, cloud),
    remove: (resource, { signal }) => remove(api, resource, signal),
    poll: createPoller(api, cloud),
    stamp: ({ id }, context) => writeOwnershipTag(api, id, context),
    mark: createMetadataMarker(api, 'servers', 'server'),
    labeller: createServerLabeller(api),
    role: 'machine',
    pollMs: 1000,
    settleMs: ({ data }) => (data.deleting ? FOUND_DELETING_MS : OWN_DELETION_MS),
  }),
};

/**
 * A detailed listing makes Nova query Neutron for every port, just when both are busiest. So most polls use the brief
 * listing.
 */
function createPoller(api: Api, cloud: Cloud): Actions<Data>['poll'] {
  let listings = 0;
  return (resources, signal) =>
    pollMany(resources, {
      size: cloud.countRecords('server'),
      list: () =>
        cloud.lister.listIncludingOwn<Server>(api, ++listings % POLLS_PER_DETAILED ? BRIEF_SERVERS : SERVERS, signal),
      show: (id) => show(api, cloud, id, signal),
      readProgress: (record) => (record.status === undefined ? 'pending' : readProgress(record)),
    });
}

/** A cloud could go on showing a deleted server that is asked for by id, so such a server counts only while it is listed. */
async function show(api: Api, cloud: Cloud, id: string, signal: AbortSignal): Promise<Server | undefined> {
  const record = await api.show<Server>(path`/servers/${id}`, 'server', signal);
  if (record?.status !== 'DELETED') return record;
  const listed = await cloud.lister.listIncludingOwn<Server>(api, BRIEF_SERVERS, signal);
  return listed.some((one) => one.id === id) ? record : undefined;
}

/** A server in a cell that is down has an id and little else. */
function isPartial({ status, name }: Server): boolean {
  return status === 'UNKNOWN' && name === undefined;
}

async function list({ api, cloud, signal, awaitListing, reportIncomplete }: Scan): Promise<Server[]> {
  // No limit is sent, because Nova would then silently omit the servers of a cell that is down.
  const [usual, hidden] = await Promise.all([
    cloud.lister.listOwn<Server>(api, SERVERS, signal),
    cloud.lister.listOwn<Server>(api, SOFT_DELETED_SERVERS, signal),
  ]);
  const servers = new Map(
    [...usual, ...hidden.filter(({ status }) => status === 'SOFT_DELETED')].map((item) => [item.id, item]),
  );
  // A port may name a server that is newer than the listing, or that the listing left out.
  const ports = (await awaitListing('port')).filter((port) => readProjectId(port) === cloud.projectId);
  const named = ports.flatMap((port) => (isServerPort(port) ? port.device_id : findReservingServer(port)) ?? []);
  const unseen = new Set(named.filter((id) => !servers.has(id)));
  const late = await Promise.all([...unseen].map((id) => show(api, cloud, id, signal)));
  const all = [...servers.values(), ...late.flatMap((item) => item ?? [])];
  const partial = all.filter(isPartial).length;
  if (partial)
    reportIncomplete(`a Nova cell is down, so the tags and metadata of ${partial} of the servers cannot be read`);
  if (cloud.lister.isAdminInOtherProject && !cloud.lister.sharedListings && (await hasDownCell(api, signal)))
    reportIncomplete('a Nova cell is down, and it may contain servers of this project');
  return all.filter((item) => !isPartial(item));
}

/** An admin's project filter also hides the servers of a cell that is down, but its hosts show the status UNKNOWN. */
async function hasDownCell(api: Api, signal: AbortSignal): Promise<boolean> {
  const call = { path: '/os-services', query: { binary: 'nova-compute' } };
  const services = await api.readList<{ status?: string }>(call, 'services', signal);
  return services.some(({ status }) => status === 'UNKNOWN');
}

function listVolumesDeletedWithServer(record: Server): string[] {
  return (record['os-extended-volumes:volumes_attached'] ?? [])
    .filter((volume) => volume.delete_on_termination)
    .map(({ id }) => id);
}

function listDiskLinks(record: Server, key: string): Link[] {
  const { image, 'os-extended-volumes:volumes_attached': attached = [] } = record;
  return [
    ...linkTo(
      'uses',
      'volume',
      attached.map(({ id }) => id),
    ),
    ...linkFrom('volume', listVolumesDeletedWithServer(record), 'keeps', key),
    ...linkTo('uses', 'image', [image ? image.id : undefined]),
  ];
}

/** Nova lets an admin delete a locked server, so cloudreap has to enforce the lock itself. */
function findLock({ id, locked, locked_reason: reason }: Server): Protection | undefined {
  const remedy = `unlock it with \`openstack server unlock ${quoteArgument(id)}\``;
  return locked ? { reason: `is locked${reason ? ` (${reason})` : ''}`, remedy } : undefined;
}

function isRunning({ status }: Server): boolean {
  return !STOPPED.test(status ?? '');
}

function buildData(record: Server, volumesReadable: boolean): Data {
  const progress = readProgress(record);
  return { deleting: progress === 'pending', isSoftDeleted: progress === SOFT_DELETED, volumesReadable };
}

function describe(listings: Listings, record: Server): Resource<Data> {
  const { id, name, flavor } = record;
  const ports = findPortsOfDevice(listings, id);
  const bound = listBoundPorts(listings, record);
  const unbound = findUnboundPorts(listings, record);
  const volumes = listVolumesDeletedWithServer(record);
  const isOurs = (readProjectId(record) ?? listings.projectId) === listings.projectId;
  const claims = isOurs ? readClaims('server', record) : [];
  const waiting = isOurs && unbound.isCertain ? unbound.ports.map((port) => port.id) : [];
  const inherits = [
    ...bound.map((vouching) => inheritFromPorts(vouching, vouching.evidence)),
    inheritFromPorts(unbound, 'it has no port, and its name matches the unattached'),
  ];
  const facts = readCommonFacts('server', record);
  return copyWith(facts, {
    createdAt: parseTime(record.created),
    changedAt: parseTime(record.updated),
    producer: facts.producer ?? bound[0]?.producer ?? (waiting.length ? unbound.producer : undefined),
    claims: isOurs ? [...claims, ...readHints('server', record)] : [],
    userTags: isOurs ? undefined : 'ignored',
    inherits: isOurs ? inherits.filter(({ from }) => from.length) : [],
    links: [
      ...linkTo('keeps', 'port', waiting),
      ...linkFrom('port', waiting, 'precedes', facts.key),
      ...linkTo(
        'keeps',
        'port',
        ports.map((port) => port.id),
      ),
      ...linkTo(
        'keeps',
        'network',
        ports.map((port) => port.network_id),
      ),
      ...listDiskLinks(record, facts.key),
    ],
    needs: requireListings({ port: true, volume: volumes.length, snapshot: volumes.length }),
    protection: findLock(record),
    missingMark: findMissingTag('server', record),
    role: 'machine',
    occupant: true,
    running: isRunning(record),
    purpose: { type: 'machine' },
    urgent: isControlPlane(name),
    idleUnlessUsed: idleIf(!isRunning(record) && !record['OS-EXT-STS:task_state'], `its status is ${record.status}`),
    // Stopping a server updates it, so it has not run since its last update.
    idleSince: isRunning(record) ? undefined : parseTime(record.updated),
    usage: { cores: flavor?.vcpus, ramMb: flavor?.ram },
    billing: { flavor: flavor?.original_name, isDeallocated: record.status === 'SHELVED_OFFLOADED' },
    data: buildData(record, listings.has('volume')),
  });
}

function readProgress(record: Server): Progress {
  // Nova sets this status before it releases the server's allocations and quota, which can take seconds on a busy cloud.
  // See `_delete_instance` in https://github.com/openstack/nova/blob/stable/2025.1/nova/compute/manager.py.
  if (record.status === 'DELETED') return 'pending';
  if (record.status === 'SOFT_DELETED') return SOFT_DELETED;
  const task = record['OS-EXT-STS:task_state'];
  return isPartial(record) || task === 'deleting' || task === 'soft-deleting' ? 'pending' : 'back';
}

/** Concurrent re-reads share one listing, if they cover a large enough part of the project. */
function createRereader(api: Api, cloud: Cloud): NonNullable<Actions<Data>['reread']> {
  const batcher = new Batcher(async (ids: string[]) => {
    const isListingCheaper = ids.length > 2 && cloud.countRecords('server') <= ids.length * MAX_LISTED_PER_WANTED;
    return isListingCheaper ? cloud.lister.listIncludingOwn<Server>(api, SERVERS, cloud.life) : [];
  }, cloud.life);
  return async (resource, { signal }) => {
    const listed = (await batcher.ask(resource.id)).find(({ id }) => id === resource.id);
    // A server that the listing lacks is read directly, because a listing alone does not prove that it was deleted.
    return describeFresh(cloud, resource, listed ?? (await show(api, cloud, resource.id, signal)), signal);
  };
}

/**
 * The volumes that Nova deletes with the server are re-read too, so they are checked before any of its ports is
 * deleted.
 */
async function describeFresh(
  cloud: Cloud,
  { key, data: { volumesReadable } }: Resource<Data>,
  fresh: Server | undefined,
  signal: AbortSignal,
): Promise<FreshFacts<Data>[]> {
  if (!fresh) return [];
  if (isPartial(fresh))
    throw new CloudError('changed', 'its Nova cell is down, so its tags and metadata cannot be read');
  const claims = (readProjectId(fresh) ?? cloud.projectId) === cloud.projectId ? readClaims('server', fresh) : [];
  const facts = readFreshFacts('server', fresh, claims, listDiskLinks(fresh, key));
  const volumes = (volumesReadable ? listVolumesDeletedWithServer(fresh) : []).map((volume) =>
    rereadVolume(cloud, volume, signal),
  );
  return [
    { ...facts, running: isRunning(fresh), protection: findLock(fresh), data: buildData(fresh, volumesReadable) },
    ...(await Promise.all(volumes)).flat(),
  ];
}

async function remove(api: Api, { id, data }: Resource<Data>, signal: AbortSignal): Promise<'gone' | 'accepted'> {
  if (data.isSoftDeleted) throw new CloudError('fatal', SOFT_DELETED.stuck, { remedy: SOFT_DELETED.remedy });
  return (await api.delete({ path: path`/servers/${id}` }, signal)) ? 'accepted' : 'gone';
}

async function writeOwnershipTag(api: Api, id: string, { cluster, signal }: StepContext): Promise<void> {
  try {
    await ignoreNotFound(
      api.call(
        { method: 'POST', path: path`/servers/${id}/metadata`, body: { metadata: { [STAMP_KEY]: cluster } } },
        signal,
      ),
    );
  } catch (error) {
    if (!hasStatus(error, 403, 409)) throw error;
    // Nova refuses metadata on a server that is building, has failed or is at its quota, but it accepts a description.
    const body = { server: { description: `${STAMP_KEY}=${cluster}` } };
    await ignoreNotFound(api.call({ method: 'PUT', path: path`/servers/${id}`, body }, signal));
  }
}
