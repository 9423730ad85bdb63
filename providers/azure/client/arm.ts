import { CloudError, orNothing, type RereadRequest } from 'cloudreap/plugin';
import type { AzureKind, ChildListing } from '../kinds/shared/kind.ts';
import { keyOf, kindOf, resourceIdOf } from '../kinds/shared/lookup.ts';
import { Compute } from './compute.ts';
import { isFatal, isNotFound, isProvenAbsent, isRejected, isUnsupported } from './errors.ts';
import { groupIdOf, typeOf } from './ids.ts';
import { type ArmRecord, listAt, textAt, toRecord } from './records.ts';
import type { Call, Rest } from './rest.ts';
import { nearestVersion, RESOURCES_API } from './versions.ts';

/** For `catch` on the listing of a type: undefined if this cloud has none, so that the generic listing must do. */
export function orUnlisted({ listing }: AzureKind): (error: unknown) => undefined {
  return orNothing(listing === 'if-offered' ? isRejected : isUnsupported);
}

/** One subscription's Resource Manager, by resource id. */
export class Arm {
  readonly rest: Rest;
  readonly compute: Compute;
  /** `/subscriptions/<id>` */
  readonly root: string;
  readonly #namespaces = new Map<string, Promise<Record<string, unknown> | undefined>>();

  constructor(rest: Rest, subscription: string) {
    this.rest = rest;
    this.compute = new Compute(rest, subscription);
    this.root = `/subscriptions/${subscription}`;
  }

  holds(id: string): boolean {
    return id.toLowerCase().startsWith(`${this.root.toLowerCase()}/`);
  }

  /** The service and URL for a request about this resource. */
  async call(id: string, signal: AbortSignal, query: Record<string, string> = {}): Promise<Call> {
    if (!this.holds(id)) throw new CloudError('fatal', `${id} is in another subscription`);
    const { service, apiVersion } = kindOf(id);
    const version = apiVersion ?? (await this.#newestVersion(typeOf(id), id, signal));
    return { service, signal, url: this.rest.url(id, { 'api-version': version, ...query }) };
  }

  /** Undefined if it is not there. */
  async read(id: string, signal: AbortSignal): Promise<ArmRecord | undefined> {
    return this.#get(id, signal).catch(orNothing(isNotFound));
  }

  /** Like `read`, for something that a listing has just shown. */
  async confirm(id: string, signal: AbortSignal): Promise<ArmRecord | undefined> {
    return this.#get(id, signal).catch(orNothing(kindOf(id).apiVersion ? isNotFound : isProvenAbsent));
  }

  /** The keys of the users that a body names. It may go on naming one that has gone. */
  async usersAmong(references: string[], { goes, signal }: RereadRequest): Promise<string[]> {
    const users = [...new Set(references.map(resourceIdOf))].map(async (id) => {
      const hasGone = !goes(keyOf(id)) && this.holds(id) && !(await this.confirm(id, signal));
      return hasGone ? [] : keyOf(id);
    });
    return (await Promise.all(users)).flat();
  }

  async isGroupBeingDeleted(id: string, signal: AbortSignal): Promise<boolean> {
    const group = groupIdOf(id);
    return group !== undefined && textAt(await this.read(group, signal), 'properties.provisioningState') === 'Deleting';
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

  /** All of a kind in the subscription or in a group, from the kind's own provider. */
  listType<Value>(
    within: string,
    { service, type, apiVersion = '' }: AzureKind,
    signal: AbortSignal,
    map: (record: ArmRecord) => Value,
  ): Promise<Value[]> {
    return this.list(service, `${within}/providers/${type}`, { 'api-version': apiVersion }, signal, map);
  }

  /** Undefined if this cloud has no such listing, and null if the parent has gone. */
  async listChildren<Value>(
    parentId: string,
    { kind, path, otherPath }: { kind: AzureKind } & ChildListing,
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

  async #newestVersion(type: string, id: string, signal: AbortSignal): Promise<string> {
    const [namespace = '', ...rest] = type.split('/');
    const spelt = id.split('/').find((segment) => segment.toLowerCase() === namespace) ?? namespace;
    const url = this.rest.url(`${this.root}/providers/${spelt}`, { 'api-version': RESOURCES_API });
    const provider =
      this.#namespaces.get(namespace) ??
      this.rest.get({ service: 'resources', signal, url }).catch(orNothing(isRejected));
    this.#namespaces.set(namespace, provider);
    const answer = await provider.catch((error: unknown) => {
      this.#namespaces.delete(namespace);
      throw error;
    });
    const draft = listAt(answer, 'resourceTypes').find(
      (one) => textAt(one, 'resourceType')?.toLowerCase() === rest.join('/'),
    );
    // A wrong guess is refused with a list of the right ones.
    return nearestVersion(listAt(draft, 'apiVersions').map(String)) ?? RESOURCES_API;
  }
}
