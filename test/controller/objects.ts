// Cluster API's objects, as its controllers leave them in a management cluster.
export const INFRA = 'infrastructure.cluster.x-k8s.io';
export const FINALIZER = 'cloudreap/cleanup';
export const LIVE = { 'cloudreap-cleanup': 'live' };
export const SHADOW = { 'cloudreap-cleanup': 'shadow' };

export type Manifest = { apiVersion: string; kind: string; metadata: Record<string, any> } & Record<string, any>;

/** The custom kinds, each in the version that its provider stores. */
export const CUSTOM_KINDS: Record<string, { apiVersion: string; isGlobal?: boolean }> = {
  Cluster: { apiVersion: 'cluster.x-k8s.io/v1beta2' },
  Machine: { apiVersion: 'cluster.x-k8s.io/v1beta2' },
  MachinePool: { apiVersion: 'cluster.x-k8s.io/v1beta2' },
  KamajiControlPlane: { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha1' },
  OpenStackCluster: { apiVersion: `${INFRA}/v1beta2` },
  OpenStackClusterIdentity: { apiVersion: `${INFRA}/v1alpha1`, isGlobal: true },
  AzureCluster: { apiVersion: `${INFRA}/v1beta1` },
  AzureClusterIdentity: { apiVersion: `${INFRA}/v1beta1` },
  VSphereCluster: { apiVersion: `${INFRA}/v1beta2` },
  VSphereClusterIdentity: { apiVersion: `${INFRA}/v1beta2`, isGlobal: true },
};

export const toPlural = (kind: string) => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
export const providerFinalizer = (kind: string) => `${kind.toLowerCase()}.${INFRA}`;

/** `path` is `namespace/name`, or a name. */
export function manifest(kind: string, path: string, fields: Record<string, any> = {}): Manifest {
  const [name, namespace] = path.split('/').reverse();
  const apiVersion = CUSTOM_KINDS[kind]?.apiVersion ?? 'v1';
  return { apiVersion, kind, ...fields, metadata: { name, namespace, ...fields.metadata } };
}

export function secret(path: string, values: Record<string, string | Buffer>): Manifest {
  const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  return manifest('Secret', path, { data: Object.fromEntries(data) });
}

export function machine(path: string, clusterName: string, kind = 'Machine'): Manifest {
  const template = {
    bootstrap: { dataSecretName: 'boot' },
    infrastructureRef: { apiGroup: INFRA, kind: 'M', name: 'm' },
  };
  return manifest(kind, path, {
    metadata: { labels: { 'cluster.x-k8s.io/cluster-name': clusterName } },
    spec: { clusterName, ...template },
  });
}

/** A Cluster and its infrastructure cluster, which has another name, as it has with a ClusterClass. */
export function clusterPair(path: string, kind: string, spec: object, labels: object = LIVE) {
  const name = path.split('/')[1];
  const cluster = manifest('Cluster', path, {
    metadata: { labels, finalizers: ['cluster.cluster.x-k8s.io'] },
    spec: { infrastructureRef: { apiGroup: INFRA, kind, name: `${name}-h7k2p` } },
  });
  const owner = { apiVersion: cluster.apiVersion, kind: 'Cluster', name, uid: 'the-cluster' };
  const infra = manifest(kind, `${path}-h7k2p`, {
    metadata: { finalizers: [providerFinalizer(kind)], ownerReferences: [owner] },
    spec,
  });
  return { cluster, infra };
}

/** Definitions that take any fields. The controller must not depend on more than the names of these kinds. */
export function listDefinitions(): Manifest[] {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return Object.entries(CUSTOM_KINDS).map(([kind, { apiVersion, isGlobal }]) => {
    const [group, version] = apiVersion.split('/');
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${toPlural(kind)}.${group}` },
      spec: {
        group,
        scope: isGlobal ? 'Cluster' : 'Namespaced',
        names: { kind, plural: toPlural(kind) },
        versions: [{ name: version, served: true, storage: true, schema }],
      },
    };
  });
}
