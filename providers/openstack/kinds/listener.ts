import { type Claim, type FreshFacts, type Resource, resourceKey } from '../../../src/plugin/index.ts';
import { type Api, path } from '../client/api.ts';
import { listByMarker, PAGE_SIZE } from '../client/paging.ts';
import type { Basic, Listener } from '../client/records.ts';
import { controllerClaims } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import type { Project } from '../scan/listings.ts';
import { linksTo, type OpenStackKind, type Scan } from './shared/kind.ts';
import { busy, change, checkSettled, guestTags, progressOf, serviceTags, showBalancer } from './shared/octavia.ts';
import { pollMany } from './shared/polling.ts';

interface Data {
  balancerId: string;
  /** The record as it was last read. */
  record: Listener;
}

interface Pool extends Basic {
  listeners?: { id: string }[];
}

/** A Service's listener on a balancer that it shares. Any other listener goes with its balancer. */
export const listener: OpenStackKind<Data> = {
  name: 'listener',
  service: 'load-balancer',
  lists: { listener: list },
  describe: (project) => project.all('listener').flatMap((record) => describe(project, record)),
  actions: (api, cloud) => ({
    async reread({ id, data }, { signal }): Promise<FreshFacts<Data>[]> {
      const record = await show(api, id, signal);
      if (!record || progressOf(record) === 'gone') return [];
      return [{ ...freshFacts('listener', record, claimsOn(record)), data: { ...data, record } }];
    },
    remove: (resource, { signal }) => remove(api, resource, signal),
    poll: (resources, signal) =>
      pollMany(resources, {
        size: cloud.sizeOf('listener'),
        list: () => listAll(api, cloud.projectId, signal),
        show: (id) => show(api, id, signal),
        progressOf,
      }),
    pollMs: 1000,
  }),
};

function listAll(api: Api, projectId: string, signal: AbortSignal): Promise<Listener[]> {
  return listByMarker(
    api,
    { path: '/lbaas/listeners', key: 'listeners', query: { project_id: projectId, limit: PAGE_SIZE } },
    signal,
  );
}

function show(api: Api, id: string, signal: AbortSignal): Promise<Listener | undefined> {
  return api.show<Listener>(path`/lbaas/listeners/${id}`, 'listener', signal);
}

async function list({ api, cloud, signal, listed }: Scan): Promise<Listener[] | undefined> {
  const isNeeded = (await listed('load-balancer')).some((balancer) => guestTags(balancer).length);
  return isNeeded ? listAll(api, cloud.projectId, signal) : undefined;
}

function claimsOn(record: Listener): Claim[] {
  return serviceTags(record).flatMap((tag) => controllerClaims(tag, 'tag'));
}

function describe(project: Project, record: Listener): Resource<Data>[] {
  const balancer = project.get('load-balancer', record.loadbalancers?.[0]?.id);
  const claims = claimsOn(record);
  if (!balancer || !guestTags(balancer).length || !claims.length || progressOf(record) === 'gone') return [];
  const facts = factsOf('listener', record);
  const host = resourceKey('load-balancer', balancer.id);
  const links: Resource['links'] = [
    { relation: 'dies-with', to: host },
    { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
    ...linksTo(
      'uses',
      'service-tag',
      claims.map(({ cluster }) => `${balancer.id}:${cluster}`),
      { sameCluster: true },
    ),
  ];
  return [
    {
      ...facts,
      host,
      claims,
      inherits: [{ from: [host], evidence: 'listener of' }],
      links,
      data: { balancerId: balancer.id, record },
    },
  ];
}

async function remove(api: Api, { id, data }: Resource<Data>, signal: AbortSignal): Promise<'gone' | 'accepted'> {
  const { balancerId, record: fresh } = data;
  if (progressOf(fresh) === 'pending') return 'accepted';
  const balancer = await showBalancer(api, balancerId, signal);
  if (balancer) checkSettled(balancer);
  const pool = fresh.default_pool_id
    ? await api.show<Pool>(path`/lbaas/pools/${fresh.default_pool_id}`, 'pool', signal)
    : undefined;
  if (pool && isOnlyFor(fresh, pool)) {
    // The pool goes first, since only the listener leads to it.
    await change(api, { method: 'DELETE', path: path`/lbaas/pools/${pool.id}` }, signal);
    throw busy('its pool is still being deleted');
  }
  return (await change(api, { method: 'DELETE', path: path`/lbaas/listeners/${id}` }, signal)) ? 'accepted' : 'gone';
}

/** The controller ends a pool's name with the Service's tag. */
function isOnlyFor(owner: Listener, { name, tags, listeners = [] }: Pool): boolean {
  const isMarked = serviceTags(owner).some((tag) => name?.endsWith(`_${tag}`) || tags?.includes(tag));
  return isMarked && listeners.every(({ id }) => id === owner.id);
}
