import {
  type FreshFacts,
  labelsOf,
  type Link,
  type Protection,
  type RereadRequest,
  type Resource,
} from '../../../../src/plugin/index.ts';
import { type Arm, orUnlisted, RESOURCES_API } from '../../client/arm.ts';
import { isFatal } from '../../client/errors.ts';
import { groupIdOf, sameId } from '../../client/ids.ts';
import { type Item, textAt, toItem } from '../../client/records.ts';
import { keepMarkOf, marksOf } from '../../marks/claims.ts';
import { type Data, isDnsRecord, type Sighting } from '../../scan/drafts.ts';
import { Locks } from '../../scan/locks.ts';
import { SHARED_TAG, tieKey } from '../../scan/ties.ts';
import { isZoneApex } from '../dns.ts';
import { childSpecsOf, factsOf, keyOf, resourceIdOf, specOf, SPECS } from '../index.ts';
import { resourceGroup } from '../resource-group.ts';
import { virtualMachine } from '../virtual-machine.ts';
import type { Spec } from './kind.ts';

/** An Azure id is a name, so it may by now stand for somebody else's resource. */
export async function rereadResource(
  arm: Arm,
  resource: Resource<Data>,
  request: RereadRequest,
): Promise<FreshFacts<Data>[]> {
  const { id, data } = resource;
  const item = await arm.read(id, request.signal);
  if (!item) return [];
  const etag = isDnsRecord(specOf(id)) ? textAt(item, 'etag') : undefined;
  const own = { ...ownFacts(item, data.sighting), ...recordFacts(resource, item), data: { ...data, etag, item } };
  const isGoing = specOf(id) === resourceGroup && textAt(item, 'properties.provisioningState') === 'Deleting';
  if (isGoing) return [own];
  const cascade = new Cascade(arm, data.sighting, request);
  try {
    await (request.cascade ? cascade.follow(item, own) : cascade.addHiddenUsers(item, own));
  } catch (error) {
    // Another run may have got there first.
    if (isFatal(error) && !(await arm.read(id, request.signal))) return [];
    throw error;
  }
  return [own, ...cascade.found.map((facts) => ({ ...facts, protection: cascade.protections.get(facts.key) }))];
}

function ownFacts(item: Item, { clusterId }: Sighting): FreshFacts<Data> {
  const key = keyOf(item.id);
  const { claims, shared } = marksOf(item, clusterId);
  const borrowers = [...(shared?.keys() ?? [])].map((cluster) => tieKey(SHARED_TAG, item.id, cluster));
  const links = borrowers.map((from): Link => ({ relation: 'keeps', from, to: key }));
  return { key, claims, links, labels: labelsOf(item.tags), keepMark: keepMarkOf(item) };
}

/** A record with no mark is the cluster's only while it points where it did. */
function recordFacts({ id, claims, data }: Resource<Data>, item: Item): Partial<FreshFacts<Data>> {
  if (!isDnsRecord(specOf(id))) return {};
  if (factsOf(item).addresses?.join() !== data.pointsAt) return { inherits: [] };
  const byTarget = claims.filter(({ strength }) => strength === 'name');
  return { claims: [...marksOf(item, data.sighting.clusterId).claims, ...byTarget] };
}

/** The keys of the users that a body names. It may go on naming one that has gone. */
export async function usersAmong(arm: Arm, references: string[], { goes, signal }: RereadRequest): Promise<string[]> {
  const users = [...new Set(references.map(resourceIdOf))].map(async (id) => {
    const hasGone = !goes(keyOf(id)) && arm.holds(id) && !(await arm.confirm(id, signal));
    return hasGone ? [] : keyOf(id);
  });
  return (await Promise.all(users)).flat();
}

/** Reads what uses a resource, since Azure does not always refuse to delete that, and all that Azure would delete with it. */
class Cascade {
  readonly found: FreshFacts<Data>[] = [];
  readonly protections = new Map<string, Protection | undefined>();
  readonly #arm: Arm;
  readonly #sighting: Sighting;
  readonly #request: RereadRequest;
  readonly #seen = new Set<string>();
  #locks: Promise<Locks> | undefined;

  constructor(arm: Arm, sighting: Sighting, request: RereadRequest) {
    this.#arm = arm;
    this.#sighting = sighting;
    this.#request = request;
  }

