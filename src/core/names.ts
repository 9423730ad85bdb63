import { append, type Claim, looksGenerated, type Resource } from '../plugin/index.ts';
import { ClaimReader, kindOf } from './claims.ts';
import { endingsOf, endsIn, namesNobody, plainId } from './cluster-id.ts';
import { type Estate, nameOf } from './estate.ts';
import { Ids, type Sighting } from './ids.ts';

export interface Naming {
  /** The cluster that a command names. It counts as seen. */
  cluster?: string;
  aliases?: readonly string[];
  /** An earlier scan of this run showed `cluster` to be an id, by marks that may have gone since. */
  isId?: boolean;
}

/** Which cluster one mark means. */
export interface Meaning {
  claim: Claim;
  /** Empty if the scan does not tell. */
  owners: readonly string[];
  /** The resource that tells, if the mark alone does not. */
  witness?: Resource;
  /** Where the scan does not tell: the clusters that it may mean. */
  candidates?: readonly string[];
}

export interface Suspicion {
  cluster: string;
  evidence: string;
  /** The name that `--alias` would have to add. */
  alias?: string;
}

/** Joins the names in one scan into clusters, before any resource is judged. It is the only place that does. */
export class Names {
  readonly #estate: Estate;
  readonly #naming: Naming;
  readonly #claims: ClaimReader;
  readonly #ids: Ids;
  /** Every name in a mark, by each of its endings. */
  readonly #byEnding = new Map<string, string[]>();
  /** For each local name, the clusters that the scan shows to use it. */
  readonly #users = { local: new Map<string, Set<string>>(), controller: new Map<string, Set<string>>() };
  readonly #homes = new Map<Resource, readonly Sighting[]>();

  constructor(estate: Estate, naming: Naming) {
    const asked = naming.cluster === undefined ? [] : [naming.cluster];
    this.#estate = estate;
    this.#naming = naming;
    this.#claims = new ClaimReader(estate, naming.cluster, naming.aliases);
    this.#ids = new Ids(estate, this.#claims);
    const names = new Set(asked);
    const locals: [Resource, string, 'local' | 'controller'][] = [];
    for (const resource of estate.resources()) {
      for (const claim of this.#claims.decisive(resource)) {
        const kind = kindOf(claim);
        if (!claim.onlyIfKnown) names.add(this.#ids.resolve(claim.cluster));
        if (kind === 'local' || kind === 'controller') locals.push([resource, claim.cluster, kind]);
      }
    }
    for (const name of names) for (const ending of endingsOf(name)) append(this.#byEnding, ending, name);
    for (const [resource, name, kind] of locals) {
      const users = this.#users[kind].get(name) ?? new Set();
      this.#users[kind].set(name, users);
      for (const { cluster } of kind === 'local' ? this.#homesOf(resource, name) : this.#tiesOf(resource)) {
        if (cluster !== name) users.add(cluster);
      }
    }
  }

  /** What each of its deciding marks means. */
  read(resource: Resource): Meaning[] {
    return this.#claims.decisive(resource).map((claim) => {
      const second = this.#ids.secondName(claim.cluster);
      if (second) return sighted(claim, [second]);
      const kind = kindOf(claim);
      if (kind === 'local') return this.#readLocal(resource, claim);
      if (kind === 'controller') return this.#readControllers(resource, claim);
      return { claim, owners: [claim.nameKind ? plainId(claim.cluster) : this.resolve(claim.cluster)] };
    });
  }

  /** The cluster that a name stands for where no resource says more. */
  resolve(name: string): string {
    return this.#aliased(name) ?? this.#ids.resolve(name);
  }

  /** Whether a mark that the scan gives to nobody lets its resource be inherited by this cluster. */
  allows({ claim, candidates = [] }: Meaning, cluster: string): boolean {
    return candidates.includes(cluster) && (kindOf(claim) === 'local' || this.resolve(claim.cluster) === cluster);
  }

  /** Whether the name is one cluster's own, and not only a local name. */
  isId(name: string): boolean {
    const { cluster, isId, aliases } = this.#naming;
    return this.#ids.has(name) || (name === cluster && Boolean(isId || aliases?.includes(name)));
  }

