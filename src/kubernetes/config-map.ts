import { z } from 'zod';
import { type KubernetesClient, createMetadata, objectMeta } from './client.ts';

const values = z.record(z.string(), z.string()).optional();
export const configMap = z.looseObject({ metadata: objectMeta, data: values, binaryData: values });

/**
 * A ConfigMap with optimistic locking. A write succeeds only over the version that was last read or written, so a
 * replica that has lost its lease cannot overwrite newer state.
 */
export class ConfigMap {
  readonly #client: KubernetesClient;
  readonly #name: string;
  readonly #collection: string;
  #seen: z.output<typeof configMap> | undefined;

  constructor(client: KubernetesClient, name: string) {
    this.#client = client;
    this.#name = name;
    this.#collection = `/api/v1/namespaces/${client.namespace}/configmaps`;
  }

  get where(): string {
    return `the ConfigMap ${this.#client.namespace}/${this.#name}`;
  }

  /** The keys under `binaryData` at the last read, which `read` leaves out. */
  get binaryKeys(): string[] {
    return Object.keys(this.#seen?.binaryData ?? {});
  }

  async read(signal: AbortSignal): Promise<Record<string, string> | undefined> {
    this.#seen = await this.#client.get(`${this.#collection}/${this.#name}`, configMap, signal);
    return this.#seen && (this.#seen.data ?? {});
  }

  /** The labels are set only if this write creates the ConfigMap. */
  async write(data: Record<string, string>, signal: AbortSignal, labels?: Record<string, string>): Promise<void> {
    const next = { metadata: createMetadata(this.#name, labels), ...this.#seen, data };
    this.#seen = await this.#client.store(this.#collection, next, configMap, signal);
  }
}
