import { z } from 'zod';
import { type Document, decodeDocument } from '../files/document.ts';
import { KubernetesClient } from '../kubernetes/client.ts';
import { ConfigMap, configMap } from '../kubernetes/config-map.ts';
import { hasStatus, orNothing, UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';

const OBJECT_NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;
const secretObject = z.object({
  metadata: z.object({ name: z.string().optional(), labels: z.record(z.string(), z.string()).nullish() }).optional(),
  data: z.record(z.string(), z.base64().nullable()).optional(),
});

export interface ListedConfigMap {
  name: string;
  data: Record<string, string>;
  /** The keys of both `data` and `binaryData`. */
  keys: string[];
}

export class Secret {
  readonly where: string;
  readonly data: ReadonlyMap<string, Buffer>;
  readonly labels: Readonly<Record<string, string>>;

  constructor(where: string, { metadata, data = {} }: z.output<typeof secretObject>) {
    this.where = where;
    this.data = new Map(Object.entries(data).map(([key, value]) => [key, Buffer.from(value ?? '', 'base64')]));
    this.labels = metadata?.labels ?? {};
  }

  nameOf(key: string): string {
    return `${this.where}, key ${key}`;
  }

  requireValue(key: string): Buffer {
    const bytes = this.data.get(key);
    if (bytes?.length) return bytes;
    if (bytes) throw new UsageError(`${this.nameOf(key)}: the value is empty`);
    throw new UsageError(
      `${this.where} has no key ${key}. Available keys: ${[...this.data.keys()].join(', ') || 'none'}`,
    );
  }

  document(key: string): Promise<Document> {
    return decodeDocument(this.requireValue(key), this.nameOf(key));
  }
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

  async secret(name: string, signal: AbortSignal): Promise<Secret> {
    const where = this.#describeSecret(checkName(name));
    const found = await this.#client.get(this.#buildPath(`secrets/${name}`), secretObject, signal);
    if (!found) throw new UsageError(`${where} does not exist`);
    return new Secret(where, found);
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

function checkName(name: string): string {
  if (OBJECT_NAME.test(name)) return name;
  throw new UsageError(`${JSON.stringify(name)} is not a valid name for a Kubernetes object`);
}
