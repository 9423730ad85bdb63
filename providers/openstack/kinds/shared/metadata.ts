import type { Marker } from 'cloudreap/plugin';
import type { Api } from '../../client/api.ts';
import { metadataLabeller } from './labellers.ts';

export function metadataMarker(api: Api, plural: string, key: string): Marker {
  const labeller = metadataLabeller(api, plural);
  return {
    label: (cluster) => `${key}=${cluster}`,
    write: (resource, context) => labeller.write(resource, key, context.cluster, context),
  };
}
