import type { Marker } from 'cloudreap/plugin';
import type { Api } from '../../client/api.ts';
import type { Scope } from '../../client/records.ts';
import { findRepairKey } from '../../marks/producers.ts';
import { createMetadataLabeller } from './labellers.ts';

/** Returns undefined for a kind on which no producer requires an ownership tag. */
export function createMetadataMarker(api: Api, plural: string, kind: Scope): Marker | undefined {
  const key = findRepairKey(kind);
  if (key === undefined) return undefined;
  const labeller = createMetadataLabeller(api, plural);
  return {
    label: (cluster) => `${key}=${cluster}`,
    write: (resource, context) => labeller.write(resource, key, context.cluster, context),
  };
}
