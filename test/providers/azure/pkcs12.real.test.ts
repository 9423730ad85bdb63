// Node cannot write PKCS#12, so these files come from OpenSSL.
import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { fileWith, logIn, PRINCIPAL } from './login-support.ts';

function logInWith(password: string, given: string, options: string[] = []) {
  const { ca, cert, key } = makeCertificate();
  const pem = fileWith(key + cert + ca, 'login.pem');
  const clientCertificate = pem.replace(/pem$/, 'bin');
  const files = ['-in', pem, '-out', clientCertificate];
  execFileSync('openssl', ['pkcs12', '-export', ...files, '-passout', `pass:${password}`, ...options]);
  const file = fileWith({ ...PRINCIPAL, clientCertificate, clientCertificatePassword: given });
  return logIn({ AZURE_AUTH_LOCATION: file });
}

describe('a PKCS#12 certificate', () => {
  it.each([
    ['a password', 'hunter2', []],
    ['a password that is not ASCII', 'hünter€2', []],
    ['RC2, as old tools write it', 'hunter2', ['-legacy']],
    ['RC2 and a password that is not ASCII', 'hünter€2', ['-legacy']],
    ['no password', '', []],
    ['triple DES, as Windows writes it', 'hunter2', ['-keypbe', 'PBE-SHA1-3DES', '-certpbe', 'PBE-SHA1-3DES']],
  ])('logs in with %s', async (_what, password, options) => {
    const { code, form, stderr } = await logInWith(password, password, options);
    expect([code, form.client_assertion], stderr).toEqual([0, expect.stringMatching(/^ey/)]);
  });

  it('is refused with a wrong password, before any request', async () => {
    const { code, stderr, log } = await logInWith('hunter2', 'wrong');
    expect([code, log, stderr]).toEqual([2, [], expect.stringContaining("certificate's password")]);
  });
});
