import { type Claim, UsageError } from 'cloudreap/plugin';
import { type Entity, readInventory, unescapeName } from '../client/inventory.ts';
import type { Tag } from '../client/tags.ts';
import type { VCenter } from '../client/vcenter.ts';
import { claimById } from './claims.ts';

type Tree = ReadonlyMap<string, Entity>;

/**
 * The tags and folders that a user passes with `--vm-tag` and `--vm-folder`, for a cluster that has no ownership tag.
 * They belong to the user, and are never deleted.
 */
export class VmSelection {
  readonly cluster: string;
  readonly #tags: readonly string[];
  readonly #folders: readonly string[];

  constructor(cluster: string, tags: readonly string[], folders: readonly string[]) {
    this.cluster = cluster;
    this.#tags = tags;
    this.#folders = folders.map((path) => `/${path.split('/').filter(Boolean).join('/')}`);
  }

  /** Adds the selection's claim to a VM's `own` claims. Being in a selected folder does not override an own claim. */
  claimVm(vm: Entity, tags: readonly Tag[], tree: Tree, own: readonly Claim[]): Claim[] {
    const { cluster } = this;
    const tag = this.#tags.find((name) => tags.some((candidate) => matchesName(candidate, name)));
    if (tag) return [...own, claimById(cluster, 'mark', `tag ${tag} (selected with --vm-tag)`)];
    const folder = this.findEnclosingFolder(vm, tree);
    if (!folder) return own.map((claim) => this.#downgradeIfOutside(claim));
    if (own.some((claim) => !claim.onlyIfKnown)) return [...own];
    // Cluster API clones from templates that it does not own.
    const strength = vm.machine?.isTemplate ? 'hint' : 'mark';
    return [...own, claimById(cluster, strength, `in folder ${folder} (selected with --vm-folder)`)];
  }

  /** Finds the selected folder that is, or contains, this object. */
  findEnclosingFolder(entity: Entity, tree: Tree): string | undefined {
    const names = listPathNames(entity, tree).slice(0, entity.machine ? -1 : undefined);
    return this.#folders.find((path) => isAtOrBelow(names, path));
  }

  /** The user has said where the cluster's VMs are, so a matching name anywhere else is only a hint. */
  #downgradeIfOutside(claim: Claim): Claim {
    if (claim.strength !== 'name' || claim.cluster !== this.cluster) return claim;
    const flag = this.#folders.length ? '--vm-folder' : '--vm-tag';
    return { ...claim, strength: 'hint', evidence: `${claim.evidence}, but ${flag} does not select it` };
  }

  /** Refuses a tag or folder that matches nothing or too much, because a typo must not look like a deleted cluster. */
  async check(vcenters: readonly VCenter[], allAreUp: boolean, signal: AbortSignal): Promise<void> {
    const [taggings, trees] = await Promise.all([
      Promise.all(this.#tags.length ? vcenters.map(({ tags }) => tags.readAll(signal, true)) : []),
      Promise.all(this.#folders.length ? vcenters.map(({ soap }) => readInventory(soap, signal)) : []),
    ]);
    for (const name of this.#tags) {
      const found = new Set(
        taggings.flatMap(({ tags }) => tags.filter((tag) => matchesName(tag, name)).map(formatFullName)),
      );
      if (found.size > 1)
        throw new UsageError(`--vm-tag ${name} matches ${[...found].join(' and ')}. Pass one of these names`);
      if (!found.size && allAreUp) throw new UsageError(`--vm-tag ${name}: the tag does not exist`);
    }
    for (const path of this.#folders) {
      const within = trees.flatMap(({ entities }) =>
        [...entities.values()]
          .filter(({ machine }) => !machine)
          .map((entity) => ({ entity, names: listPathNames(entity, entities) }))
          .filter(({ names }) => isAtOrBelow(names, path)),
      );
      const found = within.filter(({ names }) => names.length === parsePath(path).length).map(({ entity }) => entity);
      const containsDatacenter = within.some(({ entity }) => entity.ref.type === 'Datacenter');
      if (path === '/' || containsDatacenter || !found.every(isUsersFolder)) {
        throw new UsageError(`--vm-folder ${path} would select every VM in a datacenter. Use the cluster's own folder`);
      }
      if (!found.length && allAreUp) {
        throw new UsageError(
          `--vm-folder ${path}: the folder does not exist. Use its full path, such as /datacenter/vm/name, ` +
            'and write a slash inside a name as %2f',
        );
      }
    }
  }
}

/** Whether a user created this folder. The root folder and the four that come with a datacenter do not count. */
export function isUsersFolder({ ref, parent }: Entity): boolean {
  return ref.type === 'Folder' && parent?.type === 'Folder';
}

function formatFullName({ name, category }: Tag): string {
  return `${category.name}/${name}`;
}

function matchesName(tag: Tag, name: string): boolean {
  return [tag.id, tag.name, formatFullName(tag)].includes(name);
}

/** Formats a folder's path as `--vm-folder` takes it. */
export function formatPath(entity: Entity, tree: Tree): string {
  const escape = (name: string): string => name.replaceAll('%', '%25').replaceAll('/', '%2f');
  return `/${listPathNames(entity, tree).map(escape).join('/')}`;
}

function listPathNames(entity: Entity, tree: Tree): string[] {
  const parent = entity.parent && tree.get(entity.parent.id);
  return parent ? [...listPathNames(parent, tree), entity.name] : [];
}

function parsePath(path: string): string[] {
  return path.split('/').filter(Boolean).map(unescapeName);
}

/** Compares one name at a time, because a name may contain a slash. */
function isAtOrBelow(names: readonly string[], path: string): boolean {
  return parsePath(path).every((name, depth) => names[depth] === name);
}
