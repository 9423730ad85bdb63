// The lists that hold references, and what each object adds. deploy/prune/ grants exactly these.
import type { Member, Roots, Subject } from '../../core/prune/roots.ts';
import {
  getAnnotations,
  type KubernetesObject,
  type Mentions,
  readClaim,
  readEntrance,
  readMachine,
  readNode,
  readOpenStackCluster,
  readOrcObject,
  readPersistentVolume,
  readPod,
  readPodSpec,
  readSnapshot,
  readSnapshotContent,
  readWhole,
} from './objects.ts';
import { at, listAt, textAt, wordsIn } from './words.ts';

export interface RootList {
  kind: string;
  /** Empty for the core group. */
  group: string;
  plural: string;
  subject: Subject;
  /** Without its definition, the subject cannot be judged. Others' objects cannot exist without theirs. */
  isEssential?: boolean;
  read?(object: KubernetesObject): Mentions;
  note?(object: KubernetesObject, roots: Roots): unknown;
}

const CLUSTER_API = 'cluster.x-k8s.io';
const PROVIDERS = `infrastructure.${CLUSTER_API}`;
const SNAPSHOTS = 'snapshot.storage.k8s.io';
/** The kinds of the OpenStack Resource Controller (ORC) that can stand for something that a prune deletes. */
const ORC_KINDS = ['FloatingIP', 'Port', 'SecurityGroup', 'Server', 'ServerGroup', 'Trunk', 'Volume'];

function memberOf(object: KubernetesObject, namespace?: string, name?: string): Member {
  const cluster = namespace && name ? { namespace, name } : undefined;
  return { name: object.metadata.name, providerId: textAt(object, 'spec', 'providerID'), cluster };
}

const list = (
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

/** In the order in which a reference moves, so that one that moves between two lists is still seen. */
export const ROOT_LISTS: readonly RootList[] = [
  list(
    'machines',
    CLUSTER_API,
    'Cluster',
    (object) => ({ words: wordsIn(at(object, 'spec', 'controlPlaneEndpoint')) }),
    {
      note: (object, { clusters }) =>
        clusters.push({
          namespace: object.metadata.namespace ?? '',
          name: object.metadata.name,
          paused:
            at(object, 'spec', 'paused') === true || at(getAnnotations(object), `${CLUSTER_API}/paused`) !== undefined,
          installing: /^(Pending|Provisioning)$/.test(textAt(object, 'status', 'phase') ?? ''),
        }),
    },
  ),
  list('machines', 'machine.openshift.io', 'Machine', readMachine, {
    note: (object, { machines }) => machines.push(memberOf(object)),
  }),
  list('machines', CLUSTER_API, 'Machine', readMachine, {
    note: (object, { machines }) =>
      machines.push(memberOf(object, object.metadata.namespace, textAt(object, 'spec', 'clusterName'))),
  }),
  ...['OpenStackMachine', 'OpenStackServer', 'AzureMachine', 'VSphereMachine', 'VSphereVM'].map((kind) =>
    list('machines', PROVIDERS, kind, readMachine),
  ),
  list('machines', CLUSTER_API, 'MachinePool', readWhole),
  list('infrastructure', PROVIDERS, 'OpenStackCluster', readOpenStackCluster),
  list('infrastructure', PROVIDERS, 'OpenStackFloatingIPPool', readWhole),
  ...ORC_KINDS.map((kind) => list('infrastructure', 'openstack.k-orc.cloud', kind, readOrcObject)),
  list('machines', 'config.openshift.io', 'ClusterVersion', undefined, {
    note(object, roots): void {
      roots.installing = !listAt(object, 'status', 'history').some((entry) => at(entry, 'state') === 'Completed');
    },
  }),
  list('identity', 'config.openshift.io', 'Infrastructure', undefined, {
    note(object, roots): void {
      if (object.metadata.name === 'cluster') roots.infraId = textAt(object, 'status', 'infrastructureName');
    },
  }),
  list('identity', '', 'Node', readNode, {
    note(object, { nodes }): void {
      const [namespace, name] = ['cluster-namespace', 'cluster-name'].map((key) =>
        textAt(getAnnotations(object), `${CLUSTER_API}/${key}`),
      );
      nodes.push(memberOf(object, namespace, name));
    },
  }),
  list('services', '', 'Service', (object) => readEntrance('Service', object)),
  list('services', 'networking.k8s.io', 'Ingress', (object) => readEntrance('Ingress', object), {
    plural: 'ingresses',
    isEssential: true,
  }),
  ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) =>
    list('data', 'apps', kind, (object) => readPodSpec(at(object, 'spec', 'template', 'spec'))),
  ),
  list('data', 'batch', 'CronJob', (object) =>
    readPodSpec(at(object, 'spec', 'jobTemplate', 'spec', 'template', 'spec')),
  ),
  list('data', '', 'Pod', readPod),
  list('data', '', 'PersistentVolumeClaim', readClaim),
  list('data', '', 'PersistentVolume', readPersistentVolume),
  list('data', 'cns.vmware.com', 'CnsVSphereVolumeMigration', readWhole),
  list('copies', SNAPSHOTS, 'VolumeSnapshot', readSnapshot),
  list('copies', SNAPSHOTS, 'VolumeSnapshotContent', readSnapshotContent, { isEssential: true }),
  list('copies', `groupsnapshot.storage.k8s.io`, 'VolumeGroupSnapshotContent', readWhole),
];
