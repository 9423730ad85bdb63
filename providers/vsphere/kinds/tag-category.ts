import { DELETING_KEY, labelsUnder, looksGenerated } from 'cloudreap/plugin';
import { unlessGone } from '../client/faults.ts';
import type { VCenter } from '../client/vcenter.ts';
import { idClaim } from '../marks/claims.ts';
import { readCategoryName } from '../producers/registry.ts';
import type { VsphereKind } from './shared/kind.ts';
import { CATEGORY_DESCRIPTION } from './shared/labellers.ts';
import { tagFacts } from './tag.ts';

/** The rest of a description is prose, which no keep rule or `--tag` should match. */
const OUR_LABEL = /^cloudreap-[\w-]+=/i;

export const tagCategory: VsphereKind<VCenter> = {
  name: 'tag-category',
  service: 'tags',
  describe: ({ vcenter, tagging }) =>
    (tagging?.categories ?? []).flatMap(({ id, name, description }) => {
      const cluster = readCategoryName(name);
      if (cluster === undefined) return [];
      const labels = description.split(' ').filter((word) => OUR_LABEL.test(word));
      // The categories of regions and zones can fit the pattern too. A teardown tags only its own cluster's category.
      const onlyIfKnown = !looksGenerated(cluster) && !labelsUnder(labels, DELETING_KEY).length;
      return {
        ...tagFacts(vcenter, 'tag-category', id, name),
        labels,
        claims: [{ ...idClaim(cluster, 'name', `name ${name}`), onlyIfKnown }],
      };
    }),
  actions: {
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
    labeller: CATEGORY_DESCRIPTION,
    remove: ({ id, data: vcenter }, { signal }) =>
      unlessGone(vcenter.rest.call({ method: 'DELETE', collection: 'category', id, signal })),
  },
};
