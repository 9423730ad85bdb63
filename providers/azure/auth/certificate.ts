import { createPrivateKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { type Host, UsageError } from 'cloudreap/plugin';
import type forge from 'node-forge';

/** A PKCS#12 file opens a DER sequence, whose first member is its version, 3. */
const PKCS12_START = /^30(80|81..|82....|83......)020103/;
/** The identifier of today's password-based encryption (RFC 8018, A.4). */
const PBES2 = Buffer.from('06092a864886f70d01050d', 'hex');

/** Reads a PEM or PKCS#12 file, and returns the certificate and its unencrypted private key as PEM. */
export async function readCertificate(name: string, passphrase: string, host: Host): Promise<string> {
  const path = host.resolvePath(name);
  // A failed read is ignored here, because `host.readText` below reports it with a better message.
  const bytes = Buffer.from(host.files?.get(path) ?? (await readFile(path).catch(() => [])));
  if (PKCS12_START.test(bytes.toString('hex', 0, 8))) return convertPkcs12(path, bytes, passphrase);
  const pem = await host.readText(path);
  const certificates = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!certificates || !pem.includes('PRIVATE KEY'))
    throw new UsageError(`${path} must contain a certificate and its private key, in PEM or PKCS#12 format`);
  try {
    return `${certificates.join('\n')}\n${createPrivateKey({ key: pem, passphrase }).export({ type: 'pkcs8', format: 'pem' }).toString()}`;
  } catch {
    throw new UsageError(`cannot read the private key in ${path}. Check the certificate's password`);
  }
}

async function convertPkcs12(path: string, bytes: Buffer, passphrase: string): Promise<string> {
  const { asn1, pkcs12, pki, util } = (await import('node-forge')).default;
  try {
    const pfx = asn1.fromDer(bytes.toString('binary'));
    // PBES2 takes the password as UTF-8, but the file's MAC takes it as UTF-16. Forge uses one form for both, so the
    // MAC is left out.
    const { safeContents } = bytes.includes(PBES2)
      ? pkcs12.pkcs12FromAsn1({ ...pfx, value: pfx.value.slice(0, 2) }, util.encodeUtf8(passphrase))
      : pkcs12.pkcs12FromAsn1(pfx, passphrase);
    const bags = safeContents.flatMap(({ safeBags }) => safeBags);
    const key = bags.find((bag) => bag.key)?.key as forge.pki.rsa.PrivateKey;
    const own = bags.find(({ cert }) => (cert?.publicKey as forge.pki.rsa.PublicKey | undefined)?.n.equals(key.n));
    return pki.certificateToPem(own?.cert as forge.pki.Certificate) + pki.privateKeyToPem(key);
  } catch {
    throw new UsageError(
      `cannot open ${path} as PKCS#12. Check the certificate's password, ` +
        'or convert the file with: openssl pkcs12 -nodes -in FILE -out FILE.pem',
    );
  }
}
