import { KubernetesClient } from '../kubernetes/client.ts';
import { ConfigMap, configMap } from '../kubernetes/config-map.ts';
import { checkName, readSecret, Secret, secretObject } from '../kubernetes/secret.ts';
import { hasStatus, orNothing, UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';

export interface ListedConfigMap {
  name: string;
  data: Record<string, string>;
  /** The keys of both `data` and `binaryData`. */
  keys: string[];
}

/** A ClusterDeployment's namespace, as the Role of `cluster-uninstaller` may see it. */
export class Namespace {
  readonly #client: KubernetesClient;

  private constructor(client: KubernetesClient) {
    this.#client = client;
  }

  static async open(runtime: Runtime, signal: AbortSignal): Promise<Namespace> {
    const namespace = checkName(requireJobVariable(runtime, 'CLUSTERDEPLOYMENT_NAMESPACE'));
    return new Namespace(await KubernetesClient.open({ namespace }, runtime, signal));
  }

  secret(name: string, signal: AbortSignal): Promise<Secret> {
    return readSecret(this.#client, this.#client.namespace, name, signal);
  }

  configMap(name: string): ConfigMap {
    return new ConfigMap(this.#client, name);
  }

  async hasSecret(name: string, signal: AbortSignal): Promise<boolean> {
    return Boolean(await ignoreForbidden(this.#client.get(this.#buildPath(`secrets/${name}`), secretObject, signal)));
  }

  /** Returns the value of this key from every Secret that has it. */
  async listSecretValues(key: string, signal: AbortSignal): Promise<string[]> {
    return ((await this.listSecrets(signal)) ?? []).flatMap(({ data }) => data.get(key)?.toString() || []);
  }

  /** Returns undefined if this login may not list Secrets. */
  async listSecrets(signal: AbortSignal): Promise<Secret[] | undefined> {
    const listed = await ignoreForbidden(this.#client.list(this.#buildPath('secrets'), secretObject, signal));
    return listed?.map((secret) => new Secret(this.#describeSecret(secret.metadata?.name ?? ''), secret));
  }

  async listConfigMaps(signal: AbortSignal): Promise<ListedConfigMap[]> {
    const listed = await ignoreForbidden(this.#client.list(this.#buildPath('configmaps'), configMap, signal));
    return (listed ?? []).map(({ metadata: { name }, data = {}, binaryData }) => ({
      name,
      data,
      keys: Object.keys({ ...data, ...binaryData }),
    }));
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #describeSecret(name: string): string {
    return `the Secret ${this.#client.namespace}/${name}`;
  }

  #buildPath(objects: string): string {
    return `/api/v1/namespaces/${this.#client.namespace}/${objects}`;
  }
}

/** Wraps a read that a deprovision can do without. Hive's Job has permission for it, but a user's own login may not. */
function ignoreForbidden<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  return reading.catch(orNothing((error) => hasStatus(error, 403) || hasStatus(error, 404)));
}

export function requireJobVariable({ env }: Runtime, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new UsageError(
    `${name} is not set. This command expects to run in a Hive Job, which sets it. ` +
      'To use your own credentials, run cloudreap destroy instead',
  );
}
