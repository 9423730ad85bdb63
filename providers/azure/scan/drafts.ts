import { groupBy, labelsOf, type Resource } from 'cloudreap/plugin';
import { parseGroupId, parseParentId, parseType } from '../client/ids.ts';
import { type ArmRecord, getChangedAt, getCreatedAt, getText } from '../client/records.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { type AzureKind, type Data, isDnsRecord } from '../kinds/shared/kind.ts';
import { findKind, readFacts, resolveReference, toKey } from '../kinds/shared/lookup.ts';
import { findKeepTag, listOwners, readOwnership } from '../marks/claims.ts';
import { addProducersFacts, findProducer, toSubject } from '../marks/made-by.ts';
import type { ScannedResource } from '../producers/producer.ts';
import type { ScanOptions } from '../settings.ts';

/** A resource of a scan in progress, together with the facts from which the scan builds its links. */
export interface Draft extends ScannedResource {
  resource: Resource<Data>;
  kind: AzureKind;
  /** True if the body came from the type's own resource provider. The generic listing gives no `properties`. */
  detailed: boolean;
}

export type Drafts = Map<string, Draft>;

export function toDraft(record: ArmRecord, { clusterId, userClaims }: ScanOptions, detailed: boolean): Draft {
  const { id } = record;
  const kind = findKind(id);
  const facts = readFacts(record, kind);
  const ownership = readOwnership(record, clusterId);
  const subject = toSubject(record, kind.name, listOwners(ownership));
  addProducersFacts(subject, facts);
  const { traits = {} } = facts;
  const tags = { labels: labelsOf(record.tags), userTags: 'caseless' } as const;
  ownership.claims.push(...(userClaims?.(tags) ?? []));
  const groupId = parseGroupId(id);
  const resource: Resource<Data> = {
    // The literal does not start with a spread, for the reason that `copyWith` gives.
    key: toKey(id),
    ...traits,
    ...tags,
    kind: kind.name,
    id,
    idIgnoresCase: true,
    name: getDisplayName(record, kind),
    createdAt: getCreatedAt(record),
    changedAt: getChangedAt(record),
    status: getText(record, 'properties.provisioningState') ?? (kind === otherResource ? parseType(id) : undefined),
    claims: ownership.claims,
    links: [],
    role: traits.role ?? kind.role,
    keepMark: findKeepTag(record),
    producer: findProducer(subject),
    // Whatever manages it decides when it is needed.
    idle: getText(record, 'managedBy') ? undefined : traits.idle,
    data: isDnsRecord(kind) ? { etag: getText(record, 'etag'), pointsAt: facts.addresses?.join() } : {},
  };
  const group = groupId && groupId !== id ? toKey(groupId) : undefined;
  return { resource, kind, facts, group, owners: listOwners(ownership), shared: ownership.shared, detailed };
}

/** A DNS record is shown under its fully qualified name. */
function getDisplayName({ id, name }: ArmRecord, kind: AzureKind): string {
  if (!isDnsRecord(kind)) return name;
  const zone = id.split('/').at(-3) ?? '';
  return name === '@' ? zone : `${name}.${zone}`;
}

/** Finds the resource that an id in a body refers to, or the resource that contains it. */
export function findReferenced(drafts: Drafts, reference: string | undefined): Draft | undefined {
  return reference === undefined
    ? undefined
    : (drafts.get(toKey(reference)) ?? drafts.get(toKey(resolveReference(reference))));
}

export function findGroup(drafts: Drafts, { group }: Draft): Draft | undefined {
  return group === undefined ? undefined : drafts.get(group);
}

export function isInManagedGroup(drafts: Drafts, draft: Draft): boolean {
  return findGroup(drafts, draft)?.facts.manager !== undefined;
}

export function findParent(drafts: Drafts, { resource }: Draft): Draft | undefined {
  const id = parseParentId(resource.id);
  return id === undefined ? undefined : drafts.get(toKey(id));
}

/** Groups the drafts of these kinds by the key of the resource that they are nested in. */
export function groupChildrenByParent(drafts: Drafts, ...wanted: AzureKind[]): Map<string, Draft[]> {
  return groupBy(
    [...drafts.values()].filter(({ kind }) => wanted.includes(kind)),
    ({ resource }) => toKey(parseParentId(resource.id) ?? ''),
  );
}
