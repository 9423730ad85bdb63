import { type Claim, type NameKind, readDeletingTags, STAMP_KEY } from 'cloudreap/plugin';
import type { BaseRecord, Metadata } from '../client/records.ts';

export const CLUSTER_TAG = 'openshiftClusterID';
export const INSTALLER_DESCRIPTION = 'Created By OpenShift Installer';

const CONTROLLER_TAG = /^openshift-(?:machine-api|cluster-api-guests)-(.+)$/s;
const CLUSTER_API_DESCRIPTION = /^Created by cluster-api-provider-openstack cluster (\S+)$/;
const KEYED_TAG = new RegExp(`^(?:${CLUSTER_TAG}|${STAMP_KEY})=(.+)$`, 's');

/** How the cloud controller and its ingress controller describe what they make. */
const CONTROLLER_DESCRIPTIONS = [
  /^(?:Floating IP for )?Kubernetes external service \S+ from cluster (\S+)$/,
  /^Security Group for \S+ Service LoadBalancer in cluster (\S+)$/,
  /^(?:Floating IP for )?Kubernetes [Ii]ngress \S+ in namespace \S+ from cluster (\S+?)(?:, version: \S*)?$/,
];
/** A namespace and a name hold no underscore, so the cluster's name is all that is left. */
const CONTROLLER_NAME = /^kube_(?:service|ingress)_(.*)_[^_]+_[^_]+$/s;
/** The load balancer's name, then that of the Kubernetes Secret, which holds no underscore either. */
const INGRESS_SECRET = /^(kube_ingress_(.+)_[a-z0-9-]+_[a-z0-9.-]+)_[a-z0-9.-]+$/s;

export function mark(cluster: string | undefined, evidence: string, nameKind: NameKind = 'id'): Claim[] {
  return cluster === undefined ? [] : [{ cluster, strength: 'mark', evidence, nameKind }];
}

/** Whether a bare name is all that says whose the resource is. */
export function isLocal(claims: readonly Claim[]): boolean {
  return claims.length > 0 && claims.every(({ nameKind }) => nameKind === 'local');
}

export function tagClaims(tags: readonly string[] | null | undefined): Claim[] {
  return (tags ?? []).flatMap((tag) => mark((KEYED_TAG.exec(tag) ?? CONTROLLER_TAG.exec(tag))?.[1], `tag ${tag}`));
}

/** Our stamp, and the key that this kind's producer writes, if any. */
export function metadataClaims(metadata: Metadata | null | undefined, key?: string, nameKind?: NameKind): Claim[] {
  return (key ? [key, STAMP_KEY] : [STAMP_KEY]).flatMap((name) => {
    const value = metadata?.[name];
    return typeof value === 'string' ? mark(value, `metadata ${name}=${value}`, name === key ? nameKind : 'id') : [];
  });
}

/** The name in the Cluster API description. */
export function clusterApiName({ description }: BaseRecord): string | undefined {
  return CLUSTER_API_DESCRIPTION.exec(description ?? '')?.[1];
}

/** On a machine's ports and trunks, every release of Cluster API but 0.10 leaves the namespace out. */
export function descriptionClaims(record: BaseRecord, clusterApiKind: NameKind = 'namespaced'): Claim[] {
  const { description } = record;
  if (!description) return [];
  const evidence = `description "${description}"`;
  const upstream = clusterApiName(record);
  if (upstream !== undefined) return mark(upstream, evidence, CONTROLLER_TAG.test(upstream) ? 'id' : clusterApiKind);
  const byController = CONTROLLER_DESCRIPTIONS.flatMap((pattern) =>
    mark(pattern.exec(description)?.[1], evidence, 'controller'),
  );
  // Kuryr writes its tags into the description too, and so do we where a tag is refused.
  const asTags = /\s/.test(description) ? [] : description.split(',');
  return [...byController, ...asTags.flatMap((tag) => mark(KEYED_TAG.exec(tag)?.[1], evidence))];
}

/** The cluster in a `kube_service_` or `kube_ingress_` name or tag. */
export function controllerClaims(text: string | null | undefined, what: 'name' | 'tag'): Claim[] {
  return mark(CONTROLLER_NAME.exec(text ?? '')?.[1], `${what} ${text}`, 'controller');
}

/** If a secret has a name that the ingress controller gives, the cluster and the load balancer that it names. */
export function ingressOf({ name }: BaseRecord): { cluster: string; loadBalancerName: string } | undefined {
  const [, loadBalancerName, cluster] = INGRESS_SECRET.exec(name ?? '') ?? [];
  return loadBalancerName && cluster ? { cluster, loadBalancerName } : undefined;
}

/** The clusters in tags that end in `suffix`. Such tags sit on borrowed things, and prove no ownership of them. */
export function lendingTags({ tags }: BaseRecord, suffix: string): { tag: string; cluster: string }[] {
  const lent = (tags ?? []).flatMap((tag) => (tag.endsWith(suffix) ? tag.slice(0, -suffix.length) : []));
  // A teardown takes its own tag off after the installer's, and may have been interrupted in between.
  const leaving = readDeletingTags(tags ?? []).map(({ cluster }) => cluster);
  return [...new Set([...lent, ...leaving])].map((cluster) => ({ tag: cluster + suffix, cluster }));
}
