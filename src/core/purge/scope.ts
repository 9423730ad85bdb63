// Works out which resources of a scan are in the project, resource groups or folder that a purge names.
import type { PurgeSetting, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { matchesGlob } from '../keep.ts';

/** What a purge names. */
export interface Named extends Pick<PurgeSetting, 'noun' | 'takes'> {
  names: readonly string[];
}

/** A resource is `nowhere` if it cannot be in any group or folder, as a vSphere tag cannot. */
export type Position = 'inside' | 'outside' | 'nowhere';

/** Whether a name would match everything, as one that was built from an unset variable may. */
export function isVague(name: string): boolean {
  return /^[\s*?/]*$/.test(name);
}

export function isPattern({ takes }: Named, name: string): boolean {
  return takes === 'names' && /[*?]/.test(name);
}

/** Lists the given names, patterns or paths that match this `Resource.location`. */
export function listMatchingNames({ takes, names }: Named, location: string): string[] {
  const normalise = (path: string): string => path.split('/').filter(Boolean).join('/');
  return names.filter((name) =>
    takes === 'path'
      ? normalise(name) === normalise(location)
      : matchesGlob(name.toLowerCase(), location.toLowerCase()),
  );
}

export class Scope {
  readonly named: Named;
  readonly #inventory: InventoryIndex;
  readonly #matches = new Map<Resource, string[]>();

  constructor(inventory: InventoryIndex, named: Named) {
    this.named = named;
    this.#inventory = inventory;
    for (const resource of named.takes === 'target' ? [] : inventory.resources()) {
      const names = resource.location === undefined ? [] : listMatchingNames(named, resource.location);
      if (names.length) this.#matches.set(resource, names);
    }
  }

  /** Lists the groups, folders and parents that the resource is in, from the innermost to the outermost. */
  listEnclosing(resource: Resource): Resource[] {
    const chain = new Set([resource]);
    for (const { locatedIn = '' } of chain) {
      const outer = this.#inventory.get(locatedIn);
      if (outer) chain.add(outer);
    }
    return [...chain].slice(1);
  }

  /** Finds the named group or folder that is this resource or contains it. */
  findLocation(resource: Resource): Resource | undefined {
    return [resource, ...this.listEnclosing(resource)].find((one) => this.#matches.has(one));
  }

  locate(resource: Resource): Position {
    if (this.named.takes === 'target' || this.findLocation(resource)) return 'inside';
    return resource.location === undefined && resource.locatedIn === undefined ? 'nowhere' : 'outside';
  }

  /** Whether this is a group or folder that was named exactly. Like a project, it is emptied but not deleted. */
  isNamedExactly(resource: Resource): boolean {
    return this.#matches.get(resource)?.some((name) => !isPattern(this.named, name)) ?? false;
  }

  /** Lists the given names, patterns or paths that match nothing in the scan. */
  listUnmatched(): string[] {
    const matched = new Set([...this.#matches.values()].flat());
    return this.named.takes === 'target' ? [] : this.named.names.filter((name) => !matched.has(name));
  }
}
