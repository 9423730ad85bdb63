// Extracts from each kind of Kubernetes object the ids and names of the cloud resources that it refers to.
import { createHash } from 'node:crypto';
import { toClaimWord, parseProviderId, toMachineWord } from '../../core/prune/roots.ts';
import type { ObjectNames } from './names.ts';
import { getAt, isId, getListAt, getTextAt, extractWords } from './words.ts';

export interface KubernetesObject {
  metadata: { name: string; namespace?: string; uid?: string };
}

export interface Mentions {
  /** These always protect a resource. */
  words?: string[];
  /** These protect one only until the object records another id. */
  names?: ObjectNames;
}

/** The volumes of a pod that can be a cloud's. */
const INLINE_VOLUME_SOURCES = ['cinder', 'azureDisk', 'azureFile', 'vsphereVolume', 'csi', 'flexVolume'];
/** Other provider ids, such as `k3s://<name>`, do not contain a cloud's id. */
const CLOUD_PROVIDER_ID = /^(openstack|azure|vsphere):\/\//i;
/** A handle in any other form, such as a static Manila volume's, does not show which resource is meant. */
const VOLUME_ID =
  /^(?:(?:file:)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\/subscriptions\/[^/]+\/resourcegroups\/[^/]+\/providers\/microsoft\.compute\/disks\/[^/\s]+)$/;

/**
 * A placeholder for any in-tree vSphere volume. Only a CnsVSphereVolumeMigration maps the path of such a volume to its
 * id.
 */
export const IN_TREE_VSPHERE = 'in-tree vsphere volume';

export function getAnnotations(object: unknown): unknown {
  return getAt(object, 'metadata', 'annotations');
}

function listWords(object: KubernetesObject): string[] {
  return extractWords([object.metadata.uid, getAt(object, 'spec'), getAt(object, 'status')]);
}

function formatName(kind: string, { metadata: { namespace, name } }: KubernetesObject): string {
  return `${kind} ${namespace}/${name}`.toLowerCase();
}

export function toLowerCase(texts: readonly (string | undefined)[]): string[] {
  return texts.flatMap((text) => text?.toLowerCase() ?? []);
}

export function readAllWords(object: KubernetesObject): Mentions {
  return { words: listWords(object) };
}

/** Every word that is no id may be the machine's name, such as its hostname or the name of its Node. */
function splitMachineWords(words: string[], ids: string[]): Mentions {
  return {
    words: [...ids, ...words.filter(isId)],
    names: { type: 'machine', words: words.filter((word) => !isId(word)), ids },
  };
}

function readServerIds(object: KubernetesObject): string[] {
  const providerId = getTextAt(object, 'spec', 'providerID') ?? '';
  return [
    ...(CLOUD_PROVIDER_ID.test(providerId) ? parseProviderId(providerId).filter(isId) : []),
    ...toLowerCase([getTextAt(object, 'status', 'instanceID'), getTextAt(object, 'spec', 'biosUUID')]),
  ];
}

export function readMachine(object: KubernetesObject): Mentions {
  const words = [toMachineWord(object.metadata.name), ...listWords(object), ...extractWords(getAnnotations(object))];
  return splitMachineWords(words, readServerIds(object));
}

export function readNode(object: KubernetesObject): Mentions {
  const { name } = object.metadata;
  const names = [name, name.replace(/\..*/, '')].map(toMachineWord);
  return splitMachineWords([...names, ...extractWords(getAt(object, 'spec', 'providerID'))], readServerIds(object));
}

/**
 * The spec can name an idle floating IP for the bastion or the API, in fields that differ between versions:
 * https://github.com/kubernetes-sigs/cluster-api-provider-openstack/blob/e52de58/api/v1beta2/openstackcluster_types.go
 */
export function readOpenStackCluster(object: KubernetesObject): Mentions {
  const { bastion, ...status } = (getAt(object, 'status') ?? {}) as Record<string, unknown>;
  const { words = [], names } = splitMachineWords(extractWords(bastion), toLowerCase([getTextAt(bastion, 'id')]));
  // The status copies the load balancer's tags, including those that deleted Services left on it.
  const copiedTags = new Set(Object.values(status).flatMap((part) => extractWords(getAt(part, 'tags'))));
  return {
    words: [
      ...words,
      ...extractWords(getAt(object, 'spec')),
      ...extractWords(status).filter((word) => !copiedTags.has(word)),
    ],
    names,
  };
}

/**
 * ORC names a resource after its object unless the spec gives a name, and records the resource in `status.id`:
 * https://github.com/k-orc/openstack-resource-controller/blob/c22784c/api/v1alpha1/zz_generated.port-resource.go
 */
export function readOrcObject(object: KubernetesObject): Mentions {
  const words = listWords(object);
  const id = getTextAt(object, 'status', 'id');
  if (id !== undefined) return { words: [id.toLowerCase(), ...words.filter(isId)] };
  return { words: [...words, object.metadata.name.toLowerCase()] };
}

