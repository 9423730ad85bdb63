// This file finds the listeners and pools that use each Barbican secret. Barbican does not track that, and deletes a
// secret that is in use.
import type { Protection } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import { PAGE_SIZE, parseIdFromRef } from '../client/paging.ts';
import type { Listener, LoadBalancer, SecretUser } from '../client/records.ts';
import { mayHaveSecrets, readTlsSecret } from '../marks/services.ts';
import type { Cloud, Scan } from './context.ts';
import { indexBy, type Listings } from './listings.ts';

/** Matches fields such as `default_tls_container_ref` and `sni_container_refs`, any of which may refer to a secret. */
const REFERENCE = /_container_refs?$/;

export const findSecretUsers = indexBy('secret-user', ({ secretIds }) => secretIds);
const findUsersOnLoadBalancer = indexBy('secret-user', ({ loadbalancers = [] }) => loadbalancers.map(({ id }) => id));

export async function readSecretUsers(api: Api, { lister }: Cloud, signal: AbortSignal): Promise<SecretUser[]> {
  const listings = ['listeners', 'pools'].map((key) =>
    lister.listIncludingOwn<Listener>(api, { path: `/lbaas/${key}`, key, query: { limit: PAGE_SIZE } }, signal),
  );
  return (await Promise.all(listings)).flat().flatMap((record) => {
    const refs = Object.entries(record).flatMap(([field, value]): unknown => (REFERENCE.test(field) ? value : []));
    const secretIds = refs.filter((ref) => typeof ref === 'string').map(parseIdFromRef);
    return secretIds.length && record.provisioning_status !== 'DELETED' ? { ...record, secretIds } : [];
  });
}

export async function listSecretUsers({
  api,
  cloud,
  signal,
  isPurge,
  awaitListing,
}: Scan): Promise<SecretUser[] | undefined> {
  const isNeeded =
    (await awaitListing('load-balancer')).some(mayHaveSecrets) ||
    (await awaitListing('secret')).some((secret) => isPurge || readTlsSecret(secret));
  return isNeeded && cloud.api('key-manager').exists() ? readSecretUsers(api, cloud, signal) : undefined;
}

/**
 * A refused secret listing is normally only a warning. But if this load balancer uses secrets, deleting it would leave
 * private keys behind, so it is blocked.
 */
export function protectIfSecretsAreHidden(listings: Listings, record: LoadBalancer): Protection | undefined {
  if (!listings.refused.has('secret') || !mayHaveSecrets(record)) return undefined;
  const ids = new Set(findUsersOnLoadBalancer(listings, record.id).flatMap(({ secretIds }) => secretIds));
  if (!ids.size) return undefined;
  return {
    reason: `uses private keys that Barbican does not show to this login (${[...ids].join(', ')})`,
    remedy: "log in with Barbican's creator role in this project, or use --skip key-manager to leave the keys behind",
  };
}
