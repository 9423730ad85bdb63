import { json, type SimReply, type SimRequest, type Simulator } from '../shared/server.ts';
import { buildRefusal, TOKEN } from './server.ts';

const MAX_DATA_BYTES = 2 ** 20;

interface Stored {
  metadata: { name: string; resourceVersion?: string; labels?: Record<string, string> };
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

/** The Secrets and ConfigMaps of one namespace, which is all that Hive's `cluster-uninstaller` may touch. */
export class SimulatedNamespace implements Simulator {
  readonly #name: string;
  readonly #objects = new Map<string, Stored>();
  #version = 0;

  constructor(name: string) {
    this.#name = name;
  }

  secret(name: string, data: Record<string, string | Buffer>, labels?: Record<string, string>): void {
    const encoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
    this.#store('secrets', { metadata: { name, labels }, data: Object.fromEntries(encoded) });
  }

  configMap(name: string, data: Record<string, string>, binaryData?: Record<string, string>): void {
    this.#store('configmaps', { metadata: { name }, data, binaryData });
  }

  dataOf(configMap: string): Stored['data'] {
    return this.#objects.get(`configmaps/${configMap}`)?.data;
  }

  classify({ method }: SimRequest): { service: string; write: boolean } {
    return { service: 'kubernetes', write: method !== 'GET' };
  }

  handle({ method, url, headers, body }: SimRequest): SimReply {
    if (headers.authorization !== `Bearer ${TOKEN}`) return buildRefusal(401, 'Unauthorized');
    const [, namespace, plural = '', name] =
      /^\/api\/v1\/namespaces\/([^/]+)\/(secrets|configmaps)(?:\/(.+))?$/.exec(url.pathname) ?? [];
    if (namespace !== this.#name || !['GET', 'POST', 'PUT'].includes(method)) return buildRefusal(403, 'Forbidden');
    if (method === 'GET' && name === undefined) {
      const items = [...this.#objects].flatMap(([key, object]) => (key.startsWith(`${plural}/`) ? object : []));
      return json(200, { metadata: {}, items });
    }
    const given = method === 'GET' ? undefined : (JSON.parse(body) as Stored);
    const stored = this.#objects.get(`${plural}/${name ?? given?.metadata.name}`);
    if (!stored && method !== 'POST') return buildRefusal(404, 'NotFound');
    if (!given) return json(200, stored);
    if (stored && stored.metadata.resourceVersion !== given.metadata.resourceVersion)
      return buildRefusal(409, 'Conflict');
    const size = Buffer.byteLength(Object.values(given.data ?? {}).join(''));
    if (size > MAX_DATA_BYTES || !/^[a-z\d][a-z\d.-]*$/.test(given.metadata.name)) return buildRefusal(422, 'Invalid');
    return json(stored ? 200 : 201, this.#store(plural, given));
  }

  #store(plural: string, object: Stored): Stored {
    const stored = { ...object, metadata: { ...object.metadata, resourceVersion: `${++this.#version}` } };
    this.#objects.set(`${plural}/${object.metadata.name}`, stored);
    return stored;
  }
}
