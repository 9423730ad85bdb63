import { CloudError, isRecord, messageOf } from '../plugin/index.ts';

const ADVICE: readonly [RegExp, string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)|CERT_UNTRUSTED|CERT_SIGNATURE/,
    "its certificate is not trusted; check that the cloud's CA certificate is configured",
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    "its certificate is out of date; check the certificate and this machine's clock",
  ],
  [/ALTNAME_INVALID/, 'its certificate is for another name; check the host name in the URL'],
  [
    /CERTIFICATE_REQUIRED|BAD_CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE/,
    'it refused the TLS handshake; check the client certificate and key',
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    'it does not speak TLS on that port; check http against https in the URL',
  ],
  [/^ERR_OSSL_/, 'a certificate or key could not be used; check that the files are PEM and belong together'],
  [/^ENOTFOUND$/, 'its name was not found; check the URL, DNS and the proxy variables'],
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
