import {
  copyWith,
  type FreshFacts,
  hasStatus,
  type Inheritance,
  isRecord,
  type Link,
  type Protection,
  type RereadRequest,
  type Resource,
  resourceKey,
  STAMP_KEY,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { listByTotal, parseIdFromRef } from '../client/paging.ts';
import type { Metadata, Secret, SecretContainer, SecretUser } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { describeServicePurpose, readTlsSecret } from '../marks/services.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { findSecretUsers, readSecretUsers } from '../scan/secret-users.ts';
import { isGuest } from './listener.ts';
import { linkFrom, type OpenStackKind, requireListings } from './shared/kind.ts';

/** The fields of a secret that never change. */
type Data = Pick<Secret, 'secret_type'>;

const UNLISTED_SECRETS_ADVICE =
  "so an Ingress's private keys may be left behind. Use --skip key-manager to accept that";

const findContainers = indexBy('secret-container', listSecretIds);
const findLoadBalancersByName = indexBy('load-balancer', ({ name }) => [name]);

/** The ingress controller's copy of a TLS key. A secret's own URL is never read, because it can return the payload. */
export const secret: OpenStackKind<Data> = {
  name: 'secret',
  service: 'key-manager',
  lists: {
    secret: list,
    'secret-container': async ({ api, signal, isPurge, awaitListing }) =>
      (await awaitListing('secret')).some((one) => isPurge || readTlsSecret(one))
        ? listContainers(api, signal)
        : undefined,
  },
  describe: (listings) => listings.all('secret').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    reread: (resource, request) => reread(api, cloud, resource, request),
    async remove({ id }, { signal }): Promise<'gone'> {
      await api.delete({ path: path`/secrets/${id}` }, signal);
      return 'gone';
    },
    async stamp({ id }, { cluster, signal }): Promise<void> {
      const metadata = path`/secrets/${id}/metadata`;
      const body = { key: STAMP_KEY, value: cluster };
      // POST fails if the key already exists, and the value then has to be replaced with PUT.
      await ignoreNotFound(api.call({ method: 'POST', path: metadata, body }, signal)).catch((error: unknown) =>
        hasStatus(error, 409)
          ? api.call({ method: 'PUT', path: `${metadata}/${STAMP_KEY}`, body }, signal)
          : Promise.reject(error),
      );
    },
    unguarded: true,
  }),
};

/**
 * Barbican's older policy refuses a member who lacks its `creator` role. Such a login cannot have created a secret
 * either, so the refusal is only a warning.
 */
async function list({ api, cloud, signal, isPurge, reportRefusal }: Scan): Promise<Secret[] | undefined> {
  if (cloud.lister.isAdminInOtherProject) {
    reportRefusal(`Barbican does not show another project's secrets to an admin, ${UNLISTED_SECRETS_ADVICE}`);
    return undefined;
  }
  const listing = { path: '/secrets', key: 'secrets', ref: 'secret_ref' };
  const secrets = await listByTotal<Secret>(api, listing, signal).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    reportRefusal(`Barbican refused this login (it may not have the creator role), ${UNLISTED_SECRETS_ADVICE}`);
    return undefined;
  });
  return (
    secrets &&
    Promise.all(secrets.map(async (one) => (isPurge || readTlsSecret(one) ? addMetadata(api, one, signal) : one)))
  );
}

/** The listing omits metadata, which is where a keep tag would be. */
async function addMetadata(api: Api, record: Secret, signal: AbortSignal): Promise<Secret> {
  try {
    return { ...record, metadata: await readMetadata(api, record.id, signal) };
  } catch (error) {
    if (hasStatus(error, 403)) return { ...record, isPrivate: true };
    throw error;
  }
}

/** Returns undefined if the secret has been deleted. */
async function readMetadata(api: Api, id: string, signal: AbortSignal): Promise<Metadata | undefined> {
  const expect = (json: unknown): boolean => isRecord(json) && isRecord(json.metadata);
  const answer = await ignoreNotFound(api.call({ path: path`/secrets/${id}/metadata`, expect }, signal));
  return answer && (answer.json as { metadata: Metadata }).metadata;
}