  async follow(item: Item, facts: FreshFacts): Promise<void> {
    const { key, links } = facts;
    this.#seen.add(key);
    const spec = specOf(item.id);
    const { usedBy = [], takes = [], embedded = [], serviceLinks = [] } = factsOf(item);
    const children = childSpecsOf(spec).filter(
      (child) => child.spec.nesting === 'cascades' && !this.#sighting.skip.has(child.spec.service),
    );
    const { signal } = this.#request;
    const [users] = await Promise.all([
      usersAmong(this.#arm, usedBy, this.#request),
      this.addHiddenUsers(item, facts),
      this.#addLocks(takes),
      ...takes.map((id) => this.#takeById(id, key)),
      ...embedded.filter((raw) => textAt(raw, 'id')).map((raw) => this.#take(toItem(raw as Item), key)),
      ...children.map(async (listing) =>
        this.#takeAll((await this.#arm.listChildren(item.id, listing, signal, (child) => child)) ?? [], key),
      ),
      spec === resourceGroup && this.#takeContents(item.id, key),
    ]);
    const lodgers = serviceLinks.map(({ id, holder = id }) => keyOf(holder));
    for (const from of [...users, ...lodgers]) links.push({ relation: 'uses', from, to: key });
  }

  async addHiddenUsers({ id }: Item, { key, links }: FreshFacts): Promise<void> {
    const { hidesUsers, needs = [] } = specOf(id);
    if (!hidesUsers) return;
    const specs = SPECS.filter(({ kind, service }) => needs.includes(kind) && !this.#sighting.skip.has(service));
    const listed = (await Promise.all(specs.map((spec) => this.#listIn(this.#arm.root, spec)))).flat();
    const users = listed.filter((one) => factsOf(one).uses?.some((used) => sameId(used, id))).map((one) => one.id);
    for (const from of await usersAmong(this.#arm, users, this.#request))
      links.push({ relation: 'uses', from, to: key });
  }

  /** Azure checks the locks of what is asked for, and not of what a machine takes along. */
  async #addLocks(taken: readonly string[]): Promise<void> {
    if (!taken.length || this.#sighting.skip.has('locks')) return;
    this.#locks ??= Locks.reread(this.#arm, this.#request.signal);
    const locks = await this.#locks;
    for (const id of taken) this.protections.set(keyOf(id), locks.against('delete', id));
  }

  async #take(item: Item, carrier: string): Promise<void> {
    const facts = ownFacts(item, this.#sighting);
    if (this.#seen.has(facts.key) || isZoneApex(item.id)) return;
    this.#seen.add(facts.key);
    const goes = this.#request.goes(facts.key);
    // A listing may go on showing what has gone.
    if (!goes && !(await this.#arm.confirm(item.id, this.#request.signal))) return;
    facts.links.push({ relation: 'dies-with', to: carrier });
    this.found.push(facts);
    if (goes) await this.follow(item, facts);
  }

  async #takeAll(items: Item[], carrier: string): Promise<void> {
    await Promise.all(items.map((item) => this.#take(item, carrier)));
  }

  async #takeById(id: string, carrier: string): Promise<void> {
    // Lets the rest of a listing be taken first, so that what is in hand is not read again.
    await Promise.resolve();
    if (this.#seen.has(keyOf(id))) return;
    const item = await this.#arm.confirm(id, this.#request.signal);
    if (item) await this.#take(item, carrier);
  }

  /** The generic listing may miss something new for minutes, so the types that we know are asked for as well. */
  async #takeContents(id: string, group: string): Promise<void> {
    // Only a machine's own body says what it takes along, so no --skip spares that read.
    const typed = SPECS.filter(
      (spec) => typeof spec.listing === 'string' && (spec === virtualMachine || !this.#sighting.skip.has(spec.service)),
    );
    const query = { 'api-version': RESOURCES_API };
    const [generic, ...detailed] = await Promise.all([
      this.#arm.list('resources', `${id}/resources`, query, this.#request.signal, (item) => item),
      ...typed.map((spec) => this.#listIn(id, spec)),
    ]);
    const inGroup = (item: Item): boolean => sameId(groupIdOf(item.id), id);
    await this.#takeAll(detailed.flat().filter(inGroup), group);
    await Promise.all(
      generic
        .filter(inGroup)
        .map((item) => (typed.includes(specOf(item.id)) ? this.#takeById(item.id, group) : this.#take(item, group))),
    );
  }

  async #listIn(scope: string, spec: Spec): Promise<Item[]> {
    const [path, query] = [`${scope}/providers/${spec.type}`, { 'api-version': spec.apiVersion ?? '' }];
    const list = this.#arm.list(spec.service, path, query, this.#request.signal, (item) => item);
    return (await list.catch(orUnlisted(spec))) ?? [];
  }
}
