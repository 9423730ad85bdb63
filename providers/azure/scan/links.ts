import type { Inheritance, Link, Resource } from 'cloudreap/plugin';

export function inherit({ resource }: { resource: Resource }, rule: Inheritance): void {
  resource.inherits = (resource.inherits ?? []).concat(rule);
}

/** Both ends often report one link, which is kept once. */
export function link(from: Resource, relation: Link['relation'], to: Resource, more?: Partial<Link>): void {
  if (from === to || from.links.some((other) => other.to === to.key && other.relation === relation)) return;
  // Unlike `push`, this leaves the list no room to grow.
  from.links = from.links.concat(more ? { relation, to: to.key, ...more } : { relation, to: to.key });
}