export function readServiceOrIngress(kind: 'Service' | 'Ingress', object: KubernetesObject): Mentions {
  const { uid = '' } = object.metadata;
  const annotations = getAnnotations(object);
  const wanted = ['loadBalancerIP', 'externalIPs'].map((key) => getAt(object, 'spec', key));
  const defaultName = `a${uid.replaceAll('-', '')}`.slice(0, 32);
  const addresses = getListAt(object, 'status', 'loadBalancer', 'ingress').map((entry) => getTextAt(entry, 'ip'));
  return {
    words: extractWords([uid, defaultName, wanted, annotations, getAt(object, 'status', 'loadBalancer')]),
    names: {
      type: 'service',
      words: [formatName(kind, object)],
      madeAs: [formatName(kind, object)],
      ids: toLowerCase([getTextAt(annotations, 'loadbalancer.openstack.org/load-balancer-id')]),
      addresses: toLowerCase([
        ...addresses,
        getTextAt(annotations, 'loadbalancer.openstack.org/load-balancer-address'),
      ]),
    },
  };
}

export function readPodSpec(podSpec: unknown): Required<Pick<Mentions, 'words'>> {
  const volumes = getListAt(podSpec, 'volumes');
  return {
    words: volumes.flatMap((volume) => INLINE_VOLUME_SOURCES.flatMap((source) => extractWords(getAt(volume, source)))),
  };
}

/** Cinder's driver named an inline volume after the handle that the kubelet derives. */
export function readPod(object: KubernetesObject): Mentions {
  const ephemeral = getListAt(object, 'spec', 'volumes').filter((volume) => getAt(volume, 'csi'));
  const handles = ephemeral.map((volume) =>
    createHash('sha256')
      .update(`${object.metadata.uid}${getTextAt(volume, 'name')}`)
      .digest('hex'),
  );
  return {
    words: [...readPodSpec(getAt(object, 'spec')).words, ...handles.map((handle) => `ephemeral-csi-${handle}`)],
  };
}

export function readClaim(object: KubernetesObject): Mentions {
  const { uid = '' } = object.metadata;
  const volumeName = getTextAt(object, 'spec', 'volumeName');
  // A volume that was provisioned for this claim has the claim's uid in its name, whatever its driver.
  const isProvisioned = uid !== '' && volumeName?.includes(uid);
  // A move to another cluster keeps the names of the claim and of its PersistentVolume, but not the uid.
  const madeAs = [toClaimWord(uid), ...extractWords(uid)];
  const words = [...madeAs, ...extractWords(volumeName)];
  return {
    names: {
      type: 'data',
      words: isProvisioned ? words : [formatName('PersistentVolumeClaim', object), ...words],
      madeAs,
      via: volumeName && `PersistentVolume ${volumeName}`,
    },
  };
}

export function listHandles(spec: unknown): string[] {
  return toLowerCase([
    getTextAt(spec, 'csi', 'volumeHandle'),
    getTextAt(spec, 'cinder', 'volumeID'),
    getTextAt(spec, 'azureDisk', 'diskURI'),
  ]);
}

/** A static Manila volume may give its share's name in place of the id. */
export function listShareNames(spec: unknown): string[] {
  const name = getTextAt(spec, 'csi', 'volumeAttributes', 'shareName');
  const isManila = getTextAt(spec, 'csi', 'driver')?.endsWith('manila.csi.openstack.org');
  return name && isManila ? [`share ${name.toLowerCase()}`] : [];
}

export function readPersistentVolume(object: KubernetesObject): Mentions {
  const { nodeAffinity: _zones, claimRef, ...source } = getAt(object, 'spec') as Record<string, unknown>;
  const shareName = getTextAt(source, 'csi', 'volumeAttributes', 'shareName');
  const ids = shareName === undefined ? listHandles(source).filter((handle) => VOLUME_ID.test(handle)) : [];
  // Drivers repeat the PersistentVolume's name in the handle and in the attributes.
  const names = new Set(extractWords([object.metadata.name, claimRef]));
  return {
    words: [
      ...ids,
      ...extractWords(source).filter((word) => !ids.length || !names.has(word)),
      ...extractWords(getAt(source, 'csi', 'volumeAttributes', 'shareID')),
      ...listShareNames(source),
      ...('vsphereVolume' in source ? [IN_TREE_VSPHERE] : []),
    ],
    names: { type: 'data', words: [...names], ids },
  };
}

export function readSnapshot(object: KubernetesObject): Mentions {
  const content = getTextAt(object, 'status', 'boundVolumeSnapshotContentName');
  const via = content && `VolumeSnapshotContent ${content}`;
  return { names: { type: 'copy', words: extractWords(object.metadata.uid), via } };
}

export function readSnapshotContent(object: KubernetesObject): Mentions {
  const { volumeSnapshotRef, ...spec } = (getAt(object, 'spec') ?? {}) as Record<string, unknown>;
  return {
    words: extractWords([object.metadata.uid, spec, getAt(object, 'status')]),
    names: {
      type: 'copy',
      words: extractWords(volumeSnapshotRef),
      ids: extractWords(getAt(object, 'status', 'snapshotHandle')),
    },
  };
}
