import type { Hub } from '../../core/sweep/types.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { readClusterUid } from '../../kubernetes/roots/read.ts';

/** A login that may not read the cluster's uid goes by the URL. */
export async function identifyHub(client: KubernetesClient, source: string, signal: AbortSignal): Promise<Hub> {
  return { source, server: client.origin, uid: await readClusterUid(client, signal) };
}
