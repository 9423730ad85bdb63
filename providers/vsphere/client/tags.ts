import { append, chunks, CloudError, hasCode, isRecord } from 'cloudreap/plugin';
import type { Rest } from './rest.ts';
import type { Ref } from './xml.ts';

export interface Category {
  id: string;
  name: string;
  description: string;
}

export interface Tag {
  id: string;
  name: string;
  category: Category;
}

export interface Tagging {
  categories: Category[];
  /** The tags that are attached to something, or are in a cluster's category. */
  tags: Tag[];
  byObject: Map<string, Tag[]>;
}

/** Tells the client which categories matter to cloudreap, so that it does not have to know any producer's names. */
export interface CategoryRules {
  /** Whether a category of this name may contain a cluster's ownership tag. */
  isClusterCategory(name: string): boolean;
  /** Whether cloudreap may store a keep tag in the description of a category of this name. */
  mayHaveKeepTag(name: string): boolean;
}

type Collection = 'category' | 'tag';

/** Listings return only ids, and each name costs a request, so names are cached for the session. */
export class TagReader {
  readonly #rest: Rest;
  readonly #rules: CategoryRules;
  readonly #definitions = new Map<string, { name: string; description: string; categoryId: string }>();

  constructor(rest: Rest, rules: CategoryRules) {
    this.#rest = rest;
    this.#rules = rules;
  }

