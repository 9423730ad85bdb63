import { groupBy, labelsOf, type Resource } from 'cloudreap/plugin';
import { groupIdOf, parentIdOf, typeOf } from '../client/ids.ts';
import { type ArmRecord, changedAtOf, createdAtOf, textAt } from '../client/records.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { type AzureKind, type Data, isDnsRecord } from '../kinds/shared/kind.ts';
import { factsOf, keyOf, kindOf, resourceIdOf } from '../kinds/shared/lookup.ts';
import { keepMarkOf, marksOf, ownersOf } from '../marks/claims.ts';
import { addProducersFacts, findProducer, toSubject } from '../marks/made-by.ts';
import type { ScannedResource } from '../producers/producer.ts';
import type { ScanOptions } from '../settings.ts';

/** A resource while its scan is being put together. */
export interface Draft extends ScannedResource {
  resource: Resource<Data>;
  kind: AzureKind;
  /** Read from its own provider, not from the generic listing. */
  detailed: boolean;
}

export type Drafts = Map<string, Draft>;

export function toDraft(record: ArmRecord, { clusterId, userClaims }: ScanOptions, detailed: boolean): Draft {
  const { id } = record;
  const kind = kindOf(id);
  const facts = factsOf(record);
  const marks = marksOf(record, clusterId);
  const subject = toSubject(record, kind.name, ownersOf(marks));
  addProducersFacts(subject, facts);
  const { traits = {} } = facts;
  const tags = { labels: labelsOf(record.tags), userTags: 'caseless' } as const;
  marks.claims.push(...(userClaims?.(tags) ?? []));
  const groupId = groupIdOf(id);
  const resource: Resource<Data> = {
    ...traits,
    ...tags,
    key: keyOf(id),
    kind: kind.name,
    id,
    idIgnoresCase: true,
    name: displayName(record, kind),
    createdAt: createdAtOf(record),
    changedAt: changedAtOf(record),
    status: textAt(record, 'properties.provisioningState') ?? (kind === otherResource ? typeOf(id) : undefined),
    claims: marks.claims,
    links: [],
    role: traits.role ?? kind.role,
    keepMark: keepMarkOf(record),
    producer: findProducer(subject),
    // Whatever manages it decides when it is needed.
    idle: textAt(record, 'managedBy') ? undefined : traits.idle,
    data: isDnsRecord(kind) ? { etag: textAt(record, 'etag'), pointsAt: facts.addresses?.join() } : {},
  };
  const group = groupId && groupId !== id ? keyOf(groupId) : undefined;
  return { resource, kind, facts, group, owners: ownersOf(marks), shared: marks.shared, detailed };
}

/** A record goes by its full name. */
function displayName({ id, name }: ArmRecord, kind: AzureKind): string {
  if (!isDnsRecord(kind)) return name;
  const zone = id.split('/').at(-3) ?? '';
  return name === '@' ? zone : `${name}.${zone}`;
}

/** The draft that a reference in a body stands for. */
export function referenced(drafts: Drafts, reference: string | undefined): Draft | undefined {
  return reference === undefined
    ? undefined
    : (drafts.get(keyOf(reference)) ?? drafts.get(keyOf(resourceIdOf(reference))));
}

export function groupOf(drafts: Drafts, { group }: Draft): Draft | undefined {
  return group === undefined ? undefined : drafts.get(group);
}

export function isInManagedGroup(drafts: Drafts, draft: Draft): boolean {
  return groupOf(drafts, draft)?.facts.manager !== undefined;
}

export function parentOf(drafts: Drafts, { resource }: Draft): Draft | undefined {
  const id = parentIdOf(resource.id);
  return id === undefined ? undefined : drafts.get(keyOf(id));
}

/** The drafts of these kinds, by the key of what they are nested in. */
export function childrenByParent(drafts: Drafts, ...wanted: AzureKind[]): Map<string, Draft[]> {
  return groupBy(
    [...drafts.values()].filter(({ kind }) => wanted.includes(kind)),
    ({ resource }) => keyOf(parentIdOf(resource.id) ?? ''),
  );
}
