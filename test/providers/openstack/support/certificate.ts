import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let bundle: string | undefined;

/** A throwaway key and certificate as PKCS #12, in base64. The real Octavia opens what a listener refers to. */
export function tlsBundle(): string {
  if (bundle) return bundle;
  const cwd = mkdtempSync(join(tmpdir(), 'cloudreap-'));
  const openssl = (line: string) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'pipe' });
  try {
    openssl('req -x509 -newkey rsa:2048 -nodes -subj /CN=shop.test -keyout key.pem -out cert.pem');
    return (bundle = openssl('pkcs12 -export -inkey key.pem -in cert.pem -passout pass:').toString('base64'));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
