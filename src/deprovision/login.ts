// Gives a provider what hiveutil would have written to the pod's volumes, and keeps it off the disk.
import { existsSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { decodeText, readText } from '../files/text.ts';
import { getTextAt } from '../kubernetes/roots/words.ts';
import type { Secret } from '../kubernetes/secret.ts';
import { extractCertificates, listTrustedCertificates } from '../net/trust.ts';
import { UsageError } from '../plugin/index.ts';
import { type ClusterMetadata, lowercaseKeys } from '../targets/metadata.ts';
import type { Runtime } from '../targets/runtime.ts';
import { requireJobVariable, type Namespace } from './namespace.ts';
import { SETTINGS_MAP } from './object-names.ts';

const TRUSTED_BUNDLE = { configMap: 'hive-trusted-cabundle', key: 'ca-bundle.crt' };
const MOUNTED_BUNDLE = `/${TRUSTED_BUNDLE.configMap}/${TRUSTED_BUNDLE.key}`;
/** Where hiveutil copies the certificates' Secret and the trusted bundle. */
const COPIED_CERTIFICATES = '/output/hive-trusted-cabundle';
/** The system's bundle in Hive's Red Hat image, by each of its names. */
const IMAGE_BUNDLES = [
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/pki/ca-trust/extracted/openssl/ca-bundle.trust.crt',
  '/etc/pki/tls/cert.pem',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/pki/tls/certs/ca-bundle.trust.crt',
  '/etc/ssl/cert.pem',
  '/etc/ssl/certs/ca-bundle.crt',
  '/etc/ssl/certs/ca-bundle.trust.crt',
  '/etc/ssl/certs/ca-certificates.crt',
];
const AZURE_FILE = 'osServicePrincipal.json';
const VCENTERS_KEY = 'vCenters';

export interface Login extends Pick<Runtime, 'env' | 'files' | 'authorities'> {
  /** The provider's section of metadata.json. */
  section: ClusterMetadata['section'];
}

type File = [path: string, bytes: Buffer];

export async function readLogin(
  namespace: Namespace,
  { provider, section }: ClusterMetadata,
  retiredVcenters: readonly string[],
  runtime: Runtime,
  signal: AbortSignal,
): Promise<Login> {
  const { CERTS_SECRET_NAME: certificatesName } = runtime.env;
  const credentials = await namespace.secret(requireJobVariable(runtime, 'CREDS_SECRET_NAME'), signal);
  const certificates = certificatesName ? await namespace.secret(certificatesName, signal) : undefined;
  const bundle = await readTrustedBundle(namespace, signal);
  // The usual recipe for a vCenter mixes in revocation lists, and keys that are not even text.
  const given = [...(certificates?.data.values() ?? [])].map((bytes) => legacyHookDecode(bytes));
  const authorities = [...given, bundle].flatMap(extractCertificates);
  const login = { env: runtime.env, section, authorities };

  if (provider === 'vsphere')
    return { ...login, section: await readVcenterLogins(credentials, section, retiredVcenters) };
  if (provider === 'azure') {
    credentials.requireValue(AZURE_FILE);
    const env = { ...runtime.env, AZURE_AUTH_LOCATION: `/.azure/${AZURE_FILE}` };
    return { ...login, env, files: new Map(listSecretFiles('/.azure', credentials)) };
  }
  if (!credentials.data.has('clouds.yml')) credentials.requireValue('clouds.yaml');
  const trusted = Buffer.from(listTrustedCertificates(runtime.env, authorities).join('\n'));
  const bundles = [...IMAGE_BUNDLES, MOUNTED_BUNDLE, `${COPIED_CERTIFICATES}/${TRUSTED_BUNDLE.key}`];
  const files = new Map([
    ...bundles.map((path): File => [path, trusted]),
    ...listSecretFiles(COPIED_CERTIFICATES, certificates),
    ...listSecretFiles('/etc/openstack-ca', certificates),
    ...listSecretFiles('/etc/openstack', credentials),
  ]);
  // Outside a pod, the user's own OS_ variables could select another project. Nothing would be found there, and the run
  // would wrongly exit 0.
  const env = Object.fromEntries(Object.entries(runtime.env).filter(([name]) => !/^OS_(?!CLOUD$)/.test(name)));
  return { ...login, env, files };
}

function listSecretFiles(folder: string, secret: Secret | undefined): File[] {
  return [...(secret?.data ?? [])].map(([key, bytes]) => [`${folder}/${key}`, bytes]);
}

/**
 * Reads both copies of the bundle: a pod has it mounted, while a run from outside the cluster has only the ConfigMap.
 */
async function readTrustedBundle(namespace: Namespace, signal: AbortSignal): Promise<string> {
  const stored = await namespace.configMap(TRUSTED_BUNDLE.configMap).read(signal);
  const mounted = existsSync(MOUNTED_BUNDLE) ? await readText(MOUNTED_BUNDLE) : '';
  return `${stored?.[TRUSTED_BUNDLE.key] ?? ''}\n${mounted}`;
}

/** The logins in metadata.json are placeholders, so only its hosts are used. */
async function readVcenterLogins(
  secret: Secret,
  section: Login['section'],
  retired: readonly string[],
): Promise<Login['section']> {
  const recorded: unknown[] = Array.isArray(section.vcenters) && section.vcenters.length ? section.vcenters : [section];
  const hosts = listHosts(recorded).filter((host) => !includesHost(retired, host));
  if (!secret.data.get(VCENTERS_KEY)?.length) {
    if (!hosts.length)
      throw new UsageError(`no active vCenter is specified, and ${secret.where} has no key ${VCENTERS_KEY}`);
    const readValue = (key: string): string => decodeText(secret.requireValue(key), secret.nameOf(key)).trim();
    const username = readValue('username');
    const password = readValue('password');
    return { vcenters: hosts.map((vcenter) => ({ vcenter, username, password })) };
  }
  const document = await secret.document(VCENTERS_KEY);
  const listed = lowercaseKeys(document.value, [], document);
  if (!Array.isArray(listed) || !listed.length)
    throw new UsageError(
      `${secret.nameOf(VCENTERS_KEY)}: expected a list of entries that each have vCenter, username and password`,
    );
  for (const [index, entry] of listed.entries()) {
    const missingKey = ['vCenter', 'username', 'password'].find((key) => !getTextAt(entry, key.toLowerCase()));
    if (missingKey) throw new UsageError(`${document.where([index])}: this entry has no ${missingKey}`);
  }
  // Hive's destroyer would skip a vCenter that the Secret does not list, and report the cluster as deleted while its
  // machines still run there.
  const unread = hosts.find((host) => !includesHost(listHosts(listed), host));
  if (unread === undefined) return { vcenters: listed };
  throw new UsageError(
    `cannot read the cluster's vCenter ${unread}, because ${secret.nameOf(VCENTERS_KEY)} does not list it. Add it there. ` +
      `If it no longer exists under that name, set "retiredVcenters: [${unread}]" in the ConfigMap ${SETTINGS_MAP}`,
  );
}

function listHosts(entries: readonly unknown[]): string[] {
  return entries.flatMap((entry) => getTextAt(entry, 'vcenter') ?? []);
}

/** A vCenter may be written as a host or as a URL. */
function includesHost(hosts: readonly string[], wanted: string): boolean {
  const normalize = (host: string): string =>
    host
      .trim()
      .toLowerCase()
      .replace(/^https:\/\//, '')
      .replace(/(:443)?(\/.*)?$/, '');
  return hosts.some((host) => normalize(host) === normalize(wanted));
}
