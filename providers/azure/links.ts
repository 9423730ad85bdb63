import type { Inheritance, Link, Resource } from 'cloudreap/plugin';

export function inherit({ resource }: { resource: Resource }, rule: Inheritance): void {
  resource.inherits = [...(resource.inherits ?? []), rule];
}

/** Adds a link unless it exists already. Both of its ends often report the same link. */
export function link(from: Resource, relation: Link['relation'], to: Resource, more?: Partial<Link>): void {
  if (from === to || from.links.some((other) => other.to === to.key && other.relation === relation)) return;
  from.links.push({ relation, to: to.key, ...more });
}
