import type { Inheritance, Link, Purpose, Resource } from '../resource.ts';

/**
 * Copies finished resources into a form that takes a third of the memory: all have one shape, lists have no room to
 * grow, and what is equal is stored once. Since they share their lists, nothing may change a copy's claims, labels or
 * needs, nor a single link or rule. Use one for each scan.
 */
export class Compactor {
  readonly #texts = new Map<string, string>();
  readonly #values = new Map<string, unknown>();
  /** The latest link to each key, rule with each first parent, and needs of each kind. Neighbours mostly repeat them. */
  readonly #links = new Map<string, Link>();
  readonly #rules = new Map<string | undefined, Inheritance>();
  readonly #needs = new Map<string, string[] | undefined>();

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
      needs: this.#needsOf(resource),
      host: this.text(resource.host),
      automatic: resource.automatic,
      last: resource.last,
      mirrored: resource.mirrored,
      occupant: resource.occupant,
      role: resource.role,
      running: resource.running,
      urgent: resource.urgent,
      holdsData: resource.holdsData,
      handles: resource.handles,
      endpoint: resource.endpoint,
      backends: resource.backends?.map((key) => this.text(key)),
      idle: resource.idle,
      missingMark: this.text(resource.missingMark),
      producer: resource.producer,
      signOfLife: resource.signOfLife,
      tagHazard: this.shared(resource.tagHazard),
      usage: this.shared(resource.usage),
      purpose: resource.purpose && this.#purpose(resource.purpose),
      data: resource.data,
    } satisfies Record<keyof Resource, unknown>;
  }

  /** The one copy of an equal text. */
  text<Text extends string | undefined>(text: Text): Text {
    if (text === undefined) return text;
    const known = this.#texts.get(text);
    if (known === undefined) this.#texts.set(text, text);
    return (known ?? text) as Text;
  }

  /** The one copy of an equal JSON value. */
  shared<Value>(value: Value): Value {
    // What is frozen has been here before, or is a constant.
    if (Object.isFrozen(value)) return value;
    const json = JSON.stringify(value);
    let known = this.#values.get(json);
    if (known === undefined) {
      known = Object.freeze(JSON.parse(json));
      this.#values.set(json, known);
    }
    return known as Value;
  }

  #needsOf({ kind, needs }: Resource): string[] | undefined {
    const latest = this.#needs.get(kind);
    if (needs && latest?.length === needs.length && latest.every((scope, at) => scope === needs[at])) return latest;
    this.#needs.set(kind, this.shared(needs));
    return this.#needs.get(kind);
  }

  /** Most resources are bound to a machine, and need no more than that. */
  #purpose(purpose: Purpose): Purpose {
    const { type, partOf } = purpose;
    const saysMore = Object.values(purpose).filter((value) => value !== undefined && value !== false).length > 2;
    return partOf === undefined || saysMore ? purpose : { type, partOf: this.text(partOf) };
  }

  #rule({ from, evidence, only, unlessShared, anyMarked, onlySuspects, outlives }: Inheritance): Inheritance {
    const rule = { from, evidence, only, unlessShared, anyMarked, onlySuspects, outlives };
    const latest = this.#rules.get(from[0]);
    const hasSameParents = from.length === 1 && latest?.from.length === 1;
    rule.from = hasSameParents ? latest.from : from.map((key) => this.text(key));
    if (latest && hasFieldsOf<Inheritance>(rule, latest)) return latest;
    this.#rules.set(rule.from[0], rule satisfies Record<keyof Inheritance, unknown>);
    return rule;
  }

  #link({ relation, from, to, sameCluster, optional, when, unless }: Link): Link {
    const link = { relation, from, to, sameCluster, optional, when, unless } satisfies Record<keyof Link, unknown>;
    const latest = this.#links.get(to);
    if (latest && hasFieldsOf<Link>(link, latest)) return latest;
    link.from = this.text(from);
    link.to = this.text(to);
    const copy = (from ?? sameCluster ?? optional ?? when ?? unless) === undefined ? { relation, to: link.to } : link;
    this.#links.set(copy.to, copy);
    return copy;
  }
}

/** `whole` has every field of its type, set or not. */
function hasFieldsOf<Value extends object>(whole: Value, other: Value): boolean {
  for (const name in whole) if (whole[name] !== other[name]) return false;
  return true;
}
