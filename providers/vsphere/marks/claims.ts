import type { Claim } from 'cloudreap/plugin';
import type { Entity } from '../client/inventory.ts';
import type { Tag } from '../client/tags.ts';
import { readCategoryName } from '../producers/registry.ts';

/** Only the tag `<id>` in that id's own category names a cluster. */
export function readTagCluster({ name, category }: Tag): string | undefined {
  return readCategoryName(category.name) === name ? name : undefined;
}

export function claimByTags(tags: readonly Tag[]): Claim[] {
  return tags
    .filter(readTagCluster)
    .map(({ name, category }) => claimById(name, 'mark', `tag ${name} in ${category.name}`));
}

export function claimById(cluster: string, strength: Claim['strength'], evidence: string): Claim {
  return { cluster, strength, evidence, nameKind: 'id' };
}

/** A tag counts both as `category=name` and as `name`, so that a keep tag can be written in either form. */
export function listLabels({ attributes }: Entity, tags: readonly Tag[]): string[] {
  return [...attributes, ...tags.flatMap(({ name, category }) => [`${category.name}=${name}`, name])];
}
