// The objects that refer to a cloud's resources, as their controllers write them.
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; uid?: string; annotations?: Record<string, string> };
  spec?: object;
  status?: object;
}

function object(apiVersion: string, kind: string, path: string, spec?: object, status?: object): KubeObject {
  const [name = '', namespace] = path.split('/').reverse();
  return { apiVersion, kind, metadata: { name, namespace }, spec, status };
}

export function annotated(given: KubeObject, annotations: Record<string, string>): KubeObject {
  return { ...given, metadata: { ...given.metadata, annotations } };
}

export function infrastructure(infrastructureName: string): KubeObject {
  return object('config.openshift.io/v1', 'Infrastructure', 'cluster', {}, { infrastructureName });
}

export function clusterVersion(state: 'Completed' | 'Partial'): KubeObject {
  return object('config.openshift.io/v1', 'ClusterVersion', 'version', {}, { history: [{ state }] });
}

export function node(name: string, providerID?: string): KubeObject {
  return object('v1', 'Node', name, { providerID });
}

/** Builds an OpenShift Machine, which has no `providerID` until its server exists. */
export function machine(name: string, providerID?: string): KubeObject {
  return object('machine.openshift.io/v1beta1', 'Machine', `openshift-machine-api/${name}`, { providerID });
}

/** Builds the objects that identify an OpenShift cluster's API server. `machines` pairs names with a `providerID`. */
export function openshift(id: string, machines: readonly (readonly [string, string])[]): KubeObject[] {
  return [
    infrastructure(id),
    ...machines.flatMap(([name, providerId]) => [machine(name, providerId), node(name, providerId)]),
  ];
}

export function upstreamCluster(path: string, spec: { paused?: boolean } = {}, phase = 'Provisioned'): KubeObject {
  return object('cluster.x-k8s.io/v1beta2', 'Cluster', path, spec, { phase });
}

export function upstreamMachine(path: string, clusterName: string, providerID?: string): KubeObject {
  return object('cluster.x-k8s.io/v1beta2', 'Machine', path, { clusterName, providerID });
}

export function upstreamNode(name: string, providerID: string, namespace: string, cluster: string): KubeObject {
  const annotations = { 'cluster.x-k8s.io/cluster-namespace': namespace, 'cluster.x-k8s.io/cluster-name': cluster };
  return annotated(node(name, providerID), annotations);
}

export function openStackServer(path: string, instanceID?: string): KubeObject {
  return object('infrastructure.cluster.x-k8s.io/v1alpha1', 'OpenStackServer', path, {}, { instanceID });
}

export function service(path: string, spec: object = {}, address?: string): KubeObject {
  const status = address === undefined ? undefined : { loadBalancer: { ingress: [{ ip: address }] } };
  return object('v1', 'Service', path, { type: 'LoadBalancer', ports: [{ port: 443 }], ...spec }, status);
}

export function ingress(path: string): KubeObject {
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  return object('networking.k8s.io/v1', 'Ingress', path, { ingressClassName: 'openstack', defaultBackend });
}

export function persistentVolume(name: string, source: object, phase = 'Released'): KubeObject {
  const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], ...source };
  return object('v1', 'PersistentVolume', name, spec, { phase });
}

export function csi(driver: string, volumeHandle: string, volumeAttributes?: Record<string, string>): object {
  return { csi: { driver, volumeHandle, volumeAttributes } };
}

export function claim(path: string): KubeObject {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object('v1', 'PersistentVolumeClaim', path, spec);
}

function podSpec(source?: object): object {
  return { containers: [{ name: 'app', image: 'app' }], volumes: source && [{ name: 'data', ...source }] };
}

export function pod(path: string, source?: object): KubeObject {
  return object('v1', 'Pod', path, podSpec(source));
}

export function idleDeployment(path: string, source: object): KubeObject {
  const labels = { app: 'idle' };
  const template = { metadata: { labels }, spec: podSpec(source) };
  return object('apps/v1', 'Deployment', path, { replicas: 0, selector: { matchLabels: labels }, template });
}

export function snapshotContent(name: string, snapshotHandle: string): KubeObject {
  return object('snapshot.storage.k8s.io/v1', 'VolumeSnapshotContent', name, {}, { snapshotHandle });
}

export function volumeMigration(volumepath: string, volumeid: string): KubeObject {
  return object('cns.vmware.com/v1alpha1', 'CnsVSphereVolumeMigration', volumeid, { volumepath, volumeid });
}

export function boundClaim(path: string, uid: string, volumeName = `pvc-${uid}`): KubeObject {
  const pending = claim(path);
  return { ...pending, metadata: { ...pending.metadata, uid }, spec: { ...pending.spec, volumeName } };
}

export function openStackCluster(path: string, spec: object = {}, status?: object): KubeObject {
  return object('infrastructure.cluster.x-k8s.io/v1beta1', 'OpenStackCluster', path, spec, status);
}

/** An object of the OpenStack Resource Controller. */
export function orcObject(kind: string, path: string, spec: object = {}, status?: object): KubeObject {
  return object('openstack.k-orc.cloud/v1alpha1', kind, path, spec, status);
}
