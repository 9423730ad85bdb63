import { groupBy, type Inheritance, labelsOf, type Link, type Resource } from '../../../src/plugin/index.ts';
import { groupIdOf, parentIdOf, typeOf } from '../client/ids.ts';
import { createdAtOf, type Item, textAt } from '../client/records.ts';
import { factsOf, keyOf, otherResource, resourceIdOf, specOf } from '../kinds/index.ts';
import type { Facts, Spec } from '../kinds/shared/kind.ts';
import { keepMarkOf, type Marks, marksOf, ownersOf, producerOf } from '../marks/claims.ts';

/** How one scan looked, so that a fresh read can look in the same way. All of the scan's resources share it. */
export interface Sighting {
  skip: ReadonlySet<string>;
  clusterId?: string;
}

export interface Data {
  sighting: Sighting;
  /** The body of a fresh read. */
  item?: Item;
  /** For a DNS record. */
  etag?: string;
  pointsAt?: string;
  /** For a tie: the resource that it is an entry in, and the tags or attachment to take off. */
  hostId?: string;
  tags?: Record<string, string>;
  attachmentId?: string;
  /** For an attachment: a `shared` tag says that the cluster only borrowed the network. */
  isBorrowed?: boolean;
  appId?: string;
}

/** A resource while its scan is being put together. */
export interface Entry {
  resource: Resource<Data>;
  spec: Spec;
  facts: Facts;
  /** The key of its group. A group is in none. */
  group?: string;
  /** The clusters that its marks name, or the one that the installer named it for. */
  owners: string[];
  shared?: Marks['shared'];
  /** Read from its own provider, not from the generic listing. */
  detailed: boolean;
}

export type Entries = Map<string, Entry>;

export function toEntry(item: Item, sighting: Sighting, detailed: boolean): Entry {
  const { id } = item;
  const spec = specOf(id);
  const key = keyOf(id);
  const { traits, ...facts } = factsOf(item);
  const marks = marksOf(item, sighting.clusterId);
  const groupId = groupIdOf(id);
  const resource: Resource<Data> = {
    key,
    kind: spec.kind,
    id,
    idIgnoresCase: true,
    name: displayName(item, spec),
    createdAt: createdAtOf(item),
    status: textAt(item, 'properties.provisioningState') ?? (spec === otherResource ? typeOf(id) : undefined),
    claims: marks.claims,
    links: [],
    role: spec.role,
    labels: labelsOf(item.tags),
    keepMark: keepMarkOf(item),
    producer: producerOf(item),
    data: isDnsRecord(spec)
      ? { sighting, etag: textAt(item, 'etag'), pointsAt: facts.addresses?.join() }
      : { sighting },
  };
  for (const [name, value] of Object.entries(traits ?? {}))
    if (value !== undefined) Object.assign(resource, { [name]: value });
  const group = groupId && groupId !== id ? keyOf(groupId) : undefined;
  return { resource, spec, facts, group, owners: ownersOf(marks), shared: marks.shared, detailed };
}

export function isDnsRecord({ type }: Spec): boolean {
  return type.endsWith('/*');
}

/** A record goes by its full name. */
function displayName({ id, name }: Item, spec: Spec): string {
  if (!isDnsRecord(spec)) return name;
  const zone = id.split('/').at(-3) ?? '';
  return name === '@' ? zone : `${name}.${zone}`;
}

/** The entry that a reference in a body stands for. */
export function referenced(entries: Entries, reference: string | undefined): Entry | undefined {
  return reference === undefined
    ? undefined
    : (entries.get(keyOf(reference)) ?? entries.get(keyOf(resourceIdOf(reference))));
}

export function groupOf(entries: Entries, { group }: Entry): Entry | undefined {
  return group === undefined ? undefined : entries.get(group);
}

export function parentOf(entries: Entries, { resource }: Entry): Entry | undefined {
  const id = parentIdOf(resource.id);
  return id === undefined ? undefined : entries.get(keyOf(id));
}

/** The entries of these kinds, by the key of what they are nested in. */
export function childrenByParent(entries: Entries, ...specs: Spec[]): Map<string, Entry[]> {
  return groupBy(
    [...entries.values()].filter(({ spec }) => specs.includes(spec)),
    ({ resource }) => keyOf(parentIdOf(resource.id) ?? ''),
  );
}

export function inherit({ resource }: Entry, rule: Inheritance): void {
  resource.inherits = (resource.inherits ?? []).concat(rule);
}

/** Both ends often report one link, which is kept once. */
export function link(from: Resource, relation: Link['relation'], to: Resource, sameCluster?: boolean): void {
  if (from === to || from.links.some((other) => other.to === to.key && other.relation === relation)) return;
  from.links.push(sameCluster ? { relation, to: to.key, sameCluster } : { relation, to: to.key });
}
