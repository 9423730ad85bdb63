import { readTagCluster } from '../marks/claims.ts';
import type { ScanView } from '../producers/producer.ts';
import { readPolicyName } from '../producers/registry.ts';
import { type Listings, listTags } from './listings.ts';
import { POLICIES } from './policies.ts';

/** The listings as producers see them. */
export function buildView(listings: Listings): ScanView {
  const { entities, volumes, taggedIds, all } = listings;
  return {
    entities,
    volumes,
    taggedIds,
    policyIds: new Set(all(POLICIES).flatMap(({ name }) => readPolicyName(name)?.cluster ?? [])),
    listTaggedIds: (entity) => listTags(listings, entity).flatMap((tag) => readTagCluster(tag) ?? []),
  };
}
