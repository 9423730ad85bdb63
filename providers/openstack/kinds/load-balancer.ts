import {
  CloudError,
  copyWith,
  type FreshFacts,
  hasStatus,
  type IdleFacts,
  type Idleness,
  type Inheritance,
  type Inspection,
  type Labeller,
  labelsUnder,
  type Purpose,
  type Resource,
  resourceKey,
  sleep,
  STAMP_KEY,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { PAGE_SIZE } from '../client/paging.ts';
import { type LoadBalancer, readProjectId } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import {
  describeServicePurpose,
  isForAService,
  listGuestTags,
  listServiceTags,
  mayHaveSecrets,
  readServiceTag,
} from '../marks/services.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import {
  findMemberPort,
  findMembers,
  findSignOfLife,
  inspectPools,
  listMembers,
  listPoolMembers,
} from '../scan/members.ts';
import { readVipLoadBalancerId } from '../scan/octavia-ports.ts';
import { listSecretUsers, protectIfSecretsAreHidden } from '../scan/secret-users.ts';
import { findFloatingIpsOnPort } from '../scan/topology.ts';
import { linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { checkSettled, readProgress, sendChange, showLoadBalancer } from './shared/octavia.ts';
import { FOUND_DELETING_MS, OWN_DELETION_MS, pollMany } from './shared/polling.ts';

const UPDATE_POLL_MS = 500;
const MAX_UPDATE_WAIT_MS = 30_000;
const NO_MEMBERS: Idleness = { evidence: 'it has no members' };

/** The record from the latest re-read. */
type Data = LoadBalancer | undefined;

export const loadBalancer: OpenStackKind<Data> = {
  name: 'load-balancer',
  service: 'load-balancer',
  lists: { 'load-balancer': listIncludingNew, member: listMembers, 'secret-user': listSecretUsers },
  describe: (listings) => listings.all('load-balancer').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    reread: (resource, { signal }) => reread(api, resource, signal),
    remove: (resource, { signal }) => remove(api, resource, signal),
    stamp: (resource, context) => writeOwnershipTag(api, resource, context),
    labeller: createLabeller(api),
    async inspect({ id }, signal): Promise<Inspection> {
      const { pools = [] } = (await showLoadBalancer(api, id, signal)) ?? {};
      return inspectPools(
        api,
        pools.map((pool) => pool.id),
        signal,
      );
    },
    async inspectIdleness({ id, idleUnlessUsed }, signal): Promise<IdleFacts> {
      const pools = idleUnlessUsed ? undefined : (await showLoadBalancer(api, id, signal))?.pools;
      if (!pools) return {};
      for (const pool of pools) if ((await listPoolMembers(api, pool.id, signal)).length) return {};
      return { idleUnlessUsed: NO_MEMBERS };
    },
    poll: (resources, signal) =>
      pollMany(resources, {
        size: cloud.countRecords('load-balancer'),
        list: () => list(api, cloud, signal),
        show: (id) => showLoadBalancer(api, id, signal),
        readProgress,
      }),
    pollMs: 2000,
    // Octavia first deletes its own servers, ports and groups.
    usualMs: 30_000,
    settleMs: ({ status }) => (status === 'PENDING_DELETE' ? FOUND_DELETING_MS : OWN_DELETION_MS),
  }),
};

async function list(api: Api, cloud: Cloud, signal: AbortSignal): Promise<LoadBalancer[]> {
  const listing = { path: '/lbaas/loadbalancers', key: 'loadbalancers', query: { limit: PAGE_SIZE } };
  return (await cloud.lister.listOwn<LoadBalancer>(api, listing, signal)).filter(
    (one) => one.provisioning_status !== 'DELETED',
  );
}

/**
 * A VIP port may name a load balancer that is newer than the listing, so each such id is read directly. Only a 404
 * proves that it was deleted.
 */
async function listIncludingNew({ api, cloud, signal, awaitListing }: Scan): Promise<LoadBalancer[]> {
  const loadBalancers = await list(api, cloud, signal);
  const seen = new Set(loadBalancers.flatMap(({ id, vip_port_id }) => [id, vip_port_id]));
  const ports = (await awaitListing('port')).filter(
    (port) => readProjectId(port) === cloud.projectId && !seen.has(port.id),
  );
  const unseen = new Set(ports.flatMap((port) => readVipLoadBalancerId(port) ?? []).filter((id) => !seen.has(id)));
  const late = await Promise.all(
    [...unseen].map(async (id): Promise<LoadBalancer[]> => {
      const found = await showLoadBalancer(api, id, signal).catch((error: unknown) =>
        hasStatus(error, 403) ? ({ id } as LoadBalancer) : Promise.reject(error),
      );
      if (!found || readProgress(found) === 'gone') return [];
      // For a load balancer in another project, only its existence matters.
      return [readProjectId(found) === cloud.projectId ? found : { id }];
    }),
  );
  return [...loadBalancers, ...late.flat()];
}

