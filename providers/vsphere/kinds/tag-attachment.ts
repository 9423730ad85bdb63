import { unlessGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import type { Ref } from '../client/xml.ts';
import { clusterOf, tagClaims } from '../marks/claims.ts';
import { isUsersFolder } from '../marks/named.ts';
import { tagsOf } from '../scan/listings.ts';
import { keyOf } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { tagFacts } from './tag.ts';

/** The cluster's tag on something that it only borrows, such as a datastore. */
export const tagAttachment: VsphereKind<{ vcenter: VCenter; tagId: string; object: Ref }> = {
  name: 'tag-attachment',
  service: 'tags',
  describe(listings) {
    const { vcenter } = listings;
    const borrowed = [...listings.entities.values()].filter((entity) => !entity.machine && !isUsersFolder(entity));
    return borrowed.flatMap((entity) =>
      tagsOf(listings, entity)
        .filter(clusterOf)
        .map((one) => ({
          ...tagFacts(vcenter, 'tag-attachment', `${entity.ref.id}:${one.id}`, `${one.name} on ${entity.name}`),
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
  actions: {
    isConditional: () => true,
    remove({ data: { vcenter, tagId: id, object } }, { signal }) {
      const body = { object_id: object };
      return unlessGone(
        vcenter.rest.call({ method: 'POST', collection: 'tag-association', id, action: 'detach', body, signal }),
      );
    },
  },
};
