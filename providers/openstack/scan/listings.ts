import { append } from 'cloudreap/plugin';
import type { BaseRecord, Records, Scope } from '../client/records.ts';

/** Computes a value from a whole project's listings, such as an index. `Listings.derive` caches the result. */
export type Derivation<Value> = (listings: Listings) => Value;

/** One scan's raw listings, from which the kinds describe their resources. */
export class Listings {
  readonly projectId: string;
  /** The listings that were refused to this login in a way that is only a warning. */
  readonly refused: ReadonlySet<Scope>;
  readonly #listings: ReadonlyMap<Scope, readonly BaseRecord[]>;
  readonly #byId = new Map<Scope, Map<string, BaseRecord>>();
  readonly #derived = new Map<Derivation<unknown>, unknown>();

  constructor(id: string, listings: ReadonlyMap<Scope, readonly BaseRecord[]>, refused = new Set<Scope>()) {
    this.projectId = id;
    this.refused = refused;
    this.#listings = listings;
  }

  /** This is false if the listing failed or was skipped, or if the cloud lacks the service. */
  has(scope: Scope): boolean {
    return this.#listings.has(scope);
  }

  all<Name extends Scope>(scope: Name): readonly Records[Name][] {
    return (this.#listings.get(scope) ?? []) as readonly Records[Name][];
  }

  get<Name extends Scope>(scope: Name, id: string | null | undefined): Records[Name] | undefined {
    if (!id) return undefined;
    if (!this.#byId.has(scope)) this.#byId.set(scope, new Map(this.all(scope).map((record) => [record.id, record])));
    return this.#byId.get(scope)?.get(id) as Records[Name] | undefined;
  }

  derive<Value>(derivation: Derivation<Value>): Value {
    if (!this.#derived.has(derivation)) this.#derived.set(derivation, derivation(this));
    return this.#derived.get(derivation) as Value;
  }
}

/** Returns a function that looks up one listing's records by any of the values that `valuesOf` gives for them. */
export function indexBy<Name extends Scope>(
  scope: Name,
  valuesOf: (record: Records[Name]) => readonly (string | null | undefined)[],
): (listings: Listings, value: string | null | undefined) => readonly Records[Name][] {
  const build: Derivation<Map<string, Records[Name][]>> = (listings) => {
    const index = new Map<string, Records[Name][]>();
    for (const record of listings.all(scope)) {
      for (const value of new Set(valuesOf(record))) if (value) append(index, value, record);
    }
    return index;
  };
  return (listings, value) => listings.derive(build).get(value ?? '') ?? [];
}
