import { copyWith, type FreshFacts, type Inspection, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { PAGE_SIZE } from '../client/paging.ts';
import type { BaseRecord, Listener, LoadBalancer } from '../client/records.ts';
import { readKindClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import {
  describeServicePurpose,
  isPoolOf,
  isSharedByServices,
  listGuestTags,
  listServiceTags,
} from '../marks/services.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { inspectPools } from '../scan/members.ts';
import { linkTo, type OpenStackKind } from './shared/kind.ts';
import { checkSettled, createBusyError, readProgress, sendChange, showLoadBalancer } from './shared/octavia.ts';
import { pollMany } from './shared/polling.ts';

interface Data {
  loadBalancerId: string;
  /** The record as it was last read. */
  record: Listener;
}

interface Pool extends BaseRecord {
  listeners?: { id: string }[];
}

/** A Service's listener on a shared load balancer. Any other listener is deleted together with its load balancer. */
export const listener: OpenStackKind<Data> = {
  name: 'listener',
  service: 'load-balancer',
  lists: { listener: list },
  describe: (listings) => listings.all('listener').flatMap((record) => describe(listings, record, hasGuests)),
  describeServiceParts: (listings) =>
    listings.all('listener').flatMap((record) => describe(listings, record, isSharedByServices)),
  actions: (api, cloud) => ({
    async reread({ id, data }, { signal }): Promise<FreshFacts<Data>[]> {
      const record = await show(api, id, signal);
      if (!record || readProgress(record) === 'gone') return [];
      return [{ ...readFreshFacts('listener', record, readKindClaims('listener', record)), data: { ...data, record } }];
    },
    remove: (resource, { signal }) => remove(api, resource, signal),
    async inspect({ id }, signal): Promise<Inspection> {
      const pool = (await show(api, id, signal))?.default_pool_id;
      return inspectPools(api, pool ? [pool] : [], signal);
    },
    poll: (resources, signal) =>
      pollMany(resources, {
        size: cloud.countRecords('listener'),
        list: () => listAll(api, cloud, signal),
        show: (id) => show(api, id, signal),
        readProgress,
      }),
    pollMs: 1000,
  }),
};

function listAll(api: Api, { lister }: Cloud, signal: AbortSignal): Promise<Listener[]> {
  return lister.listIncludingOwn(
    api,
    { path: '/lbaas/listeners', key: 'listeners', query: { limit: PAGE_SIZE } },
    signal,
  );
}

function show(api: Api, id: string, signal: AbortSignal): Promise<Listener | undefined> {
  return api.show<Listener>(path`/lbaas/listeners/${id}`, 'listener', signal);
}

async function list({ api, cloud, signal, awaitListing }: Scan): Promise<Listener[] | undefined> {
  const isNeeded = (await awaitListing('load-balancer')).some((one) => hasGuests(one) || isSharedByServices(one));
  return isNeeded ? listAll(api, cloud, signal) : undefined;
}

function hasGuests(loadBalancer: LoadBalancer): boolean {
  return listGuestTags(loadBalancer).length > 0;
}

/** Whether a destroy treats the listener as a resource of its own, separate from its load balancer. */
export function isGuest(record: Listener, loadBalancer: LoadBalancer): boolean {
  return hasGuests(loadBalancer) && readKindClaims('listener', record).length > 0;
}

function describe(listings: Listings, record: Listener, isOn: (one: LoadBalancer) => boolean): Resource<Data>[] {
  const loadBalancer = listings.get('load-balancer', record.loadbalancers?.[0]?.id);
  const claims = readKindClaims('listener', record);
  if (!loadBalancer || !isOn(loadBalancer) || !claims.length || readProgress(record) === 'gone') return [];
  const facts = readCommonFacts('listener', record);
  const host = resourceKey('load-balancer', loadBalancer.id);
  const links: Resource['links'] = [
    { relation: 'dies-with', to: host },
    { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
    ...linkTo(
      'uses',
      'service-tag',
      claims.map(({ cluster }) => `${loadBalancer.id}:${cluster}`),
      { sameCluster: true },
    ),
  ];
  return [
    copyWith(facts, {
      // A prune deletes the pool first, which updates the listener. A rerun must not mistake that update for recent
      // use.
      changedAt: record.default_pool_id ? facts.changedAt : undefined,
      host,
      claims,
      inherits: [{ from: [host], evidence: 'listener of' }],
      links,
      purpose: describeServicePurpose(listServiceTags(record), { recordedAs: 'id' }),
      data: { loadBalancerId: loadBalancer.id, record },
    }),
  ];
}

async function remove(api: Api, { id, data }: Resource<Data>, signal: AbortSignal): Promise<'gone' | 'accepted'> {
  const { loadBalancerId, record: fresh } = data;
  if (readProgress(fresh) === 'pending') return 'accepted';
  const loadBalancer = await showLoadBalancer(api, loadBalancerId, signal);
  if (loadBalancer) checkSettled(loadBalancer);
  const pool = fresh.default_pool_id
    ? await api.show<Pool>(path`/lbaas/pools/${fresh.default_pool_id}`, 'pool', signal)
    : undefined;
  if (pool && isOnlyFor(fresh, pool)) {
    // The pool is deleted first, because a rerun could find it only through the listener.
    await sendChange(api, { method: 'DELETE', path: path`/lbaas/pools/${pool.id}` }, signal);
    throw createBusyError('its pool is still being deleted');
  }
  return (await sendChange(api, { method: 'DELETE', path: path`/lbaas/listeners/${id}` }, signal))
    ? 'accepted'
    : 'gone';
}

function isOnlyFor(owner: Listener, pool: Pool): boolean {
  const isNamedForService = listServiceTags(owner).some((tag) => isPoolOf(pool, tag));
  return isNamedForService && (pool.listeners ?? []).every(({ id }) => id === owner.id);
}
