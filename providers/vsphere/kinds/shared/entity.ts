import { type Claim, CloudError, type FreshFacts, type Link, type Marker, type Resource } from 'cloudreap/plugin';
import { ignoreGone } from '../../client/faults.ts';
import type { Entity, Machine } from '../../client/inventory.ts';
import type { VCenter } from '../../client/vcenter.ts';
import type { Ref } from '../../client/xml.ts';
import { claimByTags, listLabels, readTagCluster } from '../../marks/claims.ts';
import { isUsersFolder } from '../../marks/vm-selection.ts';
import { claimVmByName, nameCategory } from '../../producers/registry.ts';
import { type Listings, listTags, readVmClaims } from '../../scan/listings.ts';

/** What the scan saw of a VM or folder. */
export interface EntityData {
  vcenter: VCenter;
  ref: Ref;
  name: string;
  parent?: string;
  /** This is undefined if the tags were skipped. */
  tagIds?: string[];
  /**
   * The VM's claims, if `--vm-tag` or `--vm-folder` is in use. They remain valid while it keeps its tags and folder.
   */
  namedClaims?: Claim[];
  /** The VM from the latest re-read. */
  machine?: Machine;
}

const KINDS: Readonly<Record<string, string>> = { VirtualMachine: 'vm', ClusterComputeResource: 'host-cluster' };

export function toKind({ type }: Ref): string {
  return KINDS[type] ?? type.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
}

export function toKey(vcenter: VCenter, ref: Ref): string {
  return vcenter.key(toKind(ref), ref.id);
}

export function buildEntityData(listings: Listings, entity: Entity): EntityData {
  const { ref, name, parent } = entity;
  const tagIds = listings.tagging && listTags(listings, entity).map(({ id }) => id);
  const namedClaims = listings.selection && entity.machine && readVmClaims(listings, entity);
  return { vcenter: listings.vcenter, ref, name, parent: parent?.id, tagIds, namedClaims };
}

export function findParentFolder({ entities }: Listings, { parent }: Entity): Entity | undefined {
  const folder = parent && entities.get(parent.id);
  return folder && isUsersFolder(folder) ? folder : undefined;
}

/**
 * Reads the facts that every inventory object has. While an object is kept, so are its folder and the ownership tags
 * that prove its cluster.
 */
export function readEntityFacts(listings: Listings, entity: Entity): Omit<Resource<EntityData>, 'claims'> {
  const { vcenter } = listings;
  const { ref, name } = entity;
  const tags = listTags(listings, entity);
  const folder = findParentFolder(listings, entity);
  const links: Link[] = folder ? [{ relation: 'uses', to: toKey(vcenter, folder.ref) }] : [];
  if (entity.machine || isUsersFolder(entity)) {
    for (const { id } of tags.filter(readTagCluster)) links.push({ relation: 'keeps', to: vcenter.key('tag', id) });
  }
  const labels = listLabels(entity, tags);
  return {
    key: toKey(vcenter, ref),
    kind: toKind(ref),
    id: ref.id,
    name,
    links,
    labels,
    // A VM in a vApp has no parent folder, and is in none that a purge can name.
    locatedIn: entity.parent ? toKey(vcenter, entity.parent) : '',
    data: buildEntityData(listings, entity),
  };
}

/** Re-reads an object with its tags, and returns undefined if it has been deleted. */
export async function rereadEntity(
  seen: EntityData,
): Promise<{ entity: Entity; facts: FreshFacts<EntityData> } | undefined> {
  const { vcenter, ref, tagIds, namedClaims } = seen;
  for (const id of [ref.id, seen.parent]) if (id) vcenter.workedIn.add(id);
  const [entity, tags = []] = await Promise.all([vcenter.reread(ref), tagIds && vcenter.rereadTags(ref)]);
  if (!entity) return undefined;
  const { name, parent, machine } = entity;
  const hasMoved = parent?.id !== seen.parent;
  const hasLostTag = tagIds?.some((id) => !tags.some((tag) => tag.id === id));
  const facts: FreshFacts<EntityData> = {
    key: toKey(vcenter, ref),
    name,
    labels: listLabels(entity, tags),
    claims: [
      ...claimByTags(tags),
      ...(machine ? claimVmByName(name, machine) : []),
      ...(hasMoved || hasLostTag ? [] : (namedClaims ?? [])),
    ],
    locatedIn: parent ? toKey(vcenter, parent) : '',
    inherits: hasMoved ? [] : undefined,
    links: hasMoved && parent ? [{ relation: 'uses', to: toKey(vcenter, parent) }] : [],
  };
  return { entity, facts };
}

/** Attaches the cluster's ownership tag. It never creates the tag. */
export const CLUSTER_TAG: Marker<EntityData> = {
  label: (cluster) => `${nameCategory(cluster)}=${cluster}`,
  async write({ data: { vcenter, ref } }, { cluster, signal }): Promise<void> {
    const id = vcenter.tags.findTagId(nameCategory(cluster), cluster);
    if (id === undefined) throw new CloudError('fatal', `the vCenter ${vcenter.name} has no tag named ${cluster}`);
    const body = { object_id: ref };
    await vcenter.rest.call({ method: 'POST', collection: 'tag-association', id, action: 'attach', body, signal });
  },
};

export function destroy({ vcenter, ref }: EntityData, signal: AbortSignal): Promise<'gone'> {
  return ignoreGone(vcenter.tasks.run({ method: 'Destroy_Task', on: ref, signal }));
}

/** Returns the objects in `refs` that still exist. Tags and groups may still name a VM that has been destroyed. */
export async function filterExisting(vcenter: VCenter, refs: readonly Ref[]): Promise<Entity[]> {
  return (await Promise.all(refs.map((ref) => vcenter.reread(ref)))).flatMap((entity) => entity ?? []);
}
