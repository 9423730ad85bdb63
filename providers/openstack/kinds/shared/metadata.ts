import type { Marker } from 'cloudreap/plugin';
import { type Api, path } from '../../client/api.ts';

/** Nova and Cinder merge what is posted with the keys that are there. */
export function metadataMarker(api: Api, plural: string, key: string): Marker {
  return {
    label: (cluster) => `${key}=${cluster}`,
    async write({ id }, { cluster, signal }): Promise<void> {
      await api.call(
        { method: 'POST', path: path`/${plural}/${id}/metadata`, body: { metadata: { [key]: cluster } } },
        signal,
      );
    },
  };
}