  async readAll(signal: AbortSignal, everyTag = false): Promise<Tagging> {
    const [categories, [ids, attached]] = await Promise.all([
      this.#readCategories(signal),
      this.#list('tag', signal).then(async (listed) => [listed, await this.listTaggedObjects(listed, signal)] as const),
    ]);
    const clusters = categories.filter(({ name }) => this.#rules.isClusterCategory(name));
    const unused = ids.filter((id) => !attached.get(id)?.length && !this.#definitions.has(id));
    // Unused tags matter only in a cluster's category. This reads either each unused tag or each such category's tag
    // list, whichever takes fewer requests.
    const skipped = new Set(everyTag || unused.length <= clusters.length ? [] : unused);
    if (skipped.size) {
      const inClusters = await Promise.all(clusters.map(({ id }) => this.listTagsInCategory(id, signal)));
      for (const id of inClusters.flat()) skipped.delete(id);
    }
    const wanted = ids.filter((id) => !skipped.has(id));
    const tags = await this.#resolveTags(wanted, signal);
    const byObject = new Map<string, Tag[]>();
    for (const tag of tags) for (const { id } of attached.get(tag.id) ?? []) append(byObject, id, tag);
    return { categories, tags, byObject };
  }

  /** Maps each tag id to its objects. The result may include objects that no longer exist. */
  async listTaggedObjects(tagIds: readonly string[], signal: AbortSignal): Promise<Map<string, Ref[]>> {
    const batches = chunks(tagIds).map((ids) =>
      this.#queryAssociations('list-attached-objects-on-tags', { tag_ids: ids }, signal),
    );
    const rows = (await Promise.all(batches)).flat();
    return new Map(rows.map((row) => [expectText(row, 'tag_id'), expectList(row.object_ids ?? null).map(parseRef)]));
  }

  /** Maps each object id to its tags. */
  async listTagsOnObjects(refs: readonly Ref[], signal: AbortSignal): Promise<Map<string, Tag[]>> {
    const rows = await this.#queryAssociations('list-attached-tags-on-objects', { object_ids: refs }, signal);
    const readTagIds = (row: Record<string, unknown>): string[] => expectList(row.tag_ids ?? null).map(String);
    const tags = new Map(
      (await this.#resolveTags([...new Set(rows.flatMap(readTagIds))], signal)).map((tag) => [tag.id, tag]),
    );
    return new Map(
      rows.map((row) => [parseRef(row.object_id).id, readTagIds(row).flatMap((id) => tags.get(id) ?? [])]),
    );
  }

  /** Finds a tag's id among the tags that a scan has already read. */
  findTagId(category: string, tag: string): string | undefined {
    const definitions = this.#definitions;
    return [...definitions].find(
      ([, { name, categoryId }]) => name === tag && definitions.get(categoryId)?.name === category,
    )?.[0];
  }

  /** Reads the current name and description. It returns undefined if the tag or category has been deleted. */
  async reread(collection: Collection, id: string, signal: AbortSignal): Promise<Omit<Category, 'id'> | undefined> {
    await this.#read(collection, [id], signal);
    return this.#definitions.get(id);
  }

  /** Changes a category's description, starting from what it is now. */
  async editDescription(id: string, edit: (description: string) => string, signal: AbortSignal): Promise<void> {
    const category = await this.reread('category', id, signal);
    if (!category) return;
    // vCenter may treat an empty description as "no change", so a space is sent instead.
    const description = edit(category.description) || ' ';
    await this.#rest.call({ method: 'PATCH', collection: 'category', id, body: { description }, signal });
  }

  async createCategory(name: string, description: string, signal: AbortSignal): Promise<void> {
    const body = { name, description, cardinality: 'SINGLE', associable_types: [] };
    await this.#rest.call({ method: 'POST', collection: 'category', body, signal });
  }

  async listTagsInCategory(id: string, signal: AbortSignal): Promise<string[]> {
    try {
      const action = 'list-tags-for-category';
      return expectList(await this.#rest.call({ method: 'POST', collection: 'tag', id, action, signal })).map(String);
    } catch (error) {
      if (hasCode(error, 'NotFound') && !(await this.#list('category', signal)).includes(id)) return [];
      throw toTransientError(error);
    }
  }

  async #queryAssociations(action: string, body: object, signal: AbortSignal): Promise<Record<string, unknown>[]> {
    const call = this.#rest.call({ method: 'POST', collection: 'tag-association', action, body, signal });
    return expectList(await call.catch((error: unknown) => Promise.reject(toTransientError(error)))).filter(isRecord);
  }

  async #list(collection: Collection, signal: AbortSignal): Promise<string[]> {
    return expectList(await this.#rest.call({ method: 'GET', collection, signal })).map(String);
  }

  /**
   * A cluster's keep tag is stored in its category's description and may change at any time, so that is never cached.
   */
  async #readCategories(signal: AbortSignal): Promise<Category[]> {
    const ids = await this.#list('category', signal);
    const needsReading = (id: string): boolean => {
      const known = this.#definitions.get(id);
      return !known || this.#rules.mayHaveKeepTag(known.name);
    };
    await this.#read('category', ids.filter(needsReading), signal);
    return this.#listKnown(ids);
  }

  async #resolveCategories(ids: readonly string[], signal: AbortSignal): Promise<Category[]> {
    await this.#readUnknown('category', ids, signal);
    return this.#listKnown(ids);
  }

  #listKnown(ids: readonly string[]): Category[] {
    return ids.flatMap((id) => {
      const definition = this.#definitions.get(id);
      return definition ? [{ id, name: definition.name, description: definition.description }] : [];
    });
  }

  async #resolveTags(ids: readonly string[], signal: AbortSignal): Promise<Tag[]> {
    await this.#readUnknown('tag', ids, signal);
    const categoryIds = new Set(ids.flatMap((id) => this.#definitions.get(id)?.categoryId ?? []));
    const categories = new Map((await this.#resolveCategories([...categoryIds], signal)).map((one) => [one.id, one]));
    return ids.flatMap((id) => {
      const { name = '', categoryId = '' } = this.#definitions.get(id) ?? {};
      const category = categories.get(categoryId);
      return category ? [{ id, name, category }] : [];
    });
  }

  async #readUnknown(collection: Collection, ids: readonly string[], signal: AbortSignal): Promise<void> {
    await this.#read(
      collection,
      ids.filter((id) => !this.#definitions.has(id)),
      signal,
    );
  }

  /** Reads definitions into the cache. A 404 counts as a deletion only if a new listing also lacks the id. */
  async #read(collection: Collection, ids: readonly string[], signal: AbortSignal): Promise<void> {
    const missed = new Map<string, unknown>();
    const learn = async (id: string): Promise<void> => {
      try {
        const value = await this.#rest.call({ method: 'GET', collection, id, signal });
        const categoryId = collection === 'tag' ? expectText(value, 'category_id') : '';
        const description = isRecord(value) && typeof value.description === 'string' ? value.description : '';
        this.#definitions.set(id, { name: expectText(value, 'name'), description, categoryId });
      } catch (error) {
        if (!hasCode(error, 'NotFound')) throw error;
        missed.set(id, error);
      }
    };
    for (const chunk of chunks(ids)) await Promise.all(chunk.map(learn));
    const stillListed = missed.size ? (await this.#list(collection, signal)).find((id) => missed.has(id)) : undefined;
    if (stillListed) throw toTransientError(missed.get(stillListed));
    for (const id of missed.keys()) this.#definitions.delete(id);
  }
}

/** Converts a 404 from a read, so that no caller mistakes it for proof of a deletion. */
function toTransientError(error: unknown): unknown {
  return hasCode(error, 'NotFound') ? new CloudError('transient', (error as Error).message) : error;
}

function expectList(value: unknown): unknown[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value;
  throw new CloudError('transient', 'the tagging service did not return a list');
}

function expectText(value: unknown, name: string): string {
  const text = isRecord(value) ? value[name] : undefined;
  if (typeof text === 'string') return text;
  throw new CloudError('transient', `the response of the tagging service has no ${name}`);
}

function parseRef(value: unknown): Ref {
  return { type: expectText(value, 'type'), id: expectText(value, 'id') };
}