  /** What shows that a name, given as an alias, is another cluster's id. */
  proofAgainst(alias: string): Resource | undefined {
    const id = this.#ids.resolve(alias);
    return id === this.#naming.cluster ? undefined : this.#ids.proofOf(id);
  }

  /** The other clusters that this name stands for, or would if it were no id. */
  bearersOf(name: string): string[] {
    const second = this.#ids.secondName(name);
    if (second) return [second.cluster];
    const byPorts = this.#users.local.has(name) ? (this.#byEnding.get(name) ?? []) : [];
    const byControllers = this.#users.controller.has(name) ? this.#controlledBy(name) : [];
    return [...new Set([...byPorts, ...byControllers])].sort();
  }

  /** The controllers' names that stand for other clusters, and so are none themselves. */
  borrowedNames(): string[] {
    return [...this.#users.controller.keys()].filter((name) => !this.isId(name) && this.#controlledBy(name).length);
  }

  /** The clusters that it looks like by its names, where they prove nothing. */
  suspicions(resource: Resource, isOwned: boolean): Suspicion[] {
    if (resource.automatic) return [];
    const suspicions = resource.claims.length ? this.#doubts(resource, isOwned) : [];
    const hint = isOwned ? undefined : this.#claims.hint(resource);
    if (!hint) return suspicions;
    const name = this.resolve(hint.cluster);
    const bearers = this.isId(name) ? [] : this.bearersOf(name);
    // A bare name starts the names of several clusters' things, so only a provider's own hint is passed on to them.
    if (bearers.length && !resource.claims.includes(hint)) return suspicions;
    return [
      ...suspicions,
      ...(bearers.length ? bearers : [name]).map((cluster) => ({ cluster, evidence: hint.evidence })),
    ];
  }

  #doubts(resource: Resource, isOwned: boolean): Suspicion[] {
    const suspicion = ({ cluster: name, evidence }: Claim, cluster: string, why: string): Suspicion => ({
      cluster,
      evidence: `${evidence}, ${why}`,
      alias: namesNobody(name) || this.#aliased(name) ? undefined : name,
    });
    // A name that no cluster has as its id is probably what the controllers of the cluster beside it were given.
    const unowned = resource.claims.filter(
      (claim) =>
        claim.strength === 'mark' &&
        kindOf(claim) === 'controller' &&
        (namesNobody(claim.cluster) ? !isOwned : !this.isId(this.resolve(claim.cluster))),
    );
    const tied = unowned.flatMap((claim) =>
      this.#tiesOf(resource).map(({ cluster, witness }) =>
        suspicion(claim, cluster, `and it is tied to ${nameOf(witness)}`),
      ),
    );
    const open = this.read(resource).flatMap(({ claim, candidates = [] }) =>
      candidates.map((cluster) => suspicion(claim, cluster, 'a name that other clusters can have too')),
    );
    return [...tied, ...open];
  }

  #aliased(name: string): string | undefined {
    const { cluster, aliases } = this.#naming;
    return aliases?.includes(name) && !this.proofAgainst(name) ? cluster : undefined;
  }

  #readLocal(resource: Resource, claim: Claim): Meaning {
    const name = claim.cluster;
    const homes = this.#homesOf(resource, name);
    if (homes.length) return sighted(claim, homes);
    const aliased = this.#aliased(name);
    if (aliased !== undefined) return { claim, owners: [aliased] };
    // Older releases of Cluster API wrote the whole id here.
    const rivals = this.isId(name) ? this.#ids.namespacing(name) : (this.#byEnding.get(name) ?? []);
    if (!rivals.length) return { claim, owners: [name] };
    return { claim, owners: [], candidates: this.isId(name) ? [name, ...rivals] : rivals };
  }

  #readControllers(resource: Resource, claim: Claim): Meaning {
    const name = claim.cluster;
    const aliased = this.#aliased(name);
    const isOwnName = aliased === undefined && this.isId(name);
    const home = aliased ?? (isOwnName ? name : undefined);
    // An id stays on a volume that another cluster has adopted, so there a tie alone does not make the name shared.
    const others = (
      home === undefined ? this.#controlledBy(name) : [...(this.#users.controller.get(name) ?? [])]
    ).filter((cluster) => cluster !== home && (!isOwnName || endsIn(cluster, name)));
    if (!others.length) return { claim, owners: [home ?? name] };
    if (home !== undefined && this.#ids.on(resource).includes(home)) return { claim, owners: [home] };
    const ties = this.#tiesOf(resource);
    const atHome = ties.filter(({ cluster }) => cluster === home);
    if (atHome.length) return sighted(claim, atHome);
    const candidates = ties.length
      ? ties.map(({ cluster }) => cluster)
      : [...(home === undefined ? [] : [home]), ...others];
    return { claim, owners: [], candidates: [...new Set(candidates)] };
  }

  /** The clusters whose controllers may have been given this name. An infra id is far more likely a dead cluster's. */
  #controlledBy(name: string): string[] {
    const namesakes = this.#ids.namespacing(name);
    if (looksGenerated(name)) return [...namesakes];
    const asked = this.#naming.cluster ?? '';
    const { local, controller } = this.#users;
    const users = [
      ...(local.get(name) ?? []),
      ...(controller.get(name) ?? []),
      ...(endsIn(asked, name) ? [asked] : []),
    ];
    return [...new Set([...namesakes, ...users])];
  }

  /** The clusters that a resource with a local name is at home in: by what it is on, or else by its port or machine. */
  #homesOf(resource: Resource, name: string): readonly Sighting[] {
    const known = this.#homes.get(resource);
    if (known) return known;
    // Parts that lead to each other prove nothing.
    this.#homes.set(resource, []);
    let homes = this.#anchorsOf(resource, name);
    if (!homes.length) {
      homes = this.#used(resource)
        .filter((part) => bearsLocalName(part, name))
        .flatMap((witness) => this.#homesOf(witness, name).map(({ cluster }) => ({ cluster, witness })));
    }
    if (!homes.length) {
      homes = this.#estate.machinesHolding(resource).flatMap((witness) => {
        const siblings = this.#estate.keptBy(witness).filter((part) => bearsLocalName(part, name));
        const ids = [
          ...this.#ids.on(witness),
          ...siblings.flatMap((part) => this.#anchorsOf(part, name).map(clusterOf)),
        ];
        return ids.filter((id) => fits(id, name)).map((cluster) => ({ cluster, witness }));
      });
    }
    this.#homes.set(resource, homes);
    return homes;
  }

  #anchorsOf(resource: Resource, name: string): Sighting[] {
    const fitting = (witness: Resource): Sighting[] =>
      this.#ids.on(witness).flatMap((cluster) => (fits(cluster, name) ? [{ cluster, witness }] : []));
    const own = fitting(resource);
    return own.length ? own : this.#used(resource).flatMap(fitting);
  }

  #used(resource: Resource): Resource[] {
    return this.#estate
      .outgoing(resource)
      .flatMap(({ to, link }) => (link.relation === 'uses' && !link.sameCluster && !to.host ? [to] : []));
  }

  /** The clusters of the machines that carry it, of what it is on, and of what is behind it. */
  #tiesOf(resource: Resource): Sighting[] {
    return this.#estate.neighbours(resource).flatMap((witness) => {
      const parts = witness.role === 'machine' ? this.#estate.keptBy(witness) : [witness];
      const byLocalName = parts.flatMap((part) =>
        this.#claims
          .decisive(part)
          .flatMap((claim) => (kindOf(claim) === 'local' ? this.#readLocal(part, claim).owners : [])),
      );
      const ids = this.#ids.on(witness);
      const clusters = (ids.length ? ids : byLocalName).map((name) => this.resolve(name));
      return [...new Set(clusters)].map((cluster) => ({ cluster, witness }));
    });
  }
}

const clusterOf = ({ cluster }: Sighting): string => cluster;

function fits(id: string, name: string): boolean {
  return id === name || endsIn(id, name);
}

function bearsLocalName({ claims }: Resource, name: string): boolean {
  return claims.some((claim) => claim.cluster === name && kindOf(claim) === 'local');
}

function sighted(claim: Claim, sightings: readonly Sighting[]): Meaning {
  return { claim, owners: [...new Set(sightings.map(clusterOf))], witness: sightings[0]?.witness };
}
