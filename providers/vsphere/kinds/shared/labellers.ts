import { CloudError, hasCode, type Labeller, labelsUnder, orNothing } from 'cloudreap/plugin';
import { readFieldKey } from '../../client/inventory.ts';
import type { VCenter } from '../../client/vcenter.ts';
import { labelVolume } from '../../client/volumes.ts';
import { leaf, reference } from '../../client/xml.ts';
import type { EntityData } from './entity.ts';

async function setAttribute(
  { vcenter: { soap }, ref }: EntityData,
  name: string,
  value: string,
  signal: AbortSignal,
): Promise<void> {
  const on = await soap.session.use(signal, async ({ content }) => content.need('customFieldsManager').ref);
  const findKey = (): Promise<string | undefined> => readFieldKey(soap, name, ref.type, signal);
  // A definition without a type serves both VMs and folders, but vCenter refuses it if any type already has the name.
  const define = (type?: string): Promise<string | undefined> =>
    soap
      .call({ method: 'AddCustomFieldDef', on, args: [leaf('name', name), leaf('moType', type)], signal })
      .then((reply) => reply.need('returnval.key').text)
      .catch(orNothing((error) => hasCode(error, 'DuplicateName')));
  const key = (await findKey()) ?? (await define()) ?? (await define(ref.type)) ?? (await findKey());
  if (key === undefined) throw new CloudError('fatal', `cannot create the custom attribute ${name}`);
  await soap.call({
    method: 'SetField',
    on,
    args: [reference('entity', ref), leaf('key', key), leaf('value', value)],
    signal,
  });
}

/** Labels are stored as custom attributes. A vSphere tag has no value, so each timestamp would need a new tag. */
export const ATTRIBUTES: Labeller<EntityData> = {
  write: ({ data }, key, value, { signal }) => setAttribute(data, key, value, signal),
  async erase({ data }, key, { signal }): Promise<void> {
    const { vcenter, ref, tagIds } = data;
    const [entity, tags = []] = await Promise.all([vcenter.reread(ref), tagIds && vcenter.rereadTags(ref)]);
    for (const { name } of labelsUnder(entity?.attributes, key)) await setAttribute(data, name, 'false', signal);
    for (const { id } of tags.filter(({ name, category }) => labelsUnder([name, category.name], key).length)) {
      const body = { object_id: ref };
      await vcenter.rest.call({ method: 'POST', collection: 'tag-association', id, action: 'detach', body, signal });
    }
  },
};

export const VOLUME_LABELS: Labeller<{ vcenter: VCenter }> = {
  write: ({ id, data: { vcenter } }, key, value, { signal }) => labelVolume(vcenter, id, key, value, signal),
  erase: ({ id, data: { vcenter } }, key, { signal }) => labelVolume(vcenter, id, key, undefined, signal),
};

function removeKey(description: string, key: string): string {
  return description
    .split(' ')
    .filter((word) => !labelsUnder([word], key).length)
    .join(' ');
}

/** A category cannot be tagged, so its labels are stored as `key=value` words at the end of its description. */
export const CATEGORY_DESCRIPTION: Labeller<VCenter> = {
  write: ({ id, data: { tags } }, key, value, { signal }) =>
    tags.editDescription(id, (old) => `${removeKey(old, key)} ${key}=${value}`.trimStart(), signal),
  erase: ({ id, data: { tags } }, key, { signal }) => tags.editDescription(id, (old) => removeKey(old, key), signal),
};
