import { type Labeller, labelsUnder } from 'cloudreap/plugin';
import { type Api, path } from '../../client/api.ts';

/** Writes tags in Neutron and Glance, which add and remove one tag at a time. */
export function createTagLabeller(api: Api, plural: string): Labeller {
  const buildPath = (id: string, tag: string): string => path`/${plural}/${id}/tags/${tag}`;
  const erase: Labeller['erase'] = async ({ id, labels }, key, { signal }) => {
    for (const { label } of labelsUnder(labels, key)) await api.delete({ path: buildPath(id, label) }, signal);
  };
  return {
    erase,
    // The new tag is added before the old one is removed, so the resource always has one of them.
    async write(resource, key, value, context): Promise<void> {
      await api.call({ method: 'PUT', path: buildPath(resource.id, `${key}=${value}`) }, context.signal);
      await erase(
        { ...resource, labels: resource.labels?.filter((label) => label !== `${key}=${value}`) },
        key,
        context,
      );
    },
  };
}

/** Nova, Cinder and Manila merge what is posted with the keys that are there. */
export function createMetadataLabeller(api: Api, plural: string): Labeller {
  return {
    async write({ id }, key, value, { signal }): Promise<void> {
      const body = { metadata: { [key]: value } };
      await api.call({ method: 'POST', path: path`/${plural}/${id}/metadata`, body }, signal);
    },
    async erase({ id, labels }, key, { signal }): Promise<void> {
      for (const { name } of labelsUnder(labels, key))
        await api.delete({ path: path`/${plural}/${id}/metadata/${name}` }, signal);
    },
  };
}

/** A user may have set the key as a tag or as metadata, so both are erased. */
export function createServerLabeller(api: Api): Labeller {
  const tags = createTagLabeller(api, 'servers');
  const metadata = createMetadataLabeller(api, 'servers');
  return {
    ...metadata,
    async erase(resource, key, context): Promise<void> {
      await tags.erase(resource, key, context);
      await metadata.erase(resource, key, context);
    },
  };
}
