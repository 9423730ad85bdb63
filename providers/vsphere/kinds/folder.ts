import { CloudError, copyWith, type Link, type Resource } from 'cloudreap/plugin';
import { TASK_SERVICE } from '../client/services.ts';
import { claimByTags, readTagCluster } from '../marks/claims.ts';
import { formatPath, isUsersFolder } from '../marks/vm-selection.ts';
import { type Listings, listTags } from '../scan/listings.ts';
import { destroy, type EntityData, findParentFolder, readEntityFacts, rereadEntity, toKey } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { ATTRIBUTES } from './shared/labellers.ts';

/**
 * Describes the datastores, pools, vApps and the like that have a cluster's tag or are in a user's folder. They never
 * belong to a cluster, whatever their tags.
 */
export function describeInfrastructure(listings: Listings): Resource[] {
  return [...listings.entities.values()]
    .filter((entity) => !entity.machine && !isUsersFolder(entity))
    .filter((entity) => findParentFolder(listings, entity) ?? listTags(listings, entity).some(readTagCluster))
    .map((entity) =>
      copyWith(readEntityFacts(listings, entity), {
        claims: [],
        userTags: 'ignored',
        protection: {
          reason: 'is part of the vCenter itself, so cloudreap never deletes it',
          remedy: 'move or remove it manually',
        },
      }),
    );
}

export const folder: VsphereKind<EntityData> = {
  name: 'folder',
  service: TASK_SERVICE,
  describe: (listings) =>
    [...listings.entities.values()].filter(isUsersFolder).map((entity) => {
      const { vcenter } = listings;
      const parent = findParentFolder(listings, entity);
      const awaitsVm = listings.pendingVms.some(({ folder }) => folder.id === entity.ref.id);
      return copyWith(readEntityFacts(listings, entity), {
        location: formatPath(entity, listings.entities),
        claims: claimByTags(listTags(listings, entity)),
        inherits: parent && [{ from: [toKey(vcenter, parent.ref)], evidence: 'subfolder of' }],
        needs: [vcenter.scope('inventory'), vcenter.scope('tags'), ...(awaitsVm ? [vcenter.scope('new VMs')] : [])],
        idle: entity.children?.length === 0 ? 'empty' : undefined,
        idleUnlessUsed:
          !awaitsVm && entity.children?.every(({ id }) => listings.entities.has(id))
            ? { evidence: 'it contains only idle resources' }
            : undefined,
      });
    }),
  actions: {
    reportsIdle: true,
    async reread({ data }, { cascade }) {
      const { entity, facts } = (await rereadEntity(data)) ?? {};
      if (!entity || !facts) return [];
      if (!cascade) return [facts];
      // Destroying a folder destroys everything in it, so the folder has to be empty by now.
      if (!entity.children)
        throw new CloudError('transient', `the vCenter did not report the contents of the folder ${data.name}`);
      const children = entity.children.map(
        ({ type, id }): Link => ({ relation: 'dies-with', from: `${type} ${id}`, to: facts.key }),
      );
      return [{ ...facts, links: [...facts.links, ...children] }];
    },
    remove: ({ data }, { signal }) => destroy(data, signal),
    labeller: ATTRIBUTES,
  },
};
