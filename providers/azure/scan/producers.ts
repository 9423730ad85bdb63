// Asks the producers about what depends on the whole scan.
import { kinds } from '../kinds/shared/lookup.ts';
import { producers } from '../producers/index.ts';
import type { Producer, ScanView } from '../producers/producer.ts';
import { isTaggedBy } from '../producers/shared/tags.ts';
import { type Drafts, findReferenced, groupChildrenByParent } from './drafts.ts';

/** Maps each cluster to the producers whose ownership tag is on one of its resources. */
export type Taggers = ReadonlyMap<string, ReadonlySet<Producer>>;

const BY_NAME = new Map(producers.map((producer) => [producer.name, producer]));
const NO_TAGGERS: ReadonlySet<Producer> = new Set();

export function findTaggers(drafts: Drafts): Taggers {
  const taggers = new Map<string, Set<Producer>>();
  for (const { resource, owners } of drafts.values()) {
    for (const cluster of owners) {
      const found = taggers.get(cluster) ?? new Set<Producer>();
      for (const producer of producers) if (isTaggedBy(producer, cluster, resource)) found.add(producer);
      taggers.set(cluster, found);
    }
  }
  return taggers;
}

export function relateByProducers(drafts: Drafts): void {
  const scan: ScanView = {
    drafts,
    find: (id) => findReferenced(drafts, id),
    groupByParent: (...names) => groupChildrenByParent(drafts, ...kinds.filter(({ name }) => names.includes(name))),
  };
  for (const producer of producers) producer.relate?.(scan);
}

export function addTagHazards(drafts: Drafts, taggers: Taggers): void {
  for (const draft of drafts.values()) {
    const { resource, owners } = draft;
    const producer = BY_NAME.get(resource.producer ?? '');
    resource.tagHazard ??= producer?.tagHazard?.(draft, taggers.get(owners[0] ?? '') ?? NO_TAGGERS);
  }
}
