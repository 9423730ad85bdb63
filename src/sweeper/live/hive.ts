import { z } from 'zod';
import type { LiveReading } from '../../engine/guards/ports.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import { groupBy } from '../../plugin/index.ts';

const API = '/apis/hive.openshift.io/v1';

const metadata = z.object({ name: z.string(), namespace: z.string() });
const id = z.string().optional();
const RELOCATE = 'hive.openshift.io/relocate';
const deployment = z.object({
  metadata: metadata.extend({ annotations: z.record(z.string(), z.string()).optional() }),
  spec: z.object({
    clusterMetadata: z.object({ infraID: id }).optional(),
    installed: z.boolean().optional(),
    preserveOnDelete: z.boolean().optional(),
  }),
  status: z.object({ provisionRef: z.object({ name: id }).optional() }).optional(),
});
const provision = z.object({
  metadata,
  spec: z.object({
    clusterDeploymentRef: z.object({ name: id }).optional(),
    attempt: z.number().default(0),
    infraID: id,
    prevInfraID: id,
  }),
});
const deprovision = z.object({
  metadata,
  spec: z.object({ infraID: id }),
  status: z.object({ completed: z.boolean().optional() }).optional(),
});

const formatName = ({ namespace, name }: { namespace: string; name?: string }): string => `${namespace}/${name}`;

/** Adds to `reading` every infra id that Hive still manages, in any namespace. */
export async function readHive(client: KubernetesClient, reading: LiveReading, signal: AbortSignal): Promise<void> {
  // The kinds are listed in the order in which an id moves between them, so that one which moves during the read is
  // still seen.
  const provisions = await client.list(`${API}/clusterprovisions`, provision, signal);
  const deployments = await client.list(`${API}/clusterdeployments`, deployment, signal);
  const deprovisions = await client.list(`${API}/clusterdeprovisions`, deprovision, signal);

  const addLiveId = (infraId: string | undefined, source: string, preserve?: boolean): void => {
    const key = infraId?.toLowerCase();
    if (!key) return;
    if (!reading.wanted.has(key)) reading.wanted.set(key, `it is listed in Hive's ${source}`);
    if (preserve !== undefined) reading.preserve.set(key, preserve || reading.preserve.get(key) === true);
  };
  const byName = new Map(provisions.map((one) => [formatName(one.metadata), one]));
  const attempts = groupBy(provisions, (one) =>
    formatName({ ...one.metadata, name: one.spec.clusterDeploymentRef?.name }),
  );
  for (const { metadata: own, spec, status } of deployments) {
    // After a relocation to another hub, Hive deletes the object here, but the cluster keeps running.
    const isLeaving = own.annotations?.[RELOCATE]?.endsWith('/incoming') === false;
    const preserve = spec.preserveOnDelete === true || isLeaving;
    addLiveId(spec.clusterMetadata?.infraID, `ClusterDeployment ${formatName(own)}`, preserve);
    // The reference is written after the attempt is made, so the latest attempt counts as well.
    const [latest] = (attempts.get(formatName(own)) ?? []).sort((a, b) => b.spec.attempt - a.spec.attempt);
    for (const current of [byName.get(formatName({ ...own, name: status?.provisionRef?.name })), latest]) {
      if (!current) continue;
      addLiveId(current.spec.infraID, `ClusterProvision ${formatName(current.metadata)}`, preserve);
      // An attempt begins by cleaning up after the one before it.
      if (!spec.installed) addLiveId(current.spec.prevInfraID, `ClusterProvision ${formatName(current.metadata)}`);
    }
  }
  for (const { metadata: own, spec, status } of deprovisions) {
    if (!status?.completed) addLiveId(spec.infraID, `ClusterDeprovision ${formatName(own)}`);
  }
}
