import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getSharedCertificate } from '../shared/certificate.ts';
import { Front, listen, type Listening } from '../shared/server.ts';
import { AzureCloud } from './cloud.ts';

export interface ServedAzure extends Listening {
  front: Front;
  caFile: string;
  /** The whole environment, and the flags, that point a command at it. */
  env: Record<string, string>;
  flags: string[];
}

/** Serves a simulated Azure on loopback HTTPS. */
export async function serveAzure(cloud: AzureCloud): Promise<ServedAzure> {
  const { ca, cert, key } = getSharedCertificate();
  const dir = await mkdtemp(join(tmpdir(), 'cloudreap-azure-'));
  const caFile = join(dir, 'ca.pem');
  await writeFile(caFile, ca);
  const front = new Front(cloud);
  const server = await listen(front, { cert, key });
  return {
    url: server.url,
    front,
    caFile,
    env: AzureCloud.env(server.url),
    flags: ['--provider', 'azure', '--arm-endpoint', server.url, '--arm-ca-file', caFile],
    async close(): Promise<void> {
      await server.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
