import type { Inheritance, Link, Purpose, Resource } from '../resource.ts';

/**
 * Copies finished resources into a form that takes a third of the memory: all have one shape, lists have no room to
 * grow, and what is equal is stored once. Since they share their lists, nothing may change a copy's claims, labels or
 * needs. Use one for each scan.
 */
export class Compactor {
  readonly #texts = new Map<string, string>();
  readonly #values = new Map<string, unknown>();

  resource<Data>(resource: Resource<Data>): Resource<Data> {
    return {
      key: this.text(resource.key),
      kind: resource.kind,
      id: resource.id,
      idIgnoresCase: resource.idIgnoresCase,
      name: resource.name,
      createdAt: this.text(resource.createdAt),
      changedAt: this.text(resource.changedAt),
      dating: resource.dating,
      status: this.text(resource.status),
      claims: this.shared(resource.claims),
      inherits: resource.inherits?.map((rule) => this.#rule(rule)),
      links: resource.links.map((link) => this.#link(link)),
      labels: this.shared(resource.labels),
      userTags: resource.userTags,
      keepMark: resource.keepMark,
      container: this.text(resource.container),
      protection: resource.protection,
      needs: this.shared(resource.needs),
      host: this.text(resource.host),
      automatic: resource.automatic,
      last: resource.last,
      mirrored: resource.mirrored,
      occupant: resource.occupant,
      role: resource.role,
      running: resource.running,
      urgent: resource.urgent,
      holdsData: resource.holdsData,
      endpoint: resource.endpoint,
      backends: resource.backends?.map((key) => this.text(key)),
      idle: resource.idle,
      missingMark: this.text(resource.missingMark),
      producer: resource.producer,
      usage: this.shared(resource.usage),
      purpose: resource.purpose && this.#purpose(resource.purpose),
      data: resource.data,
    } satisfies Record<keyof Resource, unknown>;
  }

  /** The one copy of an equal text. */
  text<Text extends string | undefined>(text: Text): Text {
    if (text === undefined) return text;
    if (!this.#texts.has(text)) this.#texts.set(text, text);
    return this.#texts.get(text) as Text;
  }

  /** The one copy of an equal JSON value. */
  shared<Value>(value: Value): Value {
    if (value === undefined) return value;
    const json = JSON.stringify(value);
    if (!this.#values.has(json)) this.#values.set(json, Object.freeze(JSON.parse(json)));
    return this.#values.get(json) as Value;
  }

  /** Most resources are bound to a machine, and need no more than that. */
  #purpose(purpose: Purpose): Purpose {
    const { type, partOf } = purpose;
    return type === 'machine-part' && partOf !== undefined ? { type, partOf: this.text(partOf) } : purpose;
  }

  #rule({ from: parents, evidence, only, unlessShared, anyMarked, onlySuspects, outlives }: Inheritance): Inheritance {
    const from = parents.map((key) => this.text(key));
    const rule = { from, evidence, only, unlessShared, anyMarked, onlySuspects, outlives };
    return rule satisfies Record<keyof Inheritance, unknown>;
  }

  #link({ relation, from, to, sameCluster, optional, when, unless }: Link): Link {
    if ((from ?? sameCluster ?? optional ?? when ?? unless) === undefined) return { relation, to: this.text(to) };
    const link = { relation, from: this.text(from), to: this.text(to), sameCluster, optional, when, unless };
    return link satisfies Record<keyof Link, unknown>;
  }
}
