import { z } from 'zod';
import type { ListedCluster } from '../../core/guards/cluster-objects.ts';
import type { KubernetesClient } from '../../kubernetes/client.ts';
import {
  ALIAS,
  CLUSTER_API,
  type ClusterObject,
  clusterObject,
  DELETE_FOR_MOVE,
  formatPath,
  isDeleting,
  MANAGED_BY,
  OPENSHIFT_NAMESPACE,
  parseAliases,
  PAUSED,
} from '../../kubernetes/cluster-api.ts';
import { discoverPaths } from '../../kubernetes/discovery.ts';
import { groupBy } from '../../plugin/index.ts';

const CLUSTERS = { group: CLUSTER_API, kind: 'Cluster', plural: 'clusters' };
const MACHINES = { group: CLUSTER_API, kind: 'Machine', plural: 'machines' };
const POOLS = { group: CLUSTER_API, kind: 'MachinePool', plural: 'machinepools' };

/** A Machine or a MachinePool. */
const member = z.object({
  metadata: z.object({ namespace: z.string() }),
  spec: z
    .object({
      clusterName: z.string().optional(),
      providerID: z.string().optional(),
      providerIDList: z.array(z.string()).optional(),
    })
    .default({}),
});

/** Lists the Clusters in every namespace, whatever their phase, in the API version that the server prefers. */
export async function readClusterApi(client: KubernetesClient, signal: AbortSignal): Promise<ListedCluster[]> {
  const paths = await discoverPaths(client, [CLUSTERS, MACHINES, POOLS], signal);
  const clustersPath = paths.get(CLUSTERS);
  if (clustersPath === undefined)
    throw new Error(
      `the Kubernetes cluster at ${client.origin} has no definition of clusters.${CLUSTER_API}, so it is not a management cluster. Check the kubeconfig and context of the clusterApi source`,
    );
  // A move deletes the Machines before their Cluster, so they are listed first.
  const lists: z.output<typeof member>[][] = [];
  for (const path of [paths.get(MACHINES), paths.get(POOLS)])
    if (path) lists.push(await client.list(path, member, signal));
  const members = groupBy(lists.flat(), ({ metadata, spec }) => `${metadata.namespace}/${spec.clusterName}`);
  const clusters = await client.list(clustersPath, clusterObject, signal);
  return clusters.map((cluster) => ({
    object: formatPath(cluster),
    state: readState(cluster),
    names: listNames(cluster),
    providerIds: (members.get(formatPath(cluster)) ?? []).flatMap(
      ({ spec }) => spec.providerIDList ?? spec.providerID ?? [],
    ),
  }));
}

function readState(cluster: ClusterObject): ListedCluster['state'] {
  const { namespace, annotations } = cluster.metadata;
  const isPaused = cluster.spec.paused || [PAUSED, DELETE_FOR_MOVE, MANAGED_BY].some((key) => key in annotations);
  if (isPaused || namespace === OPENSHIFT_NAMESPACE) return 'paused';
  return isDeleting(cluster) ? 'deleting' : 'active';
}

/** A name too many can only spare a cluster, so the names of every cloud are listed, whichever one the Cluster is on. */
function listNames({ metadata: { namespace, name, labels, annotations }, spec }: ClusterObject): string[] {
  const names = [
    // https://github.com/kubernetes-sigs/cluster-api-provider-openstack/blob/e52de58/pkg/utils/names/names.go
    `${namespace}-${name}`,
    // Azure's tags and OpenStack's ports have the bare name, and so do the controllers of most add-on charts.
    // https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a4/azure/scope/cluster.go
    name,
    // Until 2024, the vSphere template gave this id to the CSI driver.
    // https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/commit/9abed2388
    `${namespace}/${name}`,
    // An AKS cluster is named after its control plane's object.
    // https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a4/azure/scope/managedcontrolplane.go
    spec.controlPlaneRef?.kind.startsWith('Azure') ? spec.controlPlaneRef.name : undefined,
    // Magnum gives its own id to the controllers.
    // https://github.com/vexxhost/magnum-cluster-api/blob/3890a36/magnum_cluster_api/resources.py
    labels['cluster-uuid'],
    ...parseAliases(annotations[ALIAS]),
  ];
  return names.flatMap((one) => one?.toLowerCase() || []);
}
