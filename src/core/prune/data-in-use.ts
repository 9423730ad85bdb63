import { append } from '../../plugin/index.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { proveKubeconfigs } from './proof.ts';
import type { Roots } from './roots.ts';

/** A Kubernetes object that refers to a data resource. */
export interface DataUse {
  /** The kubeconfig that lists the object. */
  source: string;
  /** The cluster that the kubeconfig is proved to be. It is undefined if that is no cluster of this scan. */
  cluster?: string;
  reason: string;
}

/**
 * By resource key, the kubeconfigs whose objects refer to each data resource. Only ids count, because a restored
 * cluster has PersistentVolumes with the old names and new volumes. A list that failed is in `Roots.failures`.
 */
export function findDataInUse(ownership: Ownership, roots: readonly Roots[]): Map<string, DataUse[]> {
  const keysById = new Map<string, string[]>();
  for (const { key, id, handles = [], holdsData } of roots.length ? ownership.inventory.resources() : []) {
    if (holdsData) for (const word of [id, ...handles]) append(keysById, word.toLowerCase(), key);
  }
  const uses = new Map<string, DataUse[]>();
  for (const proof of proveKubeconfigs(ownership, roots)) {
    const { source, references } = proof.roots;
    const objectsByKey = new Map<string, string>();
    for (const [word, object] of references) for (const key of keysById.get(word) ?? []) objectsByKey.set(key, object);
    for (const [key, object] of objectsByKey)
      append(uses, key, { source, cluster: proof.cluster, reason: `${object} in ${source} refers to it` });
  }
  return uses;
}
