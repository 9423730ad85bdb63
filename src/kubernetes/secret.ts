import { z } from 'zod';
import { type Document, decodeDocument } from '../files/document.ts';
import { UsageError } from '../plugin/index.ts';
import type { KubernetesClient } from './client.ts';

const OBJECT_NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;
export const secretObject = z.object({
  metadata: z.object({ name: z.string().optional(), labels: z.record(z.string(), z.string()).nullish() }).optional(),
  data: z.record(z.string(), z.base64().nullable()).optional(),
});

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

export class MissingSecret extends UsageError {}

/** Throws `MissingSecret` if the Secret does not exist. */
export async function readSecret(
  client: KubernetesClient,
  namespace: string,
  name: string,
  signal: AbortSignal,
): Promise<Secret> {
  const where = `the Secret ${checkName(namespace)}/${checkName(name)}`;
  const found = await client.get(`/api/v1/namespaces/${namespace}/secrets/${name}`, secretObject, signal);
  if (!found) throw new MissingSecret(`${where} does not exist`);
  return new Secret(where, found);
}

/** Refuses a name that could change the path of a request. */
export function checkName(name: string): string {
  if (OBJECT_NAME.test(name)) return name;
  throw new UsageError(`${JSON.stringify(name)} is not a valid name for a Kubernetes object`);
}
