import { ignoreGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import type { Ref } from '../client/xml.ts';
import { claimByTags, readTagCluster } from '../marks/claims.ts';
import { isUsersFolder } from '../marks/vm-selection.ts';
import { listTags } from '../scan/listings.ts';
import { toKey } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { buildTagFacts } from './tag.ts';

/** The cluster's tag on an object that the cluster only uses, such as a datastore. */
export const tagAttachment: VsphereKind<{ vcenter: VCenter; tagId: string; object: Ref }> = {
  name: 'tag-attachment',
  service: 'tags',
  describe(listings) {
    const { vcenter } = listings;
    const borrowed = [...listings.entities.values()].filter((entity) => !entity.machine && !isUsersFolder(entity));
    return borrowed.flatMap((entity) =>
      listTags(listings, entity)
        .filter(readTagCluster)
        .map((one) => ({
          ...buildTagFacts(vcenter, 'tag-attachment', `${entity.ref.id}:${one.id}`, `${one.name} on ${entity.name}`),
          host: toKey(vcenter, entity.ref),
          claims: claimByTags([one]),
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
      return ignoreGone(
        vcenter.rest.call({ method: 'POST', collection: 'tag-association', id, action: 'detach', body, signal }),
      );
    },
  },
};
