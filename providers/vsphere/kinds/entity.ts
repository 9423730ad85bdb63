import type { Kind, Link, Resource, StepContext } from '../../../src/plugin/index.ts';
import { changed, unlessGone } from '../client/faults.ts';
import type { Ref } from '../client/xml.ts';
import { clusterOf, labelsFor } from '../marks.ts';
import { isUsersFolder } from '../named-marks.ts';
import type { Entity } from '../read/inventory.ts';
import { type Survey, tagsOf } from '../survey.ts';
import type { VCenter } from '../vcenter.ts';

/** The steps that wait for a task queue here, so that they hold no place among the requests in flight. */
export const TASK_SERVICE = 'tasks';

/** How long a clone that is under way is waited for. */
export const CLONE_PATIENCE_MS = 300_000;

export interface VsphereKind<Data> extends Kind<Data> {
  describe(survey: Survey): Iterable<Resource<Data>>;
}

/** What the scan saw of a VM or folder, to compare with a fresh read. */
export interface Seen {
  vcenter: VCenter;
  ref: Ref;
  name: string;
  parent?: string;
  /** Undefined if the tags were skipped. */
  tagIds?: string[];
}

const KINDS: Readonly<Record<string, string>> = { VirtualMachine: 'vm', ClusterComputeResource: 'host-cluster' };

export function kindOf({ type }: Ref): string {
  return KINDS[type] ?? type.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
}

export function keyOf(vcenter: VCenter, ref: Ref): string {
  return vcenter.key(kindOf(ref), ref.id);
}

export function seenIn(survey: Survey, entity: Entity): Seen {
  const { ref, name, parent } = entity;
  const tagIds = survey.tagging && tagsOf(survey, entity).map(({ id }) => id);
  return { vcenter: survey.vcenter, ref, name, parent: parent?.id, tagIds };
}

export function parentFolder({ entities }: Survey, { parent }: Entity): Entity | undefined {
  const folder = parent && entities.get(parent.id);
  return folder && isUsersFolder(folder) ? folder : undefined;
}

/** The facts that everything in the tree has. It holds its folder, and the cluster tags that prove whose it is. */
export function entityFacts(survey: Survey, entity: Entity): Omit<Resource<Seen>, 'claims'> {
  const { vcenter } = survey;
  const { ref, name } = entity;
  const tags = tagsOf(survey, entity);
  const folder = parentFolder(survey, entity);
  const links: Link[] = folder ? [{ relation: 'uses', to: keyOf(vcenter, folder.ref) }] : [];
  if (entity.machine || isUsersFolder(entity)) {
    for (const { id } of tags.filter(clusterOf)) links.push({ relation: 'keeps', to: vcenter.key('tag', id) });
  }
  const labels = labelsFor(entity, tags);
  return { key: keyOf(vcenter, ref), kind: kindOf(ref), id: ref.id, name, links, labels, data: seenIn(survey, entity) };
}

/** Reads it again, and throws if whatever decided its fate has changed. Undefined means that it has gone. */
export async function confirm(seen: Seen, context: StepContext): Promise<Entity | undefined> {
  const { vcenter, ref, name, tagIds } = seen;
  for (const id of [ref.id, seen.parent]) if (id) vcenter.workedIn.add(id);
  const [entity, tags = []] = await Promise.all([vcenter.reread(ref), tagIds && vcenter.rereadTags(ref)]);
  if (!entity) return undefined;
  if (context.isKept(labelsFor(entity, tags))) throw changed(`${name} has been marked to be kept`);
  if (entity.name !== name || entity.parent?.id !== seen.parent) throw changed(`${name} has been renamed or moved`);
  const gained = tags.some((tag) => !tagIds?.includes(tag.id) && clusterOf(tag) !== context.cluster);
  const lost = tagIds?.some((id) => !tags.some((tag) => tag.id === id));
  if (gained || lost) throw changed(`the tags of ${name} have changed`);
  return entity;
}

export function destroy({ vcenter, ref }: Seen, signal: AbortSignal): Promise<'gone'> {
  return unlessGone(vcenter.tasks.run({ method: 'Destroy_Task', on: ref, signal }));
}

/** Those of `refs` that still exist. Tags and groups may go on naming a VM that has been destroyed. */
export async function existing(vcenter: VCenter, refs: readonly Ref[]): Promise<Entity[]> {
  return (await Promise.all(refs.map((ref) => vcenter.reread(ref)))).flatMap((entity) => entity ?? []);
}
