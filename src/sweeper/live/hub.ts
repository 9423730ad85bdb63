import type { Hub } from '../../core/sweep/types.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { readClusterUid } from '../../kubernetes/roots/read.ts';

/** If the login may not read the cluster's uid, the hub is identified by its URL alone. */
export async function identifyHub(client: KubernetesClient, source: string, signal: AbortSignal): Promise<Hub> {
  return { source, server: client.origin, uid: await readClusterUid(client, signal) };
}

/** A URL is not enough here, because a management cluster made with kind is often replaced by an empty one at the same URL. */
export async function identifyManagementCluster(
  client: KubernetesClient,
  source: string,
  signal: AbortSignal,
): Promise<Hub> {
  const hub = await identifyHub(client, source, signal);
  if (hub.uid === undefined)
    throw new Error(
      `the login to ${hub.server} may not get the namespace kube-system, whose uid tells this management cluster from any other. Grant it that permission`,
    );
  return { ...hub, title: 'management cluster' };
}
