import { checkPath, type ConnectRequest, findsFile, groupBy, type Host, isRecord, UsageError } from 'cloudreap/plugin';
import { readTextSetting } from '../settings.ts';

type Principal = { tenantId: string; clientId: string };

export type Method =
  | ({ type: 'secret'; secret: string } & Principal)
  | ({ type: 'certificate'; path: string; password?: string } & Principal)
  | ({ type: 'federated'; tokenFile: string } & Principal)
  | { type: 'cli'; tenantId?: string }
  | { type: 'managed-identity'; clientId?: string };

export interface Login {
  method: Method;
  /** Where the credentials came from. It is shown in messages. */
  source: string;
  subscription?: string;
}

const DEFAULT_FILE = '~/.azure/osServicePrincipal.json';
const METHODS = ['file', 'environment', 'workload-identity', 'cli', 'managed-identity'];

/** Decides how to log in, and sends nothing. A managed identity is used only when it is asked for by name. */
export async function findLogin(request: ConnectRequest, host: Host): Promise<Login> {
  const { env } = host;
  const namedFile = readTextSetting(request, 'azureAuthFile') ?? readPathVariable(env, 'AZURE_AUTH_LOCATION');
  const chosen = readTextSetting(request, 'azureLogin') ?? (namedFile ? 'file' : chooseDefaultMethod(host));
  const subscription = env.AZURE_SUBSCRIPTION_ID?.trim() || undefined;
  switch (chosen) {
    case 'file': {
      const file = await readAuthFile(namedFile ?? DEFAULT_FILE, host);
      return {
        method: readFileMethod(file),
        source: file.path,
        subscription: file.get('subscriptionId') ?? subscription,
      };
    }
    case 'environment':
      return { method: readEnvironmentMethod(env), source: 'the AZURE_* variables', subscription };
    case 'workload-identity': {
      const tokenFile = checkPath(requireVariable(env, 'AZURE_FEDERATED_TOKEN_FILE'), 'AZURE_FEDERATED_TOKEN_FILE');
      return {
        method: { type: 'federated', ...readPrincipal(env), tokenFile },
        source: 'workload identity',
        subscription,
      };
    }
    case 'cli':
      return {
        method: { type: 'cli', tenantId: env.AZURE_TENANT_ID || undefined },
        source: 'the Azure CLI',
        subscription,
      };
    case 'managed-identity': {
      const file = namedFile ? await readAuthFile(namedFile, host) : undefined;
      return {
        method: { type: 'managed-identity', clientId: file?.get('clientId') ?? (env.AZURE_CLIENT_ID || undefined) },
        source: 'the managed identity',
        subscription: file?.get('subscriptionId') ?? subscription,
      };
    }
    default:
      throw new UsageError(`the Azure login method "${chosen}" is unknown. Choose one of: ${METHODS.join(', ')}`);
  }
}

function chooseDefaultMethod(host: Host): string {
  const { env } = host;
  if (env.AZURE_CLIENT_SECRET || env.AZURE_CLIENT_CERTIFICATE_PATH) return 'environment';
  if (env.AZURE_FEDERATED_TOKEN_FILE) return 'workload-identity';
  // Incomplete variables are a mistake to report. Falling back to another method could log in as somebody else.
  if (env.AZURE_CLIENT_ID) return 'environment';
  return findsFile(DEFAULT_FILE, host) ? 'file' : 'cli';
}

function requireVariable(env: Host['env'], name: string): string {
  const value = env[name]?.trim();
  if (!value) throw new UsageError(`the Azure login needs ${name}, which is not set`);
  return value;
}

function readPathVariable(env: Host['env'], name: string): string | undefined {
  return env[name] ? checkPath(env[name], name) : undefined;
}

function readPrincipal(env: Host['env']): Principal {
  return { tenantId: requireVariable(env, 'AZURE_TENANT_ID'), clientId: requireVariable(env, 'AZURE_CLIENT_ID') };
}

function readEnvironmentMethod(env: Host['env']): Method {
  const secret = env.AZURE_CLIENT_SECRET;
  if (secret) return { type: 'secret', ...readPrincipal(env), secret };
  const path = readPathVariable(env, 'AZURE_CLIENT_CERTIFICATE_PATH');
  if (path)
    return { type: 'certificate', ...readPrincipal(env), path, password: env.AZURE_CLIENT_CERTIFICATE_PASSWORD };
  throw new UsageError(
    'the Azure login needs AZURE_CLIENT_SECRET, AZURE_CLIENT_CERTIFICATE_PATH or AZURE_FEDERATED_TOKEN_FILE. ' +
      'To log in with a managed identity, use --azure-login managed-identity',
  );
}

/** The keys in the output of `az ad sp create-for-rbac`, by their names in an osServicePrincipal.json. */
const AZ_KEYS = {
  tenantId: 'tenant',
  clientId: 'appId',
  clientSecret: 'password',
  clientCertificate: 'fileWithCertAndPrivateKey',
};

interface AuthFile {
  path: string;
  get(key: string): string | undefined;
}

/** The installer reads this file with Go, which ignores the case of keys. */
async function readAuthFile(name: string, host: Host): Promise<AuthFile> {
  const path = host.resolvePath(name);
  const document = await host.readDocument(path);
  if (!isRecord(document))
    throw new UsageError(`${path} is not a valid osServicePrincipal.json. It must contain a JSON object`);
  const spellings = groupBy(Object.keys(document), (key) => key.trim().toLowerCase());
  return {
    path,
    get(key: string): string | undefined {
      const [spelt = key, second] = spellings.get(key.toLowerCase()) ?? [];
      const where = host.locate(document, [second ?? spelt]) ?? path;
      if (second !== undefined) throw new UsageError(`${where}: ${key} is set twice. Remove one of them`);
      const value = document[spelt] ?? '';
      if (typeof value !== 'string') throw new UsageError(`${where}: ${key} must be a string`);
      return (/secret|password/i.test(key) ? value : value.trim()) || undefined;
    },
  };
}

function readFileMethod(file: AuthFile): Method {
  const get = (key: keyof typeof AZ_KEYS): string | undefined => file.get(key) ?? file.get(AZ_KEYS[key]);
  const required = (key: keyof typeof AZ_KEYS): string => {
    const value = get(key);
    if (value === undefined) throw new UsageError(`${file.path} must set either ${key} or ${AZ_KEYS[key]}`);
    return value;
  };
  const path = get('clientCertificate');
  const secret = get('clientSecret');
  const principal = (): Principal => ({ tenantId: required('tenantId'), clientId: required('clientId') });
  if (path) return { type: 'certificate', ...principal(), path, password: file.get('clientCertificatePassword') };
  if (secret) return { type: 'secret', ...principal(), secret };
  throw new UsageError(
    `${file.path} must set clientSecret, clientCertificate or password (as az prints it). ` +
      'Check the spelling of its keys. ' +
      'To log in with a managed identity, use --azure-login managed-identity',
  );
}
