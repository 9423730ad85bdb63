import { groupBy, resourceKey } from 'cloudreap/plugin';
import type { Catalog } from '../../client/arm.ts';
import { parseParentId, parseType } from '../../client/ids.ts';
import type { ArmRecord } from '../../client/records.ts';
import type { Facts } from '../../facts.ts';
import * as all from '../index.ts';
import { otherResource } from '../other-resource.ts';
import { readConsumers } from '../private-link-service.ts';
import type { AzureKind, ChildListing } from './kind.ts';

export const kinds: readonly AzureKind[] = Object.values(all);
const BY_TYPE = new Map(kinds.map((kind) => [kind.type?.toLowerCase(), kind]));

export function findKind(id: string): AzureKind {
  const type = parseType(id);
  return BY_TYPE.get(type) ?? BY_TYPE.get(type.replace(/\/[^/]+$/, '/*')) ?? otherResource;
}

export function readFacts(record: ArmRecord, kind = findKind(record.id)): Facts {
  const facts = kind.describe?.(record) ?? {};
  const consumers = readConsumers(record, kind);
  return consumers.length ? { ...facts, usedBy: [...(facts.usedBy ?? []), ...consumers] } : facts;
}

export function toKey(id: string): string {
  return resourceKey(findKind(id).name, id.toLowerCase());
}

/**
 * Returns the id of the resource that contains the referenced thing. For example, an IP configuration resolves to its
 * network interface, and a scale set's machine to the scale set.
 */
export function resolveReference(reference: string): string {
  let id = reference;
  for (let parent = parseParentId(id); parent && findKind(id) === otherResource; parent = parseParentId(id))
    id = parent;
  return id;
}

export const catalog: Catalog = { findKind, toKey, resolveReference };

const CHILD_KINDS = groupBy(
  kinds.flatMap((kind) => (typeof kind.listing === 'object' ? [{ kind, ...kind.listing }] : [])),
  ({ under }) => under,
);

export function listChildKinds(parent: AzureKind): readonly ({ kind: AzureKind } & ChildListing)[] {
  return CHILD_KINDS.get(parent.name) ?? [];
}

/** Names the listing of a kind, such as `galleries`. A failed listing is reported under that name. */
export function toListingScope(kind: string): string {
  return kind.endsWith('y') && !kind.endsWith('way') ? `${kind.slice(0, -1)}ies` : `${kind}s`;
}
