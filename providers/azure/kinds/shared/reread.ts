import {
  type FreshFacts,
  labelsOf,
  type Link,
  orNothing,
  type Protection,
  type RereadRequest,
  type Resource,
} from 'cloudreap/plugin';
import type { Arm } from '../../client/arm.ts';
import { isFatal, isForbidden } from '../../client/errors.ts';
import { isSameId, parseGroupId } from '../../client/ids.ts';
import { listLocks, Locks } from '../../client/locks.ts';
import { type ArmRecord, getText, toRecord } from '../../client/records.ts';
import { RESOURCES_API } from '../../client/versions.ts';
import { findKeepTag, readOwnership } from '../../marks/claims.ts';
import { otherResource } from '../other-resource.ts';
import { resourceGroup } from '../resource-group.ts';
import { sharedTag } from '../shared-tag.ts';
import { virtualMachine } from '../virtual-machine.ts';
import { isZoneApex } from './dns.ts';
import {
  type AzureKind,
  type Cloud,
  type Data,
  ignoreUnsupportedListing,
  isDnsRecord,
  toAttachmentKey,
} from './kind.ts';
import { findKind, kinds, listChildKinds, readFacts, toKey } from './lookup.ts';

/**
 * Reads a resource again just before its deletion. An Azure id is only a name, so it may belong to somebody else's
 * resource by now.
 */
export async function rereadResource(
  { arm, options: { clusterId } }: Cloud,
  resource: Resource<Data>,
  request: RereadRequest,
): Promise<FreshFacts<Data>[]> {
  const { id, data } = resource;
  const record = await arm.read(id, request.signal);
  if (!record) return [];
  const etag = isDnsRecord(findKind(id)) ? getText(record, 'etag') : undefined;
  const own = {
    ...readOwnFacts(record, clusterId),
    ...readDnsRecordFacts(resource, record, clusterId),
    data: { ...data, etag, record },
  };
  // A managed cluster is known by its name, which is part of its id.
  own.claims = [...own.claims, ...resource.claims.filter(({ managedBy }) => managedBy)];
  const isBeingDeleted =
    [resourceGroup, otherResource].includes(findKind(id)) &&
    getText(record, 'properties.provisioningState') === 'Deleting';
  if (isBeingDeleted) return [own];
  const cascade = new Cascade(arm, clusterId, request);
  try {
    await (request.cascade ? cascade.follow(record, own) : cascade.addHiddenUsers(record, own));
  } catch (error) {
    // Another run may have deleted the resource in the meantime.
    if (isFatal(error) && !(await arm.read(id, request.signal))) return [];
    throw error;
  }
  const addLock = (facts: FreshFacts<Data>): FreshFacts<Data> => ({
    ...facts,
    protection: cascade.protections.get(facts.key) ?? facts.protection,
  });
  return [own, ...cascade.found.map(addLock)];
}

function readOwnFacts(record: ArmRecord, clusterId?: string): FreshFacts<Data> {
  const key = toKey(record.id);
  const { claims, shared } = readOwnership(record, clusterId);
  const borrowers = [...(shared?.keys() ?? [])].map((cluster) => toAttachmentKey(sharedTag.name, record.id, cluster));
  const links = borrowers.map((from): Link => ({ relation: 'keeps', from, to: key }));
  const protection = readFacts(record).traits?.protection;
  return { key, claims, links, labels: labelsOf(record.tags), keepMark: findKeepTag(record), protection };
}

/** An untagged DNS record belongs to the cluster only while it still points where it did during the scan. */
function readDnsRecordFacts(
  { id, claims, data }: Resource<Data>,
  record: ArmRecord,
  clusterId?: string,
): Partial<FreshFacts<Data>> {
  if (!isDnsRecord(findKind(id))) return {};
  if (readFacts(record).addresses?.join() !== data.pointsAt) return { inherits: [] };
  const byTarget = claims.filter(({ strength }) => strength === 'name');
  return { claims: [...readOwnership(record, clusterId).claims, ...byTarget] };
}

/**
 * Reads everything that Azure would delete with a resource. It also reads the resource's users, because Azure does not
 * always refuse to delete a resource that is in use.
 */
class Cascade {
  readonly found: FreshFacts<Data>[] = [];
  readonly protections = new Map<string, Protection | undefined>();
  readonly #arm: Arm;
  readonly #clusterId?: string;
  readonly #request: RereadRequest;
  readonly #seen = new Set<string>();
  #locks: Promise<Locks> | undefined;
  #groups: Promise<ArmRecord[]> | undefined;

  constructor(arm: Arm, clusterId: string | undefined, request: RereadRequest) {
    this.#arm = arm;
    this.#clusterId = clusterId;
    this.#request = request;
  }