function describe(listings: Listings, record: LoadBalancer): Resource<Data> {
  const ports = findMembers(listings, record.id).map((member) => findMemberPort(listings, record, member));
  const backends = [...new Set(ports.flatMap((port) => (port ? resourceKey('port', port.id) : [])))];
  const byNetwork: Inheritance = {
    from: record.vip_network_id ? [resourceKey('network', record.vip_network_id)] : [],
    evidence: 'Service load balancer with its VIP on',
    unlessShared: true,
  };
  const byMembers: Inheritance = {
    from: ports.every(Boolean) ? backends : [],
    evidence: 'Service load balancer whose members are',
  };
  // Members are better evidence of ownership than the network is, but their ports then cannot be deleted until the load
  // balancer is. So the network is tried first if all members are on it.
  const isBesideMembers = ports.every((port) => !port || port.network_id === record.vip_network_id);
  const inheritances = isBesideMembers ? [byNetwork, byMembers] : [byMembers, byNetwork];
  const claims = readClaims('load-balancer', record);
  const isNamed = claims.some(({ cluster }) => cluster !== 'kubernetes' && cluster !== '');
  return copyWith(readCommonFacts('load-balancer', record), {
    status: record.provisioning_status,
    claims,
    inherits: isForAService(record) ? inheritances : [],
    protection: protectIfSecretsAreHidden(listings, record),
    endpoint: true,
    backends,
    signOfLife: findSignOfLife(listings, record),
    links: [
      ...linkTo('uses', 'network', [record.vip_network_id]),
      ...linkTo('uses', 'subnet', [record.vip_subnet_id]),
      ...linkTo('uses', 'port', [record.vip_port_id]),
    ],
    // The floating IP may be known only through this load balancer. If the load balancer names no cluster, its owner
    // depends on which servers and ports are on its network.
    needs: requireListings({
      'floating-ip': true,
      server: !isNamed,
      port: !isNamed,
      network: isForAService(record),
      member: isForAService(record),
      // An Ingress's load balancer may be the only evidence that a secret exists, or of which cluster owns it.
      secret: mayHaveSecrets(record) && !isNamed,
      'secret-user': mayHaveSecrets(record),
    }),
    idleUnlessUsed: record.pools?.length === 0 ? NO_MEMBERS : undefined,
    usage: { loadBalancers: 1 },
    purpose: isForAService(record) ? describePurpose(listings, record) : undefined,
    data: undefined,
  });
}

function describePurpose(listings: Listings, record: LoadBalancer): Purpose | undefined {
  const floating = findFloatingIpsOnPort(listings, record.vip_port_id).map((address) => address.floating_ip_address);
  const names = [record.vip_address, ...floating].flatMap((address) => address || []);
  return describeServicePurpose([record.name, record.description, ...listServiceTags(record)], {
    names,
    recordedAs: 'id',
  });
}

/** The delete cascades to the listeners of any Service that has joined since the scan, so the links report those. */
async function reread(api: Api, { id, key }: Resource, signal: AbortSignal): Promise<FreshFacts<Data>[]> {
  const fresh = await showLoadBalancer(api, id, signal);
  if (!fresh || readProgress(fresh) === 'gone') return [];
  const guests = listGuestTags(fresh).flatMap(readServiceTag);
  const links = linkFrom(
    'service-tag',
    guests.map(({ cluster }) => `${id}:${cluster}`),
    'dies-with',
    key,
  );
  return [{ ...readFreshFacts('load-balancer', fresh, readClaims('load-balancer', fresh), links), data: fresh }];
}

async function remove(
  api: Api,
  { id, data: fresh }: Resource<Data>,
  signal: AbortSignal,
): Promise<'gone' | 'accepted'> {
  if (fresh && readProgress(fresh) === 'pending') return 'accepted';
  if (fresh) checkSettled(fresh);
  const call = { method: 'DELETE', path: path`/lbaas/loadbalancers/${id}`, query: { cascade: 'true' } };
  return (await sendChange(api, call, signal)) ? 'accepted' : 'gone';
}

/** Octavia replaces the whole list of tags, so the current tags are read just before each write. */
function createLabeller(api: Api): Labeller {
  async function retag(id: string, key: string, added: string[], signal: AbortSignal): Promise<void> {
    const fresh = await showWhenUpdated(api, id, signal);
    if (!fresh) throw new CloudError('changed', 'its tags could not be read, so they were not replaced');
    const tags = [...(fresh.tags ?? []).filter((tag) => !labelsUnder([tag], key).length), ...added];
    await api.call({ method: 'PUT', path: path`/lbaas/loadbalancers/${id}`, body: { loadbalancer: { tags } } }, signal);
  }
  return {
    write: ({ id }, key, value, { signal }) => retag(id, key, [`${key}=${value}`], signal),
    erase: ({ id }, key, { signal }) => retag(id, key, [], signal),
  };
}

/** Octavia refuses every change until it has applied the one before, even if that was only a tag. */
async function showWhenUpdated(api: Api, id: string, signal: AbortSignal): Promise<LoadBalancer | undefined> {
  for (let waitedMs = 0; ; waitedMs += UPDATE_POLL_MS) {
    const fresh = await showLoadBalancer(api, id, signal);
    if (fresh?.provisioning_status !== 'PENDING_UPDATE' || waitedMs >= MAX_UPDATE_WAIT_MS) return fresh;
    await sleep(UPDATE_POLL_MS, signal);
  }
}

async function writeOwnershipTag(
  api: Api,
  { id, data: fresh }: Resource<Data>,
  { cluster, signal }: StepContext,
): Promise<void> {
  if (!fresh || readProgress(fresh) !== 'back') return;
  checkSettled(fresh);
  const tags = [...new Set([...(fresh.tags ?? []), `${STAMP_KEY}=${cluster}`])];
  await sendChange(
    api,
    { method: 'PUT', path: path`/lbaas/loadbalancers/${id}`, body: { loadbalancer: { tags } } },
    signal,
  );
}
