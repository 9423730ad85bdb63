import { type Document, loadDocument } from '../files/document.ts';
import { isRecord, type ProviderEntry, UsageError } from '../plugin/index.ts';

/** The platform keys that openshift-install writes, to name a cloud that no provider serves. */
const PLATFORMS = new Map([
  ['alibabacloud', 'Alibaba Cloud'],
  ['aws', 'AWS'],
  ['azure', 'Azure'],
  ['baremetal', 'bare metal'],
  ['gcp', 'GCP'],
  ['ibmcloud', 'IBM Cloud'],
  ['libvirt', 'libvirt'],
  ['nutanix', 'Nutanix'],
  ['openstack', 'OpenStack'],
  ['ovirt', 'oVirt'],
  ['powervc', 'PowerVC'],
  ['powervs', 'Power VS'],
  ['vsphere', 'vSphere'],
]);

/** openshift-install's metadata.json. It may hold a password, so it is never logged. */
export interface ClusterMetadata {
  cluster: string;
  provider: string;
  /** The provider's section, with every key in lower case. */
  section: Record<string, unknown>;
}

/** `fallback` is the provider for a file with no platform section, as an install with `platform: none` writes. */
export async function readMetadata(
  path: string,
  providers: readonly ProviderEntry[],
  fallback?: string,
): Promise<ClusterMetadata> {
  return parseMetadata(await loadDocument(path), path, providers, fallback);
}

export function parseMetadata(
  document: Document,
  path: string,
  providers: readonly ProviderEntry[],
  fallback?: string,
): ClusterMetadata {
  const root = lowercaseKeys(document.value, [], document);
  if (!isRecord(root))
    throw new UsageError(`${path} is not a valid metadata.json from openshift-install. It must contain a JSON object`);
  const where = (key: string): string =>
    document.where(Object.keys(document.value ?? {}).filter((written) => written.toLowerCase() === key));
  const served = providers.map(({ name }) => name);
  const isPresent = (key: string): boolean => root[key] !== null && root[key] !== undefined;
  const [provider, another] = Object.keys(root).filter(
    (key) => (served.includes(key) || PLATFORMS.has(key)) && isPresent(key),
  );

  if (provider !== undefined && another !== undefined) {
    throw new UsageError(
      `${where(another)}: the file names two clouds, ${provider} and ${another}. Remove one of them`,
    );
  }
  if (provider !== undefined && !served.includes(provider)) {
    throw new UsageError(`${where(provider)}: ${describeUnsupportedCloud(provider, served)}`);
  }
  const cluster = root.infraid;
  if (typeof cluster !== 'string' || !cluster) {
    const cause = cluster === undefined ? 'the file has no infraID' : 'infraID must be a non-empty string';
    throw new UsageError(
      `${where('infraid')}: ${cause}. Pass the infra id with --cluster-id instead of using this file`,
    );
  }
  if (provider === undefined) {
    const others = Object.keys(root).filter((key) => isRecord(root[key]) && key !== 'customfeatureset');
    if (!others.length && fallback !== undefined) return { cluster, provider: fallback, section: {} };
    const found = others.length
      ? `. It has these sections: ${others.join(', ')}`
      : ". Specify the cluster's cloud with --provider";
    throw new UsageError(`${path} does not name a supported cloud (${served.join(', ')})${found}`);
  }
  const section = root[provider];
  if (!isRecord(section)) throw new UsageError(`${where(provider)}: ${provider} must be a JSON object`);
  // openshift-install deletes by this tag and by infraID, so a file in which they differ names two clusters.
  const tagged = isRecord(section.identifier) ? section.identifier.openshiftclusterid : undefined;
  if (typeof tagged === 'string' && tagged && tagged !== cluster) {
    throw new UsageError(
      `${where('infraid')}: infraID is "${cluster}", but openshiftClusterID is "${tagged}". ` +
        'Correct the file so that they match',
    );
  }
  return { cluster, provider, section };
}

export function describeUnsupportedCloud(platform: string, served: readonly string[]): string {
  const cloud = PLATFORMS.has(platform) ? `${PLATFORMS.get(platform)} ("${platform}")` : JSON.stringify(platform);
  return `the cluster is on ${cloud}, but cloudreap supports only ${served.join(', ')}`;
}

/** Go, which writes and reads this file, ignores the case of keys. */
export function lowercaseKeys(value: unknown, keys: readonly (string | number)[], document: Document): unknown {
  if (Array.isArray(value)) return value.map((item, index) => lowercaseKeys(item, [...keys, index], document));
  if (!isRecord(value)) return value;
  const lowered = new Map<string, unknown>();
  for (const [written, inner] of Object.entries(value)) {
    const key = written.toLowerCase();
    const read = lowercaseKeys(inner, [...keys, written], document);
    if (lowered.has(key) && JSON.stringify(lowered.get(key)) !== JSON.stringify(read)) {
      throw new UsageError(
        `${document.where([...keys, written])}: ${written} is set twice with different spellings. Remove one of them`,
      );
    }
    lowered.set(key, read);
  }
  return Object.fromEntries(lowered);
}
