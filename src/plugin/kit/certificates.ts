import { UsageError } from '../errors.ts';
import type { Host } from '../host.ts';

/** Reads a file of CAs for `TlsOptions.ca`. */
export async function readCertificates(path: string, host: Host): Promise<string> {
  const pem = await host.readText(path);
  if (!pem.includes('CERTIFICATE-----')) throw new UsageError(`${path} does not contain a PEM certificate`);
  return pem;
}
