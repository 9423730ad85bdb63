import { groupBy, type Resource } from 'cloudreap/plugin';
import { unlessGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import { tagClaims } from '../marks/claims.ts';
import { readCategoryName } from '../producers/registry.ts';
import { existing, keyOf } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';

const MIRRORED = 'only its tag is here, and linked vCenters share their tags, so it may be running in another vCenter';

export function tagFacts(vcenter: VCenter, kind: string, id: string, name: string): Omit<Resource<VCenter>, 'claims'> {
  return { key: vcenter.key(kind, id), kind, id, name, links: [], last: true, mirrored: MIRRORED, data: vcenter };
}

export const tag: VsphereKind<VCenter> = {
  name: 'tag',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.tags ?? [])
      .filter(({ category }) => readCategoryName(category.name) !== undefined)
      .map((one) => ({
        ...tagFacts(vcenter, 'tag', one.id, one.name),
        claims: tagClaims([one]),
        links: [{ relation: 'uses', to: vcenter.key('tag-category', one.category.id) }],
      })),
  actions: {
    async reread({ key, id, claims, data: vcenter }, { signal }) {
      const [fresh, attached] = await Promise.all([
        vcenter.tags.reread('tag', id, signal),
        vcenter.tags.objectsWith([id], signal),
      ]);
      if (!fresh) return [];
      const objects = attached.get(id) ?? [];
      const provable = objects.filter(({ type }) => type === 'VirtualMachine' || type === 'Folder');
      const bearers = await existing(vcenter, provable);
      return [
        {
          key,
          name: fresh.name,
          claims,
          links: bearers.map(({ ref }) => ({ relation: 'keeps', from: keyOf(vcenter, ref), to: key })),
        },
      ];
    },
    remove: ({ id, data: vcenter }, { signal }) =>
      unlessGone(vcenter.rest.call({ method: 'DELETE', collection: 'tag', id, signal })),
  },
};

/** Linked vCenters share their tags, so a cluster's tag that has to stay in one vCenter stays in all. */
export function tieTagsTogether(resources: readonly Resource[]): void {
  const tags = resources.filter(({ kind, claims }) => kind === 'tag' && claims.length);
  for (const copies of groupBy(tags, ({ name }) => name).values()) {
    for (const { links } of copies) links.push(...copies.map(({ key }) => ({ relation: 'keeps', to: key }) as const));
  }
}