function listContainers(api: Api, signal: AbortSignal): Promise<SecretContainer[]> {
  return listByTotal(api, { path: '/containers', key: 'containers', ref: 'container_ref' }, signal);
}

function listSecretIds({ secret_refs: entries }: SecretContainer): string[] {
  return (entries ?? []).flatMap(({ secret_ref: ref }) => (ref ? parseIdFromRef(ref) : []));
}

/** The controller creates no Barbican containers, so a secret that is in one is used by somebody else. */
function findProtection(record: Secret, [container]: readonly SecretContainer[]): Protection | undefined {
  if (record.isPrivate)
    return {
      reason: 'is private to another user',
      remedy: 'ask that user to delete it, or open its ACL to the project',
    };
  return (
    container && {
      reason: `is in the Barbican container ${container.name || container.id}`,
      remedy: 'delete that Barbican container first',
    }
  );
}

function listLoadBalancerIds(users: readonly SecretUser[]): string[] {
  return users.flatMap(({ loadbalancers = [] }) => loadbalancers.map(({ id }) => id));
}

/** A load balancer that is newer than its listing gets no link here, so that the re-read reports it as a new user. */
function listLinks(listings: Listings, { id }: Secret): Link[] {
  return findSecretUsers(listings, id).flatMap((user) => {
    const loadBalancer = listings.get('load-balancer', user.loadbalancers?.[0]?.id);
    if (!loadBalancer) return [];
    const to = resourceKey('secret', id);
    return listings.get('listener', user.id) && isGuest(user, loadBalancer)
      ? linkFrom('listener', [user.id], 'uses', to)
      : linkFrom('load-balancer', [loadBalancer.id], 'uses', to);
  });
}

/**
 * These rules attribute a secret whose controller has the default cluster name, `kubernetes`. If the load balancer does
 * not use the secret, an earlier cluster may have created it, so it is only suspected.
 */
function listInheritances(listings: Listings, record: Secret): Inheritance[] {
  const tls = readTlsSecret(record);
  const named = findLoadBalancersByName(listings, tls?.loadBalancerName).map(({ id }) => id);
  const using = listLoadBalancerIds(findSecretUsers(listings, record.id));
  const toKeys = (ids: string[]): string[] => ids.map((id) => resourceKey('load-balancer', id));
  const proven = tls?.isControllerMade ? named.filter((id) => using.includes(id)) : [];
  return [
    { from: toKeys(proven), evidence: 'TLS key that the ingress controller created for', outlives: true },
    { from: toKeys(named), evidence: 'named after', onlySuspects: true },
  ].filter(({ from }) => from.length);
}

function describe(listings: Listings, record: Secret): Resource<Data> {
  const tls = readTlsSecret(record);
  return copyWith(readCommonFacts('secret', { ...record, created_at: record.created, updated_at: record.updated }), {
    claims: readClaims('secret', record),
    inherits: listInheritances(listings, record),
    links: listLinks(listings, record),
    protection: findProtection(record, findContainers(listings, record.id)),
    needs: requireListings({ 'load-balancer': true, 'secret-user': true, 'secret-container': true }),
    purpose: tls?.isControllerMade ? describeServicePurpose([tls.loadBalancerName]) : undefined,
    data: { secret_type: record.secret_type },
  });
}

async function reread(
  api: Api,
  cloud: Cloud,
  { id, key, name, data }: Resource<Data>,
  { signal, skip }: RereadRequest,
): Promise<FreshFacts<Data>[]> {
  const octavia = cloud.api('load-balancer');
  const [metadata, containers, users] = await Promise.all([
    readMetadata(api, id, signal),
    listContainers(api, signal),
    octavia.exists() && !skip.has(octavia.service) ? readSecretUsers(octavia, cloud, signal) : [],
  ]);
  if (!metadata) return [];
  const fresh = { id, name, metadata, ...data };
  const using = listLoadBalancerIds(users.filter(({ secretIds }) => secretIds.includes(id)));
  const holding = containers.filter((container) => listSecretIds(container).includes(id));
  const facts = readFreshFacts(
    'secret',
    fresh,
    readClaims('secret', fresh),
    linkFrom('load-balancer', using, 'uses', key),
  );
  return [{ ...facts, protection: findProtection(fresh, holding) }];
}
