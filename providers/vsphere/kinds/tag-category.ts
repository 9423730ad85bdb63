import { type Claim, DELETING_KEY, labelsUnder, type Link, looksGenerated } from 'cloudreap/plugin';
import { ignoreGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import { claimById } from '../marks/claims.ts';
import { readHolderName } from '../marks/tag-holder.ts';
import { readCategoryName } from '../producers/registry.ts';
import type { VsphereKind } from './shared/kind.ts';
import { CATEGORY_DESCRIPTION } from './shared/labellers.ts';
import { buildTagFacts } from './tag.ts';

/**
 * Reads only cloudreap's own labels. The rest of a description is prose, which no keep rule or `--tag` should match.
 */
function readLabels(description: string): string[] {
  return description.split(' ').filter((word) => /^cloudreap-[\w-]+=/i.test(word));
}

function readClaim(name: string, labels: readonly string[]): Claim | undefined {
  const evidence = `name ${name}`;
  const protectedCluster = readHolderName(name);
  // This name was copied from the cluster's volumes, so it is a controller's cluster name, and not an id.
  if (protectedCluster !== undefined)
    return { cluster: protectedCluster, strength: 'mark', evidence, nameKind: 'controller' };
  const cluster = readCategoryName(name);
  if (cluster === undefined) return undefined;
  // The categories of regions and zones can match the pattern too. So the name proves a cluster only if the id looks
  // generated, or if a teardown has labelled the category, which it does only for its own cluster.
  const onlyIfKnown = !looksGenerated(cluster) && !labelsUnder(labels, DELETING_KEY).length;
  return { ...claimById(cluster, 'name', evidence), onlyIfKnown };
}

export const tagCategory: VsphereKind<VCenter> = {
  name: 'tag-category',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.categories ?? []).flatMap(({ id, name, description }) => {
      const labels = readLabels(description);
      const claim = readClaim(name, labels);
      return claim ? { ...buildTagFacts(vcenter, 'tag-category', id, name), labels, claims: [claim] } : [];
    }),
  actions: {
    // Deleting a category deletes its tags.
    async reread({ key, id, claims, data: vcenter }, { signal }) {
      const [fresh, tags] = await Promise.all([
        vcenter.tags.reread('category', id, signal),
        vcenter.tags.listTagsInCategory(id, signal),
      ]);
      if (!fresh) return [];
      const links = tags.map((one): Link => ({ relation: 'uses', from: vcenter.key('tag', one), to: key }));
      return [{ key, name: fresh.name, claims, labels: readLabels(fresh.description), links }];
    },
    labeller: CATEGORY_DESCRIPTION,
    remove: ({ id, data: vcenter }, { signal }) =>
      ignoreGone(vcenter.rest.call({ method: 'DELETE', collection: 'category', id, signal })),
  },
};
