// The lists that hold references, and what each object adds. deploy/prune/ grants exactly these.
import { createHash } from 'node:crypto';
import { claimWord, machineWord, type Member, type Roots, type Subject } from '../../core/prune/roots.ts';
import { at, listAt, textAt, wordsIn } from './words.ts';

export interface KubernetesObject {
  metadata: { name: string; namespace?: string; uid?: string };
}

export interface RootList {
  kind: string;
  /** Empty for the core group. */
  group: string;
  plural: string;
  subject: Subject;
  /** Without its definition, the subject cannot be judged. Others' objects cannot exist without theirs. */
  isEssential?: boolean;
  words?(object: KubernetesObject): string[];
  note?(object: KubernetesObject, roots: Roots): unknown;
}

const CLUSTER_API = 'cluster.x-k8s.io';
const PROVIDERS = `infrastructure.${CLUSTER_API}`;
const SNAPSHOTS = 'snapshot.storage.k8s.io';
/** The volumes of a pod that can be a cloud's. */
const INLINE = ['cinder', 'azureDisk', 'azureFile', 'vsphereVolume', 'csi', 'flexVolume'];

/** Stands for any such volume, whose path only a CnsVSphereVolumeMigration joins to an id. */
export const IN_TREE_VSPHERE = 'in-tree vsphere volume';

const annotations = (object: unknown): unknown => at(object, 'metadata', 'annotations');
const everything = (object: KubernetesObject): string[] =>
  wordsIn([object.metadata.uid, at(object, 'spec'), at(object, 'status')]);
const byName =
  (kind: string) =>
  ({ metadata: { namespace, name } }: KubernetesObject): string =>
    `${kind} ${namespace}/${name}`.toLowerCase();

/** A Machine has only its name until its server exists. */
function ofMachine(object: KubernetesObject): string[] {
  return [machineWord(object.metadata.name), ...everything(object), ...wordsIn(annotations(object))];
}

function memberOf(object: KubernetesObject, namespace?: string, name?: string): Member {
  const cluster = namespace && name ? { namespace, name } : undefined;
  return { name: object.metadata.name, providerId: textAt(object, 'spec', 'providerID'), cluster };
}

function ofEntrance(kind: string): RootList['words'] {
  return (object) => {
    const { uid = '' } = object.metadata;
    const addresses = ['loadBalancerIP', 'externalIPs'].map((key) => at(object, 'spec', key));
    const controllersName = `a${uid.replaceAll('-', '')}`.slice(0, 32);
    return [
      byName(kind)(object),
      ...wordsIn([uid, controllersName, addresses, annotations(object), at(object, 'status', 'loadBalancer')]),
    ];
  };
}

function inlineVolumes(podSpec: unknown): string[] {
  return listAt(podSpec, 'volumes').flatMap((volume) => INLINE.flatMap((source) => wordsIn(at(volume, source))));
}

/** Cinder's driver named an inline volume after the handle that the kubelet derives. */
function ofPod(object: KubernetesObject): string[] {
  const ephemeral = listAt(object, 'spec', 'volumes').filter((volume) => at(volume, 'csi'));
  const handles = ephemeral.map((volume) =>
    createHash('sha256')
      .update(`${object.metadata.uid}${textAt(volume, 'name')}`)
      .digest('hex'),
  );
  return [...inlineVolumes(at(object, 'spec')), ...handles.map((handle) => `ephemeral-csi-${handle}`)];
}

/** A static Manila volume may give its share's name in place of the id. */
function manilaShareIn(spec: unknown): string[] {
  const name = textAt(spec, 'csi', 'volumeAttributes', 'shareName');
  const isManila = textAt(spec, 'csi', 'driver')?.endsWith('manila.csi.openstack.org');
  return name && isManila ? [`share ${name.toLowerCase()}`] : [];
}

