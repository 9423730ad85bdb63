import type { Claim, NameKind, Resource } from '../plugin/index.ts';
import { namesNobody, plainId } from './cluster-id.ts';
import type { Estate } from './estate.ts';

export function kindOf({ cluster, nameKind, controllerName }: Claim): NameKind {
  if (plainId(cluster) !== cluster) return 'id';
  return nameKind ?? (controllerName ? 'controller' : 'id');
}

/** Whether the name is one that a single cluster has, as opposed to a local name. */
export function bearsId(claim: Claim): boolean {
  const kind = kindOf(claim);
  return kind === 'id' || kind === 'namespaced';
}

/** Weighs the marks and name patterns on single resources, knowing which names the whole scan shows. */
export class ClaimReader {
  readonly #known: Set<string>;

  /** `asked` are the names that a command gives. They count as seen. */
  constructor(estate: Estate, asked: readonly string[]) {
    this.#known = new Set(asked);
    for (const { claims } of estate.resources()) {
      for (const { cluster, strength } of claims) {
        if (strength === 'mark' && !namesNobody(cluster)) this.#known.add(plainId(cluster));
      }
    }
    const byName = [...estate.resources()].flatMap((resource) => this.decisive(resource));
    for (const { cluster } of byName) this.#known.add(plainId(cluster));
  }

  /** Its marks or, where it has none, the name pattern with the longest id. What the cloud made has none of its own. */
  decisive({ claims, automatic }: Resource): Claim[] {
    if (!claims.length || automatic) return [];
    const marks = claims.filter((claim) => claim.strength === 'mark' && this.#counts(claim));
    return marks.length ? marks : longest(claims.filter((claim) => claim.strength === 'name' && this.#counts(claim)));
  }

  /** The known name that it looks like, by a provider's hint or by the start of its own name. */
  hint({ claims, name, host }: Resource): Claim | undefined {
    const [hint] = longest(claims.filter((claim) => claim.strength === 'hint' && this.#counts(claim)));
    if (hint || host) return hint;
    for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1)) {
      const cluster = name.slice(0, end);
      if (this.#known.has(cluster)) return { cluster, strength: 'hint', evidence: `its name starts with ${cluster}` };
    }
    return undefined;
  }

  #counts({ cluster, onlyIfKnown }: Claim): boolean {
    return !namesNobody(plainId(cluster)) && (!onlyIfKnown || this.#known.has(cluster));
  }
}

function longest(claims: Claim[]): Claim[] {
  const length = Math.max(...claims.map(({ cluster }) => cluster.length));
  return claims.filter(({ cluster }) => cluster.length === length);
}
