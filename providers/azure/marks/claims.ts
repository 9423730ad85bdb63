import { BORROWED_DELETING_PREFIX, type Claim, type Resource, STAMP_KEY } from 'cloudreap/plugin';
import { typeOf } from '../client/ids.ts';
import { type ArmRecord, tagOf } from '../client/records.ts';

export const INSTALLER_PREFIX = 'kubernetes.io_cluster.';
export const CAPZ_PREFIX = 'sigs.k8s.io_cluster-api-provider-azure_cluster_';
export const CAPZ_ROLE = 'sigs.k8s.io_cluster-api-provider-azure_role';
/** The second is on Cluster API's machines, and the third on the Machine API's up to OpenShift 4.12. */
const CLUSTER_PREFIXES = [INSTALLER_PREFIX, 'kubernetes.io_cluster_', 'kubernetes.io-cluster-', CAPZ_PREFIX];
const CLOUD_PROVIDER_KEYS = new Set(['k8s-azure-cluster-name', 'kubernetes-cluster-name']);
const CCOCTL_PREFIX = 'openshift.io_cloud-credential-operator_';

export interface Marks {
  claims: Claim[];
  /** For each cluster that only borrows the resource, the tags that name it. */
  shared?: Map<string, Record<string, string>>;
}

/** `clusterId` is the cluster that the command names. */
export function marksOf(record: Pick<ArmRecord, 'tags'> & { id?: string }, clusterId?: string): Marks {
  const { tags } = record;
  const claims: [Claim, string][] = [];
  let shared: Marks['shared'];
  for (const [key, value] of Object.entries(tags)) {
    const lower = key.toLowerCase();
    const evidence = `tag ${key}=${value}`;
    const prefix = CLUSTER_PREFIXES.find((candidate) => lower.startsWith(candidate));
    if (prefix) {
      const cluster = readCluster(key, prefix, clusterId);
      if (value === 'owned') claims.push([{ cluster, strength: 'mark', evidence, nameKind: 'id' }, key]);
      else if (value !== 'shared') claims.push([{ cluster, strength: 'hint', evidence, onlyIfKnown: true }, key]);
      else shared = addSharedTag(shared, cluster, key, value);
    } else if (lower.startsWith(BORROWED_DELETING_PREFIX)) {
      shared = addSharedTag(shared, readCluster(key, BORROWED_DELETING_PREFIX, clusterId), key, value);
    } else if (CLOUD_PROVIDER_KEYS.has(lower)) {
      const strength = cloudProviderStrength(record);
      if (strength && value && value !== 'kubernetes')
        claims.push([{ cluster: value, strength, evidence, nameKind: 'controller' }, key]);
    } else if (lower === STAMP_KEY) {
      claims.push([{ cluster: value, strength: 'mark', evidence, nameKind: 'id' }, key]);
    } else if (lower.startsWith(CCOCTL_PREFIX) && value === 'owned') {
      claims.push([{ cluster: lower.slice(CCOCTL_PREFIX.length), strength: 'hint', evidence, onlyIfKnown: true }, key]);
    }
  }
  // "Shared" outranks "owned". Both tags go together, or the next scan would read the one that is left.
  for (const [{ cluster }, key] of claims) {
    const others = shared?.get(cluster);
    if (others) others[key] = tags[key] ?? '';
  }
  return { claims: claims.map(([claim]) => claim).filter(({ cluster }) => !shared?.has(cluster)), shared };
}

/** Azure may change the case of a tag's name, and no producer makes an id with capitals. */
function readCluster(key: string, prefix: string, clusterId: string | undefined): string {
  const cluster = key.slice(prefix.length);
  return cluster === clusterId ? cluster : cluster.toLowerCase();
}

function addSharedTag(shared: Marks['shared'], cluster: string, key: string, value: string): Marks['shared'] {
  return cluster ? (shared ?? new Map()).set(cluster, { ...shared?.get(cluster), [key]: value }) : shared;
}

/** The Services that the cloud provider made an address for. It empties the list just before it releases the address. */
export function servicesOf(record: Pick<ArmRecord, 'tags'>): string | undefined {
  return tagOf(record, 'k8s-azure-service') || (tagOf(record, 'service') ?? tagOf(record, 'k8s-azure-service'));
}

/** To the cloud provider, an address that names no Service is the user's, whichever cluster it names. */
function cloudProviderStrength(record: Pick<ArmRecord, 'tags'> & { id?: string }): Claim['strength'] | undefined {
  if (typeOf(record.id ?? '') !== 'microsoft.network/publicipaddresses') return 'mark';
  const services = servicesOf(record);
  return services === undefined ? undefined : services ? 'mark' : 'hint';
}

/** Whether the producer with this prefix tagged it as the cluster's own. */
export function isTaggedBy(prefix: string, cluster: string, { labels = [] }: Pick<Resource, 'labels'>): boolean {
  const wanted = `${prefix}${cluster}=owned`.toLowerCase();
  return labels.some((label) => label.toLowerCase() === wanted);
}

export function ownersOf({ claims }: Pick<Marks, 'claims'>): string[] {
  return [...new Set(claims.filter(({ strength }) => strength === 'mark').map(({ cluster }) => cluster))];
}

/** The mark of Azure's own rg-cleanup. */
export function keepMarkOf(record: Pick<ArmRecord, 'tags'>): string | undefined {
  return tagOf(record, 'do-not-delete') === undefined ? undefined : 'the tag DO-NOT-DELETE';
}

export function producerOf(record: ArmRecord): string | undefined {
  const keys = Object.keys(record.tags).map((key) => key.toLowerCase());
  if (keys.some((key) => key.startsWith(CAPZ_PREFIX))) return 'cluster-api';
  if (keys.some((key) => CLOUD_PROVIDER_KEYS.has(key))) return 'cloud-provider';
  return keys.some((key) => key.startsWith(CCOCTL_PREFIX)) ? 'ccoctl' : undefined;
}
