// An object's names stand in for the id of its resource until it records one. See core/prune/bindings.ts.
import type { Binding, Roots } from '../../core/prune/roots.ts';
import { append } from '../../plugin/index.ts';

export interface ObjectNames {
  type: Binding['type'];
  words: string[];
  /** What the object has recorded so far, in lower case. */
  ids?: string[];
  addresses?: string[];
  /** Those of `words` that show that a resource was made for this very object. */
  madeAs?: string[];
  /** The name of the object that records the id for this one, as a PersistentVolume does for its claim. */
  via?: string;
}

export interface NamedObject extends ObjectNames {
  object: string;
}

/** Stores each name as a binding or, if its object has not recorded an id or address yet, as a plain reference. */
export function addNames({ references, bindings }: Roots, objects: readonly NamedObject[]): void {
  const idsByObject = new Map(objects.map(({ object, ids }) => [object, ids]));
  for (const { object, type, words, via, ids: own = [], addresses = [], madeAs = [] } of objects) {
    const ids = via === undefined ? own : (idsByObject.get(via) ?? []);
    const binding = ids.length || addresses.length ? { object, type, ids, addresses, madeAs } : undefined;
    for (const word of new Set(words)) {
      if (binding) append(bindings, word, binding);
      else if (!references.has(word)) references.set(word, object);
    }
  }
}
