import { type ConnectRequest, type Host, UsageError } from 'cloudreap/plugin';
import { readTextSetting } from '../settings.ts';

/** The URLs of one Azure cloud. None ends in a slash. */
export interface Endpoints {
  arm: string;
  login: string;
  graph?: string;
  /** True if this is not one of Microsoft's clouds, in which case no request may go to Microsoft's hosts. */
  custom?: boolean;
}

const PUBLIC: Endpoints = {
  arm: 'https://management.azure.com',
  login: 'https://login.microsoftonline.com',
  graph: 'https://graph.microsoft.com',
};
const US_GOVERNMENT: Endpoints = {
  arm: 'https://management.usgovcloudapi.net',
  login: 'https://login.microsoftonline.us',
  graph: 'https://graph.microsoft.us',
};
const CHINA: Endpoints = {
  arm: 'https://management.chinacloudapi.cn',
  login: 'https://login.chinacloudapi.cn',
  graph: 'https://microsoftgraph.chinacloudapi.cn',
};

/** The clouds, by the names that the installer and the Azure CLI use for them. */
const CLOUDS = new Map([
  ['azurepubliccloud', PUBLIC],
  ['azurecloud', PUBLIC],
  ['azureusgovernmentcloud', US_GOVERNMENT],
  ['azureusgovernment', US_GOVERNMENT],
  ['azurechinacloud', CHINA],
]);

function parseHttpsUrl(text: string | undefined, what: string): string | undefined {
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' || url.username || url.password || url.search || url.hash) {
    throw new UsageError(`${what} must be an https:// URL without a user name, password or query`);
  }
  return url.href.replace(/\/+$/, '');
}

export function resolveEndpoints(request: ConnectRequest, env: Host['env']): Endpoints {
  const arm = parseHttpsUrl(readTextSetting(request, 'armEndpoint', 'armendpoint'), '--arm-endpoint');
  const graph = parseHttpsUrl(readTextSetting(request, 'graphEndpoint'), '--graph-endpoint');
  const authority = env.AZURE_AUTHORITY_HOST;
  const login = parseHttpsUrl(
    authority && !authority.includes('://') ? `https://${authority}` : authority,
    'AZURE_AUTHORITY_HOST',
  );
  const known = [...CLOUDS.values()].find((cloud) => (arm ? cloud.arm === arm : cloud.login === login));
  if (arm && !known) {
    if (login) return { arm, login, graph, custom: true };
    throw new UsageError(`the login endpoint for the Resource Manager at ${arm} is unknown. Set AZURE_AUTHORITY_HOST`);
  }
  const name = arm ? undefined : (readTextSetting(request, 'azureCloud', 'cloudname') ?? env.AZURE_ENVIRONMENT);
  const cloud = name ? CLOUDS.get(name.toLowerCase()) : (known ?? PUBLIC);
  if (!cloud) {
    const choices = 'AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud';
    throw new UsageError(`the Azure cloud "${name}" is not supported. Choose ${choices}, or use --arm-endpoint`);
  }
  return { arm: cloud.arm, login: login ?? cloud.login, graph: graph ?? cloud.graph };
}
