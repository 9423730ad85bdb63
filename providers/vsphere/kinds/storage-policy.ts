import { parseEmbeddedFault } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import { element, leaf } from '../client/xml.ts';
import { claimById, readTagCluster } from '../marks/claims.ts';
import { readPolicyName } from '../producers/registry.ts';
import { POLICIES } from '../scan/policies.ts';
import type { VsphereKind } from './shared/kind.ts';

export const storagePolicy: VsphereKind<VCenter> = {
  name: 'storage-policy',
  service: 'policies',
  lists: [POLICIES],
  describe({ vcenter, all, tagging }) {
    const tagIds = new Map(tagging?.tags.map((tag) => [readTagCluster(tag), tag.id]));
    return all(POLICIES).flatMap(({ id, name, createdAt }) => {
      const { cluster, producer } = readPolicyName(name) ?? {};
      if (cluster === undefined) return [];
      const tagId = tagIds.get(cluster);
      return {
        key: vcenter.key('storage-policy', id),
        kind: 'storage-policy',
        id,
        name,
        createdAt,
        dating: 'founding',
        claims: [claimById(cluster, 'name', `name ${name}`)],
        // The policy places volumes on the datastores that have the cluster's tag.
        links: tagId ? [{ relation: 'uses', to: vcenter.key('tag', tagId) }] : [],
        needs: [vcenter.scope('volumes')],
        producer,
        data: vcenter,
      };
    });
  },
  actions: {
    // A policy needs no re-read: it has no tags, and vCenter refuses to delete one that is in use.
    isConditional: () => true,
    async remove({ id, data: { policies } }, { signal }) {
      try {
        const outcomes = await policies.call('PbmDelete', [element('profileId', leaf('uniqueId', id))], signal);
        const [fault] = outcomes.flatMap((outcome) => outcome.all('fault'));
        if (fault) throw parseEmbeddedFault('PbmDelete', fault);
      } catch (error) {
        // The delete has no single fault that means "not found", so a listing shows whether the policy still exists.
        if ((await policies.readIds(signal)).includes(id)) throw error;
      }
      return 'gone';
    },
  },
};
