import type { Hub } from '../../core/sweep/types.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { readClusterUid } from '../../kubernetes/roots/read.ts';

/** If the login may not read the cluster's uid, the hub is identified by its URL alone. */
export async function identifyHub(client: KubernetesClient, source: string, signal: AbortSignal): Promise<Hub> {
  return { source, server: client.origin, uid: await readClusterUid(client, signal) };
}
