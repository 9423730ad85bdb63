import { CloudError, orNothing, type RereadRequest } from 'cloudreap/plugin';
import { Compute } from './compute.ts';
import { isFatal, isNotFound, isProvenAbsent, isRejected, isUnsupported } from './errors.ts';
import { parseGroupId, parseType } from './ids.ts';
import { type ArmRecord, getText, getValues, toRecord } from './records.ts';
import type { Call, Rest } from './rest.ts';
import { pickNearestVersion, RESOURCES_API } from './versions.ts';

/** Where the requests about one type of resource go. */
export interface TypeApi {
  type?: string;
  service: string;
  apiVersion?: string;
}

/** What the client needs to know about the kinds. It is passed in, because the kinds themselves use the client. */
export interface Catalog {
  findKind(id: string): TypeApi;
  toKey(id: string): string;
  resolveReference(reference: string): string;
}

/** A Resource Manager client for one subscription. It addresses resources by their ids. */
export class Arm {
  readonly rest: Rest;
  readonly compute: Compute;
  /** The subscription's path, `/subscriptions/<id>`. */
  readonly root: string;
  readonly #namespaces = new Map<string, Promise<Record<string, unknown> | undefined>>();
  readonly #catalog: Catalog;

  constructor(rest: Rest, subscription: string, catalog: Catalog) {
    this.rest = rest;
    this.#catalog = catalog;
    this.compute = new Compute(rest, subscription);
    this.root = `/subscriptions/${subscription}`;
  }

  contains(id: string): boolean {
    return id.toLowerCase().startsWith(`${this.root.toLowerCase()}/`);
  }

  /** Returns the service and the URL for a request about this resource. */
  async call(id: string, signal: AbortSignal, query: Record<string, string> = {}): Promise<Call> {
    if (!this.contains(id)) throw new CloudError('fatal', `${id} is in another subscription`);
    const { service, apiVersion } = this.#catalog.findKind(id);
    const version = apiVersion ?? (await this.#findNewestVersion(parseType(id), id, signal));
    return { service, signal, url: this.rest.url(id, { 'api-version': version, ...query }) };
  }

  /** Returns undefined if the resource does not exist. */
  async read(id: string, signal: AbortSignal): Promise<ArmRecord | undefined> {
    return this.#get(id, signal).catch(orNothing(isNotFound));
  }

  /**
   * Like `read`, for a resource that a listing has just shown. For an unknown type, whose API version may be wrong,
   * only Resource Manager's own "not found" counts as absence.
   */
  async confirm(id: string, signal: AbortSignal): Promise<ArmRecord | undefined> {
    const isKnownType = Boolean(this.#catalog.findKind(id).apiVersion);
    return this.#get(id, signal).catch(orNothing(isKnownType ? isNotFound : isProvenAbsent));
  }

  /** Returns the keys of the users that a body names. A body may still name a deleted user, and those are left out. */
  async findExistingUsers(references: string[], { goes, signal }: RereadRequest): Promise<string[]> {
    const ids = new Set(references.map((reference) => this.#catalog.resolveReference(reference)));
    const users = [...ids].map(async (id) => {
      const key = this.#catalog.toKey(id);
      const isDeleted = !goes(key) && this.contains(id) && !(await this.confirm(id, signal));
      return isDeleted ? [] : key;
    });
    return (await Promise.all(users)).flat();
  }

  async isGroupBeingDeleted(id: string, signal: AbortSignal): Promise<boolean> {
    const group = parseGroupId(id);
    return (
      group !== undefined && getText(await this.read(group, signal), 'properties.provisioningState') === 'Deleting'
    );
  }

  list<Value>(
    service: string,
    path: string,
    query: Record<string, string>,
    signal: AbortSignal,
    map: (record: ArmRecord) => Value,
  ): Promise<Value[]> {
    return this.rest.list({ service, signal, url: this.rest.url(path, query) }, (raw) => map(toRecord(raw)));
  }

  /** Lists all resources of a kind in the subscription or in a group, from the kind's own resource provider. */
  listType<Value>(
    within: string,
    { service, type, apiVersion = '' }: TypeApi,
    signal: AbortSignal,
    map: (record: ArmRecord) => Value,
  ): Promise<Value[]> {
    return this.list(service, `${within}/providers/${type}`, { 'api-version': apiVersion }, signal, map);
  }

  /** Returns undefined if this cloud does not offer the listing, and null if the parent no longer exists. */
  async listChildren<Value>(
    parentId: string,
    { kind, path, otherPath }: { kind: TypeApi; path: string; otherPath?: string },
    signal: AbortSignal,
    map: (record: ArmRecord) => Value,
  ): Promise<Value[] | null | undefined> {
    const list = (at: string): Promise<Value[]> =>
      this.list(kind.service, `${parentId}/${at}`, { 'api-version': kind.apiVersion ?? '' }, signal, map);
    try {
      return await list(path);
    } catch (error) {
      // Only the parent itself can say whether a 404, on any page, was about it.
      if ((isFatal(error) || isUnsupported(error)) && !(await this.read(parentId, signal))) return null;
      if (!isUnsupported(error)) throw error;
      return otherPath === undefined ? undefined : list(otherPath);
    }
  }

  async #get(id: string, signal: AbortSignal): Promise<ArmRecord> {
    return toRecord({ id, ...(await this.rest.get(await this.call(id, signal))) });
  }

  async #findNewestVersion(type: string, id: string, signal: AbortSignal): Promise<string> {
    const [namespace = '', ...rest] = type.split('/');
    const spelling = id.split('/').find((segment) => segment.toLowerCase() === namespace) ?? namespace;
    const url = this.rest.url(`${this.root}/providers/${spelling}`, { 'api-version': RESOURCES_API });
    const provider =
      this.#namespaces.get(namespace) ??
      this.rest.get({ service: 'resources', signal, url }).catch(orNothing(isRejected));
    this.#namespaces.set(namespace, provider);
    const answer = await provider.catch((error: unknown) => {
      this.#namespaces.delete(namespace);
      throw error;
    });
    const resourceType = getValues(answer, 'resourceTypes').find(
      (one) => getText(one, 'resourceType')?.toLowerCase() === rest.join('/'),
    );
    // If this guess is wrong, Azure's refusal lists the supported versions, and `Rest` retries with one of them.
    return pickNearestVersion(getValues(resourceType, 'apiVersions').map(String)) ?? RESOURCES_API;
  }
}
