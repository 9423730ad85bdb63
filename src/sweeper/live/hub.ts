import { z } from 'zod';
import type { Hub } from '../../core/sweep/types.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { hasStatus, orNothing } from '../../plugin/index.ts';

const namespace = z.object({ metadata: z.object({ uid: z.string().optional() }).optional() });

/** A cluster has no id of its own, but its kube-system namespace does. A login that may not read it goes by the URL. */
export async function identifyHub(client: KubernetesClient, source: string, signal: AbortSignal): Promise<Hub> {
  const found = await client
    .get('/api/v1/namespaces/kube-system', namespace, signal)
    .catch(orNothing((error) => hasStatus(error, 403, 404)));
  return { source, server: client.origin, uid: found?.metadata?.uid };
}
