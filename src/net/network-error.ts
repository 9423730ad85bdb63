import { CloudError, isRecord, messageOf } from '../plugin/index.ts';

const ADVICE: readonly [RegExp, string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)|CERT_UNTRUSTED|CERT_SIGNATURE/,
    "the server's certificate is not trusted. Check that the cloud's CA certificate is configured",
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    "the server's certificate has expired or is not valid yet. Check the certificate and this machine's clock",
  ],
  [/ALTNAME_INVALID/, "the server's certificate is for a different host name. Check the host name in the URL"],
  [
    /CERTIFICATE_REQUIRED|BAD_CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE/,
    'the server refused the TLS handshake. Check the client certificate and key',
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    'the server does not use TLS on that port. Check whether the URL should start with http or https',
  ],
  [/^ERR_OSSL_/, 'a certificate or key could not be used. Check that the files are in PEM format and belong together'],
  [/^ENOTFOUND$/, 'the host name was not found. Check the URL, DNS and the proxy variables'],
];

/** Classifies a DNS, TCP or TLS failure. The ones in `ADVICE` do not clear by themselves, so they are not retried. */
export function explainNetworkError(error: unknown, label: string): CloudError {
  const root = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  if (root instanceof CloudError) return root;
  const code = isRecord(root) && typeof root.code === 'string' ? root.code : '';
  const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1];
  if (advice) return new CloudError('fatal', `${label}: ${advice} (${code})`, { code });
  return new CloudError('transient', `${label}: ${messageOf(root) || code}`, { code });
}
