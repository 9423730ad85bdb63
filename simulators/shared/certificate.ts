import { randomBytes } from 'node:crypto';
import forge from 'node-forge';

/** All three are in PEM form. Pass `key` and `cert` to `listen`, and have the client trust `ca`. */
export interface LoopbackCertificate {
  ca: string;
  cert: string;
  key: string;
}

const { md, pki } = forge;
const DAY_MS = 86_400_000;

/** Making an RSA key is slow, so one pair serves the whole process. */
let keys: { ca: forge.pki.rsa.KeyPair; server: forge.pki.rsa.KeyPair } | undefined;

/** A throwaway CA, and a certificate from it for 127.0.0.1 and localhost. */
export function makeCertificate(): LoopbackCertificate {
  const { ca, server } = (keys ??= { ca: pki.rsa.generateKeyPair(2048), server: pki.rsa.generateKeyPair(2048) });
  const issuer = `cloudreap throwaway CA ${randomBytes(4).toString('hex')}`;
  const issue = (name: string, publicKey: forge.pki.PublicKey, extensions: object[]): string => {
    const certificate = Object.assign(pki.createCertificate(), {
      publicKey,
      serialNumber: `01${randomBytes(15).toString('hex')}`,
      validity: { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 7 * DAY_MS) },
    });
    certificate.setSubject([{ name: 'commonName', value: name }]);
    certificate.setIssuer([{ name: 'commonName', value: issuer }]);
    certificate.setExtensions(extensions);
    certificate.sign(ca.privateKey, md.sha256.create());
    return pki.certificateToPem(certificate).replaceAll('\r', '');
  };
  const loopback = [
    { type: 7, ip: '127.0.0.1' },
    { type: 2, value: 'localhost' },
  ];
  return {
    ca: issue(issuer, ca.publicKey, [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true },
    ]),
    cert: issue('127.0.0.1', server.publicKey, [{ name: 'subjectAltName', altNames: loopback }]),
    key: pki.privateKeyToPem(server.privateKey).replaceAll('\r', ''),
  };
}

let shared: LoopbackCertificate | undefined;

/** Signing is slow too, so servers that need no certificate of their own share this one. */
export function getSharedCertificate(): LoopbackCertificate {
  return (shared ??= makeCertificate());
}
