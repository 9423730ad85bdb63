import { isRecord } from '../../src/plugin/index.ts';

export type Json = Record<string, unknown>;

/** What a PUT would send. It names what the resource uses; the references back are worked out when it is read. */
export interface Body extends Json {
  tags?: Record<string, string>;
  properties?: Json;
}

export interface Stored {
  id: string;
  /** The id in lower case. */
  key: string;
  /** The type as Azure spells it. */
  type: string;
  /** The type in lower case, without its namespace, such as `virtualnetworks/subnets`. */
  noun: string;
  /** The key of the resource, group or subscription that it is directly in. */
  parent: string;
  body: Body;
  createdAt: number;
  /** The generic listing shows it as `changedTime`. No write moves it, so a test has to. */
  changedAt?: number;
  version: number;
  state: 'Succeeded' | 'Updating' | 'Deleting' | 'Failed';
  /** True if the resource is too new to be in the generic listing. */
  unlisted?: boolean;
  stopped?: boolean;
}

/** One resource's mention of another, or of something inside it. */
export interface Reference {
  from: Stored;
  /** The id that is mentioned, in lower case. */
  to: string;
}

function parse(id: string): { type: string; parent: string } {
  const at = id.toLowerCase().lastIndexOf('/providers/');
  if (at === -1) return { type: 'Microsoft.Resources/resourceGroups', parent: id.split('/').slice(0, 3).join('/') };
  const [namespace, ...path] = id.slice(at + '/providers/'.length).split('/');
  const type = [namespace, ...path.filter((_, index) => index % 2 === 0)].join('/');
  return { type, parent: path.length > 2 ? id.split('/').slice(0, -2).join('/') : id.slice(0, at) };
}

export function parseType(id: string): string {
  return parse(id).type;
}

export function toGroupKey(id: string): string {
  return id.toLowerCase().split('/').slice(0, 5).join('/');
}

export function isWithin(key: string, scope: string): boolean {
  return key === scope || key.startsWith(`${scope}/`);
}

function findMentions(value: unknown, found: string[] = []): string[] {
  if (typeof value === 'string' && value.startsWith('/subscriptions/')) found.push(value.toLowerCase());
  else if (Array.isArray(value) || isRecord(value))
    for (const inner of Object.values(value)) findMentions(inner, found);
  return found;
}

function addTo<Value>(map: Map<string, Set<Value>>, key: string, value: Value): void {
  map.set(key, (map.get(key) ?? new Set<Value>()).add(value));
}

/** The resources of one subscription, indexed by id, type, parent and reference. */
export class Store {
  readonly #byKey = new Map<string, Stored>();
  readonly #byType = new Map<string, Set<Stored>>();
  readonly #byParent = new Map<string, Set<Stored>>();
  /** The resources that mention another, by the key of the top-level resource that they mention. */
  readonly #users = new Map<string, Set<Stored>>();
  #versions = 0;

  all(): IterableIterator<Stored> {
    return this.#byKey.values();
  }

  get(id: string): Stored | undefined {
    return this.#byKey.get(id.toLowerCase());
  }

  listByType(type: string): Stored[] {
    return [...(this.#byType.get(type.toLowerCase()) ?? [])];
  }

  types(): string[] {
    return [...this.#byType.keys()];
  }

  listChildren(key: string): Stored[] {
    return [...(this.#byParent.get(key) ?? [])];
  }

  /** Lists children before their parents. */
  listDescendants(key: string): Stored[] {
    return this.listChildren(key).flatMap((child) => [...this.listDescendants(child.key), child]);
  }

  /** Lists the references from other resources to this one and to anything inside it. */
  listReferences({ key }: Stored): Reference[] {
    const users = [...(this.#users.get(toTopLevelKey(key)) ?? [])].filter((from) => !isWithin(from.key, key));
    return users.flatMap((from) =>
      findMentions(from.body.properties)
        .filter((to) => isWithin(to, key))
        .map((to) => ({ from, to })),
    );
  }

  /** Creates or replaces a resource. */
  put(id: string, body: Body, createdAt = Date.now()): Stored {
    const { type, parent } = parse(id);
    const key = id.toLowerCase();
    const noun = type.slice(type.indexOf('/') + 1).toLowerCase();
    const stored = this.#byKey.get(key) ?? {
      id,
      key,
      type,
      noun,
      parent: parent.toLowerCase(),
      body,
      createdAt,
      version: 0,
      state: 'Succeeded',
    };
    Object.assign(stored, { body, version: ++this.#versions });
    this.#byKey.set(key, stored);
    addTo(this.#byType, type.toLowerCase(), stored);
    addTo(this.#byParent, stored.parent, stored);
    for (const to of findMentions(body.properties)) addTo(this.#users, toTopLevelKey(to), stored);
    return stored;
  }

  delete(stored: Stored): void {
    this.#byKey.delete(stored.key);
    this.#byType.get(stored.type.toLowerCase())?.delete(stored);
    this.#byParent.get(stored.parent)?.delete(stored);
    for (const to of findMentions(stored.body.properties)) this.#users.get(toTopLevelKey(to))?.delete(stored);
    stored.body = { ...stored.body, properties: undefined };
  }
}

function toTopLevelKey(key: string): string {
  return key.split('/').slice(0, 9).join('/');
}

/** Returns every value at a dotted path. An array on the way is followed into each of its elements. */
export function dig(value: unknown, path: string): unknown[] {
  return path
    .split('.')
    .reduce((found, key) => found.flatMap((one) => (isRecord(one) ? (one[key] ?? []) : [])), [value]);
}
