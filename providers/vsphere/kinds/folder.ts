import { CloudError, type Resource } from '../../../src/plugin/index.ts';
import { changed } from '../client/faults.ts';
import { clusterOf, tagClaims } from '../marks.ts';
import { isUsersFolder } from '../named-marks.ts';
import { type Survey, tagsOf } from '../survey.ts';
import {
  confirm,
  destroy,
  entityFacts,
  keyOf,
  parentFolder,
  type Seen,
  TASK_SERVICE,
  type VsphereKind,
} from './entity.ts';

/** Datastores, pools, vApps and the like that bear a cluster's tag or sit in a folder. No mark makes them a cluster's. */
export function describeFixtures(survey: Survey): Resource[] {
  return [...survey.entities.values()]
    .filter((entity) => !entity.machine && !isUsersFolder(entity))
    .filter((entity) => parentFolder(survey, entity) ?? tagsOf(survey, entity).some(clusterOf))
    .map((entity) => ({
      ...entityFacts(survey, entity),
      claims: [],
      protection: {
        reason: 'is part of the vCenter itself, and is never deleted',
        remedy: 'move or remove it by hand',
      },
    }));
}

export const folder: VsphereKind<Seen> = {
  name: 'folder',
  service: TASK_SERVICE,
  describe: (survey) =>
    [...survey.entities.values()].filter(isUsersFolder).map((entity) => {
      const { vcenter } = survey;
      const parent = parentFolder(survey, entity);
      const awaitsVm = survey.unborn.some(({ folder }) => folder.id === entity.ref.id);
      return {
        ...entityFacts(survey, entity),
        claims: tagClaims(tagsOf(survey, entity)),
        inherits: parent && [{ from: [keyOf(vcenter, parent.ref)], evidence: 'subfolder of' }],
        needs: [vcenter.scope('inventory'), vcenter.scope('tags'), ...(awaitsVm ? [vcenter.scope('new VMs')] : [])],
        idle: entity.children?.length === 0 ? 'empty' : undefined,
      };
    }),
  async remove({ data }, context) {
    const fresh = await confirm(data, context);
    if (!fresh) return 'gone';
    // Destroying a folder destroys all below it.
    if (!fresh.children) throw new CloudError('transient', `the vCenter does not say what ${data.name} holds`);
    const [child] = fresh.children;
    if (child) throw changed(`${child.type} ${child.id} has appeared in ${data.name}`);
    return destroy(data, context.signal);
  },
};
