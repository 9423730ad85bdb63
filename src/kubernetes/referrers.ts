// Reads which cloud resources a cluster's objects refer to, and whether the objects ask for them to be retained.
import type { Referrer } from '../core/ask/answer.ts';
import { isRecord } from '../plugin/index.ts';
import { type KubernetesObject, listHandles, listShareNames, toLowerCase } from './roots/objects.ts';
import { getAt, getListAt, getTextAt, extractWords } from './roots/words.ts';

// https://github.com/kubernetes/cloud-provider-openstack/blob/master/pkg/openstack/loadbalancer.go
const KEEP_SERVICE_ADDRESS = 'loadbalancer.openstack.org/keep-floatingip';
const LOAD_BALANCER_ID = 'loadbalancer.openstack.org/load-balancer-id';
const LOAD_BALANCER_ADDRESS = 'loadbalancer.openstack.org/load-balancer-address';
// https://github.com/kubernetes/cloud-provider-openstack/blob/master/pkg/ingress/controller/controller.go
const KEEP_INGRESS_ADDRESS = 'octavia.ingress.kubernetes.io/keep-floatingip';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

const ACCOUNT_SECRET = /^azure-storage-account-([a-z\d]+)-secret$/;
const ACCOUNT_SERVER = /^([a-z\d]+)\.(?:privatelink\.)?(?:file|blob)\.core\./;

/**
 * The ingress controller accepts all of these as true. The cloud controller accepts only `true`, but the user's intent
 * is just as clear, so we honour them for both.
 */
const TRUE = /^(1|t|true)$/i;
/** The parts of a PersistentVolume's spec that are objects and are not its source. */
const NOT_A_SOURCE = new Set(['capacity', 'claimRef', 'nodeAffinity']);

/** The reader for each Kubernetes kind. */
export const REFERRER_READERS: Readonly<Record<string, ((object: KubernetesObject) => Referrer[]) | undefined>> = {
  PersistentVolume: readVolume,
  VolumeSnapshotContent: readSnapshot,
  Backup: readBackup,
  Service: readService,
  Ingress: (object) => [readServiceOrIngress('Ingress', KEEP_INGRESS_ADDRESS, object)],
};

function readAnnotation(object: KubernetesObject, key: string): string | undefined {
  return getTextAt(object, 'metadata', 'annotations', key);
}

function readVolume(object: KubernetesObject): Referrer[] {
  const spec = getAt(object, 'spec');
  if (!isRecord(spec)) return [];
  const { name } = object.metadata;
  const sources = Object.entries(spec).flatMap(([key, value]) =>
    isRecord(value) && !NOT_A_SOURCE.has(key) ? [value] : [],
  );
  // An in-tree vSphere volume has no id, and vCenter knows it by the PersistentVolume's name.
  const names = [spec.vsphereVolume ? name : undefined, ...listShareNames(spec), ...listStorageAccounts(sources)];
  // Kubernetes defaults the policy to Retain.
  const retains = !['Delete', 'Recycle'].includes(getTextAt(spec, 'persistentVolumeReclaimPolicy') ?? '');
  return [
    {
      type: 'volume',
      object: `PersistentVolume ${name}`,
      ids: listHandles(spec),
      words: retains ? toLowerCase([...sources.flatMap(listSourceWords), ...names]) : [],
      retains,
      isProvisioned: readAnnotation(object, PROVISIONED_BY) !== undefined,
    },
  ];
}

/** A static volume may name its Azure storage account only in a Secret's name or in a server's. */
function listStorageAccounts(sources: readonly object[]): string[] {
  return extractWords(sources).flatMap(
    (word) => ACCOUNT_SECRET.exec(word)?.[1] ?? ACCOUNT_SERVER.exec(word)?.[1] ?? [],
  );
}

/** A saved plan stores these words, and a driver's free-form attributes may hold a password, so those are left out. */
function listSourceWords({ volumeAttributes, options: _options, ...source }: Record<string, unknown>): string[] {
  const attributes = isRecord(volumeAttributes) ? Object.entries(volumeAttributes) : [];
  const naming = attributes.filter(([key]) => /^(shareID|storageAccount|diskURI|bucket|container)(name)?$/i.test(key));
  const texts = Object.values(source).filter((value) => typeof value === 'string');
  return extractWords([texts, naming.map(([, value]) => value)]);
}

/**
 * A handle is the id of a Cinder snapshot or backup, of a Manila snapshot or of an Azure disk's snapshot. On vSphere it
 * is `<volume id>+<snapshot id>`, and for Azure Files it is the volume's handle, which names the account, and a time.
 * See `CreateSnapshot` in each driver, such as
 * https://github.com/kubernetes/cloud-provider-openstack/blob/master/pkg/csi/cinder/controllerserver.go
 */
function readSnapshot(object: KubernetesObject): Referrer[] {
  const handles = [
    getTextAt(object, 'status', 'snapshotHandle'),
    getTextAt(object, 'spec', 'source', 'snapshotHandle'),
  ];
  // The handle is recorded only once the driver has finished. Until then, the snapshot is known by its name.
  const uid = getTextAt(object, 'spec', 'volumeSnapshotRef', 'uid');
  const retains = getTextAt(object, 'spec', 'deletionPolicy') !== 'Delete';
  return [
    {
      type: 'snapshot',
      object: `VolumeSnapshotContent ${object.metadata.name}`,
      ids: toLowerCase(handles.map((handle) => handle?.slice(handle.indexOf('+') + 1))),
      words: retains ? [...extractWords(handles), ...toLowerCase([uid && `snapshot-${uid}`])] : [],
      retains,
      isProvisioned: getTextAt(object, 'spec', 'source', 'volumeHandle') !== undefined,
    },
  ];
}

/** Velero's object does not say which snapshots are the backup's. */
function readBackup(object: KubernetesObject): Referrer[] {
  if (!getAt(object, 'status', 'csiVolumeSnapshotsAttempted')) return [];
  const { namespace, name } = object.metadata;
  return [{ type: 'backup', object: `Velero's Backup ${namespace}/${name}`, ids: [], words: [], retains: true }];
}

/** A Service that has changed to another type has lost its load balancer, but not the address that it keeps. */
function readService(object: KubernetesObject): Referrer[] {
  const referrer = readServiceOrIngress('Service', KEEP_SERVICE_ADDRESS, object);
  return referrer.retains || getTextAt(object, 'spec', 'type') === 'LoadBalancer' ? [referrer] : [];
}

function readServiceOrIngress(kind: string, keepKey: string, object: KubernetesObject): Referrer {
  const { namespace, name, uid } = object.metadata;
  const addresses = [
    ...getListAt(object, 'status', 'loadBalancer', 'ingress').map((entry) => getTextAt(entry, 'ip')),
    readAnnotation(object, LOAD_BALANCER_ADDRESS),
    getTextAt(object, 'spec', 'loadBalancerIP'),
  ];
  // The default name of a Service's load balancer, which Azure's cloud provider also gives to its address.
  const defaultName = uid && `a${uid.replaceAll('-', '')}`.slice(0, 32);
  return {
    type: 'service',
    object: `${kind} ${namespace}/${name}`,
    ids: toLowerCase([uid, defaultName, readAnnotation(object, LOAD_BALANCER_ID)]),
    words: toLowerCase(addresses),
    retains: TRUE.test(readAnnotation(object, keepKey) ?? ''),
  };
}
