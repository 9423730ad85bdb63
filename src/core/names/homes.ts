import type { Resource } from '../../plugin/index.ts';
import type { Estate } from '../inventory.ts';
import { kindOf } from './claims.ts';
import { endsIn } from './cluster-id.ts';
import type { Ids, Sighting } from './ids.ts';

/** Which cluster the bare name on a port or trunk means, as far as the things around it show. */
export class Homes {
  readonly #estate: Estate;
  readonly #ids: Ids;
  readonly #found = new Map<Resource, readonly Sighting[]>();

  constructor(estate: Estate, ids: Ids) {
    this.#estate = estate;
    this.#ids = ids;
  }

  /** By its own id, or else by what it is on, by its port or by its machine. */
  of(resource: Resource, name: string): readonly Sighting[] {
    const known = this.#found.get(resource);
    if (known) return known;
    // Parts that lead to each other prove nothing.
    this.#found.set(resource, []);
    let homes = this.#anchors(resource, name);
    if (!homes.length) homes = this.#throughPort(resource, name);
    if (!homes.length) homes = this.#throughMachine(resource, name);
    this.#found.set(resource, homes);
    return homes;
  }

  /** The clusters whose address or load balancer leads to it or its machine. That proves nothing, but is a warning. */
  claimants(resource: Resource, name: string): string[] {
    const estate = this.#estate;
    const ports = [resource, ...estate.machinesHolding(resource).flatMap((machine) => estate.keptBy(machine))];
    const leading = ports.flatMap((port) =>
      bearsLocalName(port, name) ? [...estate.keptBy(port), ...estate.balancersOver(port)] : [],
    );
    return leading.flatMap((witness) => this.#fitting(witness, name)).map(({ cluster }) => cluster);
  }

  #anchors(resource: Resource, name: string): Sighting[] {
    const own = this.#fitting(resource, name);
    return own.length ? own : this.#used(resource).flatMap((used) => this.#fitting(used, name));
  }

  #throughPort(resource: Resource, name: string): Sighting[] {
    return this.#used(resource)
      .filter((port) => bearsLocalName(port, name))
      .flatMap((witness) => this.of(witness, name).map(({ cluster }) => ({ cluster, witness })));
  }

  #throughMachine(resource: Resource, name: string): Sighting[] {
    return this.#estate.machinesHolding(resource).flatMap((witness) => {
      const siblings = this.#estate.keptBy(witness).filter((port) => bearsLocalName(port, name));
      const homes = [...this.#fitting(witness, name), ...siblings.flatMap((port) => this.#anchors(port, name))];
      return homes.map(({ cluster }) => ({ cluster, witness }));
    });
  }

  #fitting(witness: Resource, name: string): Sighting[] {
    return this.#ids
      .on(witness)
      .flatMap((cluster) => (cluster === name || endsIn(cluster, name) ? [{ cluster, witness }] : []));
  }

  #used(resource: Resource): Resource[] {
    return this.#estate
      .outgoing(resource)
      .flatMap(({ to, link }) => (link.relation === 'uses' && !link.sameCluster && !to.host ? [to] : []));
  }
}

function bearsLocalName({ claims }: Resource, name: string): boolean {
  return claims.some((claim) => claim.cluster === name && kindOf(claim) === 'local');
}
