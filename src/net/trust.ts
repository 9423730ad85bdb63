import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { CloudError, type Host } from '../plugin/index.ts';

/** Debian and Alpine; Fedora and RHEL; SUSE; macOS and the BSDs. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
export const BUNDLE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE'];
const CERTIFICATE = /-----BEGIN (TRUSTED )?CERTIFICATE-----[^-]+-----END (TRUSTED )?CERTIFICATE-----/g;

function readIfPossible(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}

/** Returns only the certificates in a PEM bundle, and drops anything else, such as revocation lists. */
export function extractCertificates(pem: string | undefined): string[] {
  return pem?.match(CERTIFICATE) ?? [];
}

/**
 * Returns the given CAs together with all those that the user's other tools trust. Node by itself ignores the system's
 * store, and drops NODE_EXTRA_CA_CERTS as soon as it is given any CA.
 */
export function listTrustedCertificates(env: Host['env'], own: readonly string[] = []): string[] {
  if (own.some((pem) => !extractCertificates(pem).length))
    throw new CloudError('fatal', 'a CA file does not contain a complete PEM certificate');
  const named = BUNDLE_VARIABLES.flatMap((variable) => env[variable] || []).map(readIfPossible);
  const system = SYSTEM_BUNDLES.reduce<string | undefined>((found, path) => found ?? readIfPossible(path), undefined);
  const all = [...own, ...named, system, ...rootCertificates].flatMap(extractCertificates);
  // Duplicates are removed because parsing is slow, and the system's store repeats most of Node's.
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
}
