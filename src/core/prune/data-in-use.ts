import { append } from '../../plugin/index.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { proveKubeconfigs } from './proof.ts';
import type { Roots } from './roots.ts';

/** A Kubernetes object that refers to a data resource. */
export interface DataUse {
  /** The kubeconfig that lists the object. */
  source: string;
  /** The cluster that the kubeconfig is proved to belong to. It is undefined if that cluster is not in this scan. */
  cluster?: string;
  reason: string;
}

/**
 * Finds the Kubernetes objects that refer to each data resource, by the resource's key. Only ids count, because a
 * restored cluster has PersistentVolumes with the old names and new volumes. The caller must check `Roots.failures` for
 * lists that could not be read.
 */
export function findDataInUse(ownership: Ownership, roots: readonly Roots[]): Map<string, DataUse[]> {
  if (!roots.length) return new Map();
  const keysById = new Map<string, string[]>();
  for (const { key, id, handles = [], holdsData } of ownership.inventory.resources()) {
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
