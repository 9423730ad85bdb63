import { copyWith, groupBy, type Resource } from 'cloudreap/plugin';
import { ignoreGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import { claimByTags } from '../marks/claims.ts';
import { readCategoryName } from '../producers/registry.ts';
import { filterExisting, toKey } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';

const MIRRORED =
  'only its tag was found in this vCenter. Linked vCenters share tags, so the cluster may be running in another one';

export function buildTagFacts(
  vcenter: VCenter,
  kind: string,
  id: string,
  name: string,
): Omit<Resource<VCenter>, 'claims'> {
  return { key: vcenter.key(kind, id), kind, id, name, links: [], last: true, mirrored: MIRRORED, data: vcenter };
}

export const tag: VsphereKind<VCenter> = {
  name: 'tag',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.tags ?? [])
      .filter(({ category }) => readCategoryName(category.name) !== undefined)
      .map((one) =>
        copyWith(buildTagFacts(vcenter, 'tag', one.id, one.name), {
          claims: claimByTags([one]),
          links: [{ relation: 'uses', to: vcenter.key('tag-category', one.category.id) }],
        }),
      ),
  actions: {
    async reread({ key, id, claims, data: vcenter }, { signal }) {
      const [fresh, attached] = await Promise.all([
        vcenter.tags.reread('tag', id, signal),
        vcenter.tags.listTaggedObjects([id], signal),
      ]);
      if (!fresh) return [];
      const objects = attached.get(id) ?? [];
      const provable = objects.filter(({ type }) => type === 'VirtualMachine' || type === 'Folder');
      const tagged = await filterExisting(vcenter, provable);
      return [
        {
          key,
          name: fresh.name,
          claims,
          links: tagged.map(({ ref }) => ({ relation: 'keeps', from: toKey(vcenter, ref), to: key })),
        },
      ];
    },
    remove: ({ id, data: vcenter }, { signal }) =>
      ignoreGone(vcenter.rest.call({ method: 'DELETE', collection: 'tag', id, signal })),
  },
};

/** Linked vCenters share their tags, so a cluster's tag that has to be kept in one vCenter is kept in all of them. */
export function linkTagCopies(resources: readonly Resource[]): void {
  const tags = resources.filter(({ kind, claims }) => kind === 'tag' && claims.length);
  for (const copies of groupBy(tags, ({ name }) => name).values()) {
    for (const { links } of copies) links.push(...copies.map(({ key }) => ({ relation: 'keeps', to: key }) as const));
  }
}
