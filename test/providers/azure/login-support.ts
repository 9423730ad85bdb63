import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AzureCloud, SUBSCRIPTION } from '../../../simulators/azure/cloud.ts';
import { CLIENT_ID, TENANT } from '../../../simulators/azure/directory.ts';
import { Front } from '../../../simulators/shared/server.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { azureAt, FLAGS, ORIGIN } from './in-memory.ts';

export const PRINCIPAL = { subscriptionId: SUBSCRIPTION, tenantId: TENANT, clientId: CLIENT_ID };

export function fileWith(content: string | object, name = 'osServicePrincipal.json') {
  const path = join(scratchDir(), name);
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

/** Audits an empty simulated subscription, with no socket. */
export async function logIn(env: Record<string, string>, flags: string[] = [], cloud = new AzureCloud()) {
  const front = new Front(cloud);
  const argv = ['audit', '--provider', 'azure', ...FLAGS, '--rate', '1000', '--log-level', 'debug', ...flags];
  const result = await cli(argv, { env: { AZURE_AUTHORITY_HOST: ORIGIN, ...env }, providers: [azureAt(front)] });
  return { ...result, log: front.log, form: Object.fromEntries(cloud.directory.logins[0] ?? []) };
}
