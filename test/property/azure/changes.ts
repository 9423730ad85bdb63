import type { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addLock, Group, owned } from '../../../simulators/azure/parts.ts';
import type { ResourceReport } from '../../../src/index.ts';
import { type Changer, NEWCOMER } from '../harness/changes.ts';

export function changerOf(cloud: AzureCloud): Changer {
  let serial = 0;
  const elsewhere = () => new Group(cloud, `Late-${serial++}`);
  /** Only groups and what lies directly in them take tags. */
  const taggable = ({ id }: ResourceReport) => {
    const stored = cloud.get(id);
    return stored && stored.key.split('/').length <= 9 && stored.noun !== 'roleassignments' ? stored : undefined;
  };
  const tag = (tags: object) => (resource: ResourceReport) => {
    const stored = taggable(resource);
    return stored && [cloud.add(stored.id, { ...stored.body, tags: { ...stored.body.tags, ...tags } }).toLowerCase()];
  };
  const isFree = (stored) => !cloud.store.listReferences(stored).length;

  function usersOf(stored): string[] {
    const [subnet] = cloud.store.listChildren(stored.key).filter(({ noun }) => noun === 'virtualnetworks/subnets');
    if (subnet) return [subnet.id, ...Object.values(elsewhere().machine('late', { subnet: subnet.id }))];
    if (stored.noun === 'resourcegroups') return [cloud.add(`${stored.id}/providers/Microsoft.Sql/servers/late`)];
    if (stored.noun === 'userassignedidentities') return [elsewhere().machine('late', { identity: stored.id }).id];
    if (stored.noun !== 'disks' || !isFree(stored)) return [];
    return [elsewhere().machine('late', { dataDisks: [{ id: stored.id }] }).id];
  }

  return {
    'keep mark': tag({ 'cloudreap-keep': 'true' }),
    "another cluster's mark": tag(owned(NEWCOMER)),
    lock(resource) {
      const stored = taggable(resource);
      return stored && [stored.key, addLock(cloud, stored.id).toLowerCase()];
    },
    'foreign user'(resource) {
      const stored = taggable(resource);
      const users = stored ? usersOf(stored) : [];
      return users.length ? [stored.id, ...users].map((id) => id.toLowerCase()) : undefined;
    },
    // An Azure id is made of names, so the next cluster's resource can have the very same one.
    'made again'(resource) {
      const stored = taggable(resource);
      if (!stored || !isFree(stored) || cloud.store.listChildren(stored.key).length) return undefined;
      const { id, body } = stored;
      cloud.store.delete(stored);
      return [cloud.add(id, { ...body, tags: owned(NEWCOMER) }).toLowerCase()];
    },
  };
}
