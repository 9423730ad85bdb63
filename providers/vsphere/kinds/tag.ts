import { groupBy, looksGenerated, type Resource } from '../../../src/plugin/index.ts';
import { unlessGone } from '../client/faults.ts';
import { CATEGORY_PREFIX } from '../client/tags.ts';
import type { VCenter } from '../client/vcenter.ts';
import type { Ref } from '../client/xml.ts';
import { clusterOf, idClaim, tagClaims } from '../marks/claims.ts';
import { isUsersFolder } from '../marks/named.ts';
import { tagsOf } from '../scan/listings.ts';
import { existing, keyOf, type VsphereKind } from './shared/entity.ts';

const MIRRORED = 'only its tag is here, and linked vCenters share their tags, so it may be running in another vCenter';

function facts(vcenter: VCenter, kind: string, id: string, name: string): Omit<Resource<VCenter>, 'claims'> {
  return { key: vcenter.key(kind, id), kind, id, name, links: [], last: true, mirrored: MIRRORED, data: vcenter };
}

export const tag: VsphereKind<VCenter> = {
  name: 'tag',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.tags ?? [])
      .filter(({ category }) => category.name.startsWith(CATEGORY_PREFIX))
      .map((one) => ({
        ...facts(vcenter, 'tag', one.id, one.name),
        claims: tagClaims([one]),
        links: [{ relation: 'uses', to: vcenter.key('tag-category', one.category.id) }],
      })),
  async reread({ key, id, claims, data: vcenter }, { signal }) {
    const [name, attached] = await Promise.all([
      vcenter.tags.rereadName('tag', id, signal),
      vcenter.tags.objectsWith([id], signal),
    ]);
    if (name === undefined) return [];
    const objects = attached.get(id) ?? [];
    const provable = objects.filter(({ type }) => type === 'VirtualMachine' || type === 'Folder');
    const bearers = await existing(vcenter, provable);
    return [
      {
        key,
        name,
        claims,
        links: bearers.map(({ ref }) => ({ relation: 'keeps', from: keyOf(vcenter, ref), to: key })),
      },
    ];
  },
  remove: ({ id, data: vcenter }, { signal }) =>
    unlessGone(vcenter.rest.call({ method: 'DELETE', collection: 'tag', id, signal })),
};

/** Linked vCenters share their tags, so a cluster's tag that has to stay in one vCenter stays in all. */
export function tieTagsTogether(resources: readonly Resource[]): void {
  const tags = resources.filter(({ kind, claims }) => kind === 'tag' && claims.length);
  for (const twins of groupBy(tags, ({ name }) => name).values()) {
    for (const { links } of twins) links.push(...twins.map(({ key }) => ({ relation: 'keeps', to: key }) as const));
  }
}

export const tagCategory: VsphereKind<VCenter> = {
  name: 'tag-category',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.categories ?? [])
      .filter(({ name }) => name.startsWith(CATEGORY_PREFIX))
      .map(({ id, name }) => {
        const cluster = name.slice(CATEGORY_PREFIX.length);
        // `openshift-region` and `openshift-zone` fit the pattern too.
        const onlyIfKnown = !looksGenerated(cluster);
        return {
          ...facts(vcenter, 'tag-category', id, name),
          claims: [{ ...idClaim(cluster, 'name', `name ${name}`), onlyIfKnown }],
        };
      }),
  // Deleting a category deletes its tags.
  async reread({ key, id, claims, data: vcenter }, { signal }) {
    const [name, tags] = await Promise.all([
      vcenter.tags.rereadName('category', id, signal),
      vcenter.tags.tagsIn(id, signal),
    ]);
    if (name === undefined) return [];
    return [
      { key, name, claims, links: tags.map((one) => ({ relation: 'uses', from: vcenter.key('tag', one), to: key })) },
    ];
  },
  remove: ({ id, data: vcenter }, { signal }) =>
    unlessGone(vcenter.rest.call({ method: 'DELETE', collection: 'category', id, signal })),
};

/** The cluster's tag on something that it only borrows, such as a datastore. */
export const tagAttachment: VsphereKind<{ vcenter: VCenter; tagId: string; object: Ref }> = {
  name: 'tag-attachment',
  service: 'tags',
  describe(survey) {
    const { vcenter } = survey;
    const borrowed = [...survey.entities.values()].filter((entity) => !entity.machine && !isUsersFolder(entity));
    return borrowed.flatMap((entity) =>
      tagsOf(survey, entity)
        .filter(clusterOf)
        .map((one) => ({
          ...facts(vcenter, 'tag-attachment', `${entity.ref.id}:${one.id}`, `${one.name} on ${entity.name}`),
          host: keyOf(vcenter, entity.ref),
          claims: tagClaims([one]),
          links: [
            { relation: 'uses', to: vcenter.key('tag', one.id) },
            {
              relation: 'keeps',
              from: vcenter.key('tag', one.id),
              to: vcenter.key('tag-attachment', `${entity.ref.id}:${one.id}`),
            },
          ],
          data: { vcenter, tagId: one.id, object: entity.ref },
        })),
    );
  },
  isConditional: () => true,
  remove({ data: { vcenter, tagId: id, object } }, { signal }) {
    const body = { object_id: object };
    return unlessGone(
      vcenter.rest.call({ method: 'POST', collection: 'tag-association', id, action: 'detach', body, signal }),
    );
  },
};
