import { z } from 'zod';
import { type Document, documentIn } from '../files/document.ts';
import { KubernetesClient } from '../kubernetes/client.ts';
import { ConfigMap } from '../kubernetes/config-map.ts';
import { UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';

const OBJECT_NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;
const secretObject = z.object({ data: z.record(z.string(), z.base64().nullable()).optional() });

export class Secret {
  readonly where: string;
  readonly data: ReadonlyMap<string, Buffer>;

  constructor(where: string, data: ReadonlyMap<string, Buffer>) {
    this.where = where;
    this.data = data;
  }

  nameOf(key: string): string {
    return `${this.where}, key ${key}`;
  }

  need(key: string): Buffer {
    const bytes = this.data.get(key);
    if (bytes?.length) return bytes;
    if (bytes) throw new UsageError(`${this.nameOf(key)}: it is empty`);
    throw new UsageError(`${this.where} has no key ${key}; it has ${[...this.data.keys()].join(', ') || 'none'}`);
  }

  document(key: string): Promise<Document> {
    return documentIn(this.need(key), this.nameOf(key));
  }
}

/** A ClusterDeployment's namespace, as the Role of `cluster-uninstaller` may see it. */
export class Namespace {
  readonly #client: KubernetesClient;

  private constructor(client: KubernetesClient) {
    this.#client = client;
  }

  static async open(runtime: Runtime, signal: AbortSignal): Promise<Namespace> {
    const namespace = checkName(jobVariable(runtime, 'CLUSTERDEPLOYMENT_NAMESPACE'));
    return new Namespace(await KubernetesClient.open({ namespace }, runtime, signal));
  }

  async secret(name: string, signal: AbortSignal): Promise<Secret> {
    const { namespace } = this.#client;
    const where = `the Secret ${namespace}/${checkName(name)}`;
    const found = await this.#client.get(`/api/v1/namespaces/${namespace}/secrets/${name}`, secretObject, signal);
    if (!found) throw new UsageError(`${where} does not exist`);
    const entries = Object.entries(found.data ?? {});
    return new Secret(where, new Map(entries.map(([key, value]) => [key, Buffer.from(value ?? '', 'base64')])));
  }

  configMap(name: string): ConfigMap {
    return new ConfigMap(this.#client, name);
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}

export function jobVariable({ env }: Runtime, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new UsageError(`${name} is not set, as it is in Hive's Job; for a login of your own, use cloudreap destroy`);
}

function checkName(name: string): string {
  if (OBJECT_NAME.test(name)) return name;
  throw new UsageError(`${JSON.stringify(name)} is not a name that a Kubernetes object can have`);
}