  async follow(record: ArmRecord, facts: FreshFacts): Promise<void> {
    const { key, links } = facts;
    this.#seen.add(key);
    const kind = findKind(record.id);
    const { usedBy = [], cascadesTo = [], embedded = [], serviceLinks = [] } = readFacts(record);
    const children = listChildKinds(kind).filter(
      (child) => child.kind.nesting === 'cascades' && !this.#request.skip.has(child.kind.service),
    );
    const { signal } = this.#request;
    const [users] = await Promise.all([
      this.#arm.findExistingUsers(usedBy, this.#request),
      this.addHiddenUsers(record, facts),
      this.#addLocks(cascadesTo, (locks, id) => locks.find('delete', id)),
      ...cascadesTo.map((id) => this.#addChildById(id, key)),
      ...embedded.filter((raw) => getText(raw, 'id')).map((raw) => this.#addChild(toRecord(raw as ArmRecord), key)),
      ...children.map(async (listing) =>
        this.#addChildren((await this.#arm.listChildren(record.id, listing, signal, (child) => child)) ?? [], key),
      ),
      kind === resourceGroup && this.#addGroupContents(record.id, key),
      kind === otherResource && this.#addManagedGroups(record.id, key),
    ]);
    const services = serviceLinks.map(({ id, user = id }) => toKey(user));
    for (const from of [...users, ...services]) links.push({ relation: 'uses', from, to: key });
  }

  async addHiddenUsers({ id }: ArmRecord, { key, links }: FreshFacts): Promise<void> {
    const { hidesUsers, needs = [] } = findKind(id);
    if (!hidesUsers) return;
    const wanted = kinds.filter(({ name, service }) => needs.includes(name) && !this.#request.skip.has(service));
    const listed = (await Promise.all(wanted.map((kind) => this.#listIn(this.#arm.root, kind)))).flat();
    const users = listed.filter((one) => readFacts(one).uses?.some((used) => isSameId(used, id))).map((one) => one.id);
    for (const from of await this.#arm.findExistingUsers(users, this.#request))
      links.push({ relation: 'uses', from, to: key });
  }

  /** Azure checks the locks on the resource that a delete request names, but not on those that are deleted with it. */
  async #addLocks(taken: readonly string[], find: (locks: Locks, id: string) => Protection | undefined): Promise<void> {
    if (!taken.length || this.#request.skip.has('locks')) return;
    this.#locks ??= listLocks(this.#arm, this.#request.signal)
      .catch(orNothing(isForbidden))
      .then((found) => new Locks(found));
    const locks = await this.#locks;
    for (const id of taken) this.protections.set(toKey(id), find(locks, id));
  }

  /** A manager's body need not name its groups, so this lists all groups and checks their `managedBy`. */
  async #addManagedGroups(id: string, manager: string): Promise<void> {
    const path = `${this.#arm.root}/resourcegroups`;
    const query = { 'api-version': RESOURCES_API };
    this.#groups ??= this.#arm.list('resources', path, query, this.#request.signal, (record) => record);
    const groups = (await this.#groups)
      .filter((group) => isSameId(readFacts(group).manager, id))
      .map((group) => group.id);
    await Promise.all([
      this.#addLocks(groups, (locks, group) => locks.findForGroup(group)),
      ...groups.map((group) => this.#addChildById(group, manager)),
    ]);
  }

  async #addChild(record: ArmRecord, parent: string): Promise<void> {
    const facts = readOwnFacts(record, this.#clusterId);
    if (this.#seen.has(facts.key) || isZoneApex(record.id)) return;
    this.#seen.add(facts.key);
    const goes = this.#request.goes(facts.key);
    // A listing may still show a resource that has been deleted.
    if (!goes && !(await this.#arm.confirm(record.id, this.#request.signal))) return;
    facts.links.push({ relation: 'dies-with', to: parent });
    this.found.push(facts);
    if (goes) await this.follow(record, facts);
  }

  async #addChildren(records: ArmRecord[], parent: string): Promise<void> {
    await Promise.all(records.map((record) => this.#addChild(record, parent)));
  }

  async #addChildById(id: string, parent: string): Promise<void> {
    // Yield once, so that the bodies that a listing has already returned are added first and are not read again.
    await Promise.resolve();
    if (this.#seen.has(toKey(id))) return;
    const record = await this.#arm.confirm(id, this.#request.signal);
    if (record) await this.#addChild(record, parent);
  }

  /** The generic listing may miss something new for minutes, so the types that we know are asked for as well. */
  async #addGroupContents(id: string, group: string): Promise<void> {
    // Only a machine's own body says what is deleted with it, so machines are listed even with --skip.
    const typed = kinds.filter(
      (kind) => typeof kind.listing === 'string' && (kind === virtualMachine || !this.#request.skip.has(kind.service)),
    );
    const query = { 'api-version': RESOURCES_API };
    const [generic, ...detailed] = await Promise.all([
      this.#arm.list('resources', `${id}/resources`, query, this.#request.signal, (record) => record),
      ...typed.map((kind) => this.#listIn(id, kind)),
    ]);
    const isInGroup = (record: ArmRecord): boolean => isSameId(parseGroupId(record.id), id);
    await this.#addChildren(detailed.flat().filter(isInGroup), group);
    await Promise.all(
      generic
        .filter(isInGroup)
        .map((record) =>
          typed.includes(findKind(record.id)) ? this.#addChildById(record.id, group) : this.#addChild(record, group),
        ),
    );
  }

  async #listIn(scope: string, kind: AzureKind): Promise<ArmRecord[]> {
    const list = this.#arm.listType(scope, kind, this.#request.signal, (record) => record);
    return (await list.catch(ignoreUnsupportedListing(kind))) ?? [];
  }
}
