// The Kubernetes kinds whose objects can refer to cloud resources, and how to read each. The RBAC rules in
// deploy/prune/ grant exactly these lists.
import type { Member, Roots, Subject } from '../../core/prune/roots.ts';
import {
  getAnnotations,
  type KubernetesObject,
  type Mentions,
  readClaim,
  readServiceOrIngress,
  readMachine,
  readNode,
  readOpenStackCluster,
  readOrcObject,
  readPersistentVolume,
  readPod,
  readPodSpec,
  readSnapshot,
  readSnapshotContent,
  readAllWords,
} from './objects.ts';
import { getAt, getListAt, getTextAt, extractWords } from './words.ts';

export interface RootList {
  kind: string;
  /** Empty for the core group. */
  group: string;
  plural: string;
  subject: Subject;
  /**
   * If the API server does not serve this kind, its subject cannot be checked. For other kinds, a missing definition
   * just means that there are no such objects.
   */
  isEssential?: boolean;
  read?(object: KubernetesObject): Mentions;
  note?(object: KubernetesObject, roots: Roots): unknown;
}

const CLUSTER_API = 'cluster.x-k8s.io';
const PROVIDERS = `infrastructure.${CLUSTER_API}`;
const SNAPSHOTS = 'snapshot.storage.k8s.io';
/** The kinds of the OpenStack Resource Controller (ORC) that can stand for something that a prune deletes. */
const ORC_KINDS = ['FloatingIP', 'Port', 'SecurityGroup', 'Server', 'ServerGroup', 'Trunk', 'Volume'];

function toMember(object: KubernetesObject, namespace?: string, name?: string): Member {
  const cluster = namespace && name ? { namespace, name } : undefined;
  return { name: object.metadata.name, providerId: getTextAt(object, 'spec', 'providerID'), cluster };
}

const defineList = (
  subject: Subject,
  group: string,
  kind: string,
  read: RootList['read'],
  more?: Partial<RootList>,
): RootList => ({
  subject,
  group,
  kind,
  plural: `${kind.toLowerCase()}s`,
  read,
  ...more,
});

/**
 * The kinds are listed in the order in which a reference moves between them, so that one which moves during the read is
 * still seen.
 */
export const ROOT_LISTS: readonly RootList[] = [
  defineList(
    'machines',
    CLUSTER_API,
    'Cluster',
    (object) => ({ words: extractWords(getAt(object, 'spec', 'controlPlaneEndpoint')) }),
    {
      note: (object, { clusters }) =>
        clusters.push({
          namespace: object.metadata.namespace ?? '',
          name: object.metadata.name,
          paused:
            getAt(object, 'spec', 'paused') === true ||
            getAt(getAnnotations(object), `${CLUSTER_API}/paused`) !== undefined,
          installing: /^(Pending|Provisioning)$/.test(getTextAt(object, 'status', 'phase') ?? ''),
        }),
    },
  ),
  defineList('machines', 'machine.openshift.io', 'Machine', readMachine, {
    note: (object, { machines }) => machines.push(toMember(object)),
  }),
  defineList('machines', CLUSTER_API, 'Machine', readMachine, {
    note: (object, { machines }) =>
      machines.push(toMember(object, object.metadata.namespace, getTextAt(object, 'spec', 'clusterName'))),
  }),
  ...['OpenStackMachine', 'OpenStackServer', 'AzureMachine', 'VSphereMachine', 'VSphereVM'].map((kind) =>
    defineList('machines', PROVIDERS, kind, readMachine),
  ),
  defineList('machines', CLUSTER_API, 'MachinePool', readAllWords),
  defineList('infrastructure', PROVIDERS, 'OpenStackCluster', readOpenStackCluster),
  defineList('infrastructure', PROVIDERS, 'OpenStackFloatingIPPool', readAllWords),
  ...ORC_KINDS.map((kind) => defineList('infrastructure', 'openstack.k-orc.cloud', kind, readOrcObject)),
  defineList('machines', 'config.openshift.io', 'ClusterVersion', undefined, {
    note(object, roots): void {
      roots.installing = !getListAt(object, 'status', 'history').some((entry) => getAt(entry, 'state') === 'Completed');
    },
  }),
  defineList('identity', 'config.openshift.io', 'Infrastructure', undefined, {
    note(object, roots): void {
      if (object.metadata.name === 'cluster') roots.infraId = getTextAt(object, 'status', 'infrastructureName');
    },
  }),
  defineList('identity', '', 'Node', readNode, {
    note(object, { nodes }): void {
      const [namespace, name] = ['cluster-namespace', 'cluster-name'].map((key) =>
        getTextAt(getAnnotations(object), `${CLUSTER_API}/${key}`),
      );
      nodes.push(toMember(object, namespace, name));
    },
  }),
  defineList('services', '', 'Service', (object) => readServiceOrIngress('Service', object)),
  defineList('services', 'networking.k8s.io', 'Ingress', (object) => readServiceOrIngress('Ingress', object), {
    plural: 'ingresses',
    isEssential: true,
  }),
  ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) =>
    defineList('data', 'apps', kind, (object) => readPodSpec(getAt(object, 'spec', 'template', 'spec'))),
  ),
  defineList('data', 'batch', 'CronJob', (object) =>
    readPodSpec(getAt(object, 'spec', 'jobTemplate', 'spec', 'template', 'spec')),
  ),
  defineList('data', '', 'Pod', readPod),
  defineList('data', '', 'PersistentVolumeClaim', readClaim),
  defineList('data', '', 'PersistentVolume', readPersistentVolume),
  defineList('data', 'cns.vmware.com', 'CnsVSphereVolumeMigration', readAllWords),
  defineList('copies', SNAPSHOTS, 'VolumeSnapshot', readSnapshot),
  defineList('copies', SNAPSHOTS, 'VolumeSnapshotContent', readSnapshotContent, { isEssential: true }),
  defineList('copies', `groupsnapshot.storage.k8s.io`, 'VolumeGroupSnapshotContent', readAllWords),
];