const list = (
  subject: Subject,
  group: string,
  kind: string,
  words: RootList['words'],
  more?: Partial<RootList>,
): RootList => ({
  subject,
  group,
  kind,
  plural: `${kind.toLowerCase()}s`,
  words,
  ...more,
});

/** In the order in which a reference moves, so that one that moves between two lists is still seen. */
export const ROOT_LISTS: readonly RootList[] = [
  list('machines', CLUSTER_API, 'Cluster', undefined, {
    note: (object, { clusters }) =>
      clusters.push({
        namespace: object.metadata.namespace ?? '',
        name: object.metadata.name,
        paused: at(object, 'spec', 'paused') === true || at(annotations(object), `${CLUSTER_API}/paused`) !== undefined,
        installing: /^(Pending|Provisioning)$/.test(textAt(object, 'status', 'phase') ?? ''),
      }),
  }),
  list('machines', 'machine.openshift.io', 'Machine', ofMachine, {
    note: (object, { machines }) => machines.push(memberOf(object)),
  }),
  list('machines', CLUSTER_API, 'Machine', ofMachine, {
    note: (object, { machines }) =>
      machines.push(memberOf(object, object.metadata.namespace, textAt(object, 'spec', 'clusterName'))),
  }),
  ...['OpenStackMachine', 'OpenStackServer', 'AzureMachine', 'VSphereMachine', 'VSphereVM'].map((kind) =>
    list('machines', PROVIDERS, kind, ofMachine),
  ),
  list('machines', CLUSTER_API, 'MachinePool', everything),
  list('machines', PROVIDERS, 'OpenStackCluster', (object) => wordsIn(at(object, 'status', 'bastion'))),
  list('machines', PROVIDERS, 'OpenStackFloatingIPPool', everything),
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
  list(
    'identity',
    '',
    'Node',
    (object) => {
      const { name } = object.metadata;
      return [name, name.replace(/\..*/, '')].map(machineWord).concat(wordsIn(at(object, 'spec', 'providerID')));
    },
    {
      note(object, { nodes }): void {
        const [namespace, name] = ['cluster-namespace', 'cluster-name'].map((key) =>
          textAt(annotations(object), `${CLUSTER_API}/${key}`),
        );
        nodes.push(memberOf(object, namespace, name));
      },
    },
  ),
  list('services', '', 'Service', ofEntrance('Service')),
  list('services', 'networking.k8s.io', 'Ingress', ofEntrance('Ingress'), { plural: 'ingresses', isEssential: true }),
  ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) =>
    list('data', 'apps', kind, (object) => inlineVolumes(at(object, 'spec', 'template', 'spec'))),
  ),
  list('data', 'batch', 'CronJob', (object) =>
    inlineVolumes(at(object, 'spec', 'jobTemplate', 'spec', 'template', 'spec')),
  ),
  list('data', '', 'Pod', ofPod),
  list('data', '', 'PersistentVolumeClaim', (object) => {
    const { uid = '' } = object.metadata;
    return [
      byName('PersistentVolumeClaim')(object),
      claimWord(uid),
      ...wordsIn([uid, at(object, 'spec', 'volumeName')]),
    ];
  }),
  list('data', '', 'PersistentVolume', (object) => {
    const { nodeAffinity: _zones, ...source } = at(object, 'spec') as Record<string, unknown>;
    return [
      ...wordsIn([object.metadata.name, source]),
      ...manilaShareIn(source),
      ...('vsphereVolume' in source ? [IN_TREE_VSPHERE] : []),
    ];
  }),
  list('data', 'cns.vmware.com', 'CnsVSphereVolumeMigration', everything),
  list('copies', SNAPSHOTS, 'VolumeSnapshot', (object) => wordsIn(object.metadata.uid)),
  list('copies', SNAPSHOTS, 'VolumeSnapshotContent', everything, { isEssential: true }),
  list('copies', `groupsnapshot.storage.k8s.io`, 'VolumeGroupSnapshotContent', everything),
];
