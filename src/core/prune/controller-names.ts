// A cluster's controllers write the name that they were given, such as `shop` or the default `kubernetes`. Other clusters
// can have the same name, so it takes a kubeconfig and the resource's attachments to tell whose a resource is.
import { append, type Claim, looksGenerated, type Resource } from '../../plugin/index.ts';
import { isMachine, listSome, formatName } from '../inventory.ts';
import { namesClusterId, getNameKind } from '../names/claims.ts';
import { isNamespacedFormOf, namesNobody } from '../names/cluster-id.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import type { Assignment } from '../ownership/owners.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { passOption, phrase } from '../phrase.ts';
import { type Obstacle, type References, keptBecause } from './references.ts';

const MAX_NAMED = 3;

/** The cloud controller and the storage drivers are configured apart, so their names can differ. */
type Controller = 'cloud' | 'storage';

interface Attachments {
  /** The machines, and the ports of no machine, that use it or are behind it. */
  users: Resource[];
  /** Its networks, and the load balancer that it is an entry in. */
  places: Resource[];
}

/** Who uses one name. */
interface Usage {
  resources: Resource[];
  /** The clusters that such resources are attached to, or were made by. */
  clusters: Set<string>;
  /** `<controller> <cluster>` for each controller that is proved to have the name. */
  proved: Set<string>;
  /** Users of such resources that belong to no cluster. */
  strangers: Set<Resource>;
}

export interface Assignments {
  /** By resource key. */
  assigned: Map<string, Assignment>;
  /** What was left out because it may be another cluster's. */
  notes: string[];
}

function listControllerClaims({ claims, purpose }: Resource): Pick<Claim, 'cluster' | 'evidence'>[] {
  const marks = claims.filter((claim) => claim.strength === 'mark' && getNameKind(claim) === 'controller');
  const name = purpose?.controllerName;
  return name === undefined ? marks : [...marks, { cluster: name, evidence: `controller's setting "${name}"` }];
}

function findController({ purpose }: Resource): Controller | undefined {
  if (purpose?.type === 'service') return 'cloud';
  return purpose?.type === 'data' || purpose?.type === 'copy' ? 'storage' : undefined;
}

export class ControllerNames {
  readonly #ownership: Ownership;
  readonly #references: References;
  readonly #usages = new Map<string, Usage>();
  readonly #rivals = new Map<string, string[]>();

  constructor(ownership: Ownership, references: References) {
    this.#ownership = ownership;
    this.#references = references;
    for (const resource of references.proofs.length ? ownership.inventory.resources() : [])
      for (const name of this.#listSharedNames(resource)) this.#addUsage(name, resource);
  }

  /** Gives these clusters what their controllers made, where the cloud alone could not tell whose it is. */
  assign(clusters: readonly string[]): Assignments {
    const asked = clusters.filter((cluster) => this.#references.isAsked(cluster));
    const assigned = new Map<string, Assignment>();
    const notes: string[] = [];
    for (const [name, { resources }] of this.#usages) {
      // An infra id stays on a volume that another cluster has adopted.
      if (looksGenerated(name) || this.#ownership.names.isId(name)) continue;
      const skipped = new Map<string, Resource[]>();
      for (const resource of resources.filter((one) => this.#isUnclaimed(one))) {
        const attachments = this.#findAttachments(resource);
        const assignment = this.#assignAttached(resource, name, attachments, asked);
        if (assignment) assigned.set(resource.key, assignment);
        if (this.#isAttached(attachments)) continue;
        for (const cluster of asked.filter((one) => this.#hasName(one, name, resource))) {
          const evidence = `only the controllers of ${cluster} have that name here`;
          if (!this.#listOtherUsers(name, cluster).length) assigned.set(resource.key, { cluster, evidence });
          else if (this.#seemsUnused(resource, cluster)) append(skipped, cluster, resource);
        }
      }
      for (const [cluster, left] of skipped) {
        const others = listSome(this.#listOtherUsers(name, cluster), MAX_NAMED);
        const what = listSome(left.map(formatName), MAX_NAMED);
        notes.push(`did not judge ${what} for ${cluster}, because ${others} may use the controller name "${name}" too`);
      }
    }
    return { assigned, notes };
  }

  /**
   * The other running clusters whose controllers may have made it, or may find it by its name. Any kubeconfig's cluster
   * may have the default name. The empty string stands for one that is no cluster of this scan, such as a management cluster.
   */
  listRivals(resource: Resource, cluster: string): string[] {
    const names = this.#listSharedNames(resource);
    const asked = names.some(namesNobody) ? this.#references.proofs.map((proof) => proof.cluster ?? '') : [];
    return [
      ...names.flatMap((name) => this.#listRunningUsers(name, cluster)),
      ...asked.filter((one) => one !== cluster),
    ];
  }

  /** Why this cluster's silence about the resource is not enough, if another cluster may be using it. */
  findDoubt(resource: Resource, cluster: string): Obstacle | undefined {
    const names = this.#listSharedNames(resource);
    const claim = listControllerClaims(resource).find((one) => names.includes(one.cluster));
    if (
      !claim ||
      resource.claims.some((one) => one.strength === 'mark' && namesClusterId(one) && one.cluster === cluster)
    )
      return undefined;
    const reason = `its ${claim.evidence} holds a name that other clusters can have too`;
    if (!cluster)
      return namesNobody(claim.cluster) || this.#ownership.names.listClustersNamed(claim.cluster).length
        ? keptBecause(reason)
        : undefined;
    const { users } = this.#findAttachments(resource);
    const outsider = users.find((user) => !this.#ownership.owns(cluster, user));
    if (outsider) return keptBecause(`${reason}, and it serves ${formatName(outsider)}`);
    // A controller that is given the id later renames its load balancers, and leaves the default in their descriptions.
    const isRenamed = names.every(namesNobody) && listControllerClaims(resource).some((one) => one.cluster === cluster);
    if (users.length || isRenamed) return undefined;
    const rivals = [...new Set(this.listRivals(resource, cluster))];
    const unasked = rivals.filter((rival) => rival && !this.#references.isAsked(rival));
    if (unasked.length)
      return keptBecause(reason, phrase`${passOption('kubeconfigs')} for ${listSome(unasked, MAX_NAMED)} too`);
    const unread = this.#references.findUnreadServices(rivals);
    if (unread) return unread;
    const [stranger] = names.flatMap((name) => this.#listStrangers(name).slice(0, 1));
    return stranger && keptBecause(`${reason}, and ${formatName(stranger)} may belong to one of them`);
  }

  /** Without `--data` no PersistentVolume is read, so nothing shows whether a volume is in use. */
  #seemsUnused(resource: Resource, cluster: string): boolean {
    const references = this.#references;
    const subject = findController(resource) === 'storage' ? 'data' : 'services';
    const isRead = references.proofs.some((proof) => proof.cluster === cluster && proof.roots.read.has(subject));
    return isRead && references.findReferrer(resource, '') === undefined;
  }

  /** A cluster's id is its own, unless it is also another cluster's bare name. */
  #listSharedNames(resource: Resource): string[] {
    if (!resource.claims.length && resource.purpose?.controllerName === undefined) return [];
    const { names } = this.#ownership;
    const isShared = (name: string): boolean => {
      const id = names.resolve(name);
      return namesNobody(name) || !names.isId(id) || names.listClustersNamed(name).some((other) => other !== id);
    };
    return [...new Set(listControllerClaims(resource).map(({ cluster }) => cluster))].filter(isShared);
  }

  #addUsage(name: string, resource: Resource): void {
    const usage = this.#usages.get(name) ?? {
      resources: [],
      clusters: new Set(),
      proved: new Set(),
      strangers: new Set(),
    };
    this.#usages.set(name, usage);
    const controller = findController(resource);
    if (controller) usage.resources.push(resource);
    const { users, places } = this.#findAttachments(resource);
    for (const cluster of this.#listOwners([...users, ...places])) usage.clusters.add(cluster);
    // An earlier teardown saw this name on a volume of that cluster's machine.
    for (const cluster of readSuspectedTag(this.#ownership.inventory, resource)) usage.clusters.add(cluster);
    for (const user of users) if (!this.#ownership.getAttribution(user)) usage.strangers.add(user);
    // A volume can be attached to a cluster that did not make it, but a load balancer's members are its maker's nodes.
    const served = controller === 'cloud' ? this.#findSoleOwner(users) : undefined;
    for (const cluster of [...this.#references.listMakers(resource), ...(served === undefined ? [] : [served])]) {
      usage.clusters.add(cluster);
      usage.proved.add(`${controller} ${cluster}`);
    }
  }

  /** Whether nothing but its controller's name says whose it is. Such a name alone passes for a cluster of its own. */
  #isUnclaimed(resource: Resource): boolean {
    const names = new Set(listControllerClaims(resource).map(({ cluster }) => cluster));
    const named = [...names].filter((name) => !namesNobody(name));
    const owners = this.#ownership.getAttribution(resource)?.owners ?? [];
    const { clustersWithMachines } = this.#references;
    return (
      resource.purpose?.controllerName === undefined &&
      named.length <= 1 &&
      !readSuspectedTag(this.#ownership.inventory, resource).length &&
      !resource.claims.some((claim) => claim.strength !== 'hint' && namesClusterId(claim)) &&
      owners.every(
        (owner) =>
          names.has(owner) &&
          !clustersWithMachines.has(owner) &&
          !this.#ownership.names.isId(owner) &&
          !looksGenerated(owner),
      )
    );
  }

  #assignAttached(
    resource: Resource,
    name: string,
    { users, places }: Attachments,
    asked: readonly string[],
  ): Assignment | undefined {
    const [user] = users;
    const place = places.find((one) => this.#listOwners([one]).length);
    const cluster = this.#findSoleOwner(user ? users : places.filter((one) => this.#listOwners([one]).length));
    if (cluster === undefined || !asked.includes(cluster)) return undefined;
    if (user) return { cluster, evidence: `it serves only ${cluster}, as ${formatName(user)} shows` };
    if (!place || !(namesNobody(name) || this.#hasName(cluster, name, resource))) return undefined;
    return { cluster, evidence: `it is on ${formatName(place)} of ${cluster}` };
  }

  #isAttached({ users, places }: Attachments): boolean {
    return users.length > 0 || this.#listOwners(places).length > 0;
  }

  #findAttachments(resource: Resource): Attachments {
    const { inventory } = this.#ownership;
    const isUser = (one: Resource): boolean => !one.automatic && one.host === undefined && !findController(one);
    // A node's second port can lack its cluster's marks, so a port stands for its machine.
    const findMachine = (part: Resource): Resource =>
      [inventory.get(part.purpose?.partOf ?? ''), ...inventory.listParents(part)].find(
        (one) => one && isMachine(one),
      ) ?? part;
    const parent = inventory.get(resource.host ?? resource.purpose?.partOf ?? '');
    if (parent) {
      const { users, places } = this.#findAttachments(parent);
      return { users, places: findController(parent) ? places : [...places, parent] };
    }
    const incoming = inventory.incoming(resource).flatMap(({ from, link }) => (link.relation === 'uses' ? from : []));
    const backends = (resource.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
    return {
      users: [...backends.map(findMachine), ...incoming.map(findMachine).filter(isUser)],
      places: inventory
        .outgoing(resource)
        .flatMap(({ to, link }) => (link.relation === 'uses' && to.role === 'network' ? to : [])),
    };
  }

  #listOwners(resources: readonly Resource[]): string[] {
    return [...new Set(resources.flatMap((one) => this.#ownership.getAttribution(one)?.owners ?? []))];
  }

  #findSoleOwner(resources: readonly Resource[]): string | undefined {
    const [owner, other] = this.#listOwners(resources);
    return other === undefined && resources.every((one) => this.#ownership.getAttribution(one)) ? owner : undefined;
  }

  /** Whether the cluster has this name in Cluster API, or has given it to the controller that makes such resources. */
  #hasName(cluster: string, name: string, resource: Resource): boolean {
    if (this.#usages.get(name)?.proved.has(`${findController(resource)} ${cluster}`)) return true;
    return this.#references.proofs.some((proof) => proof.cluster === cluster && proof.upstream?.name === name);
  }

  /** Every cluster without a kubeconfig may have the default name. */
  #mayUse(cluster: string, name: string): boolean {
    if (cluster === name || isNamespacedFormOf(cluster, name) || this.#usages.get(name)?.clusters.has(cluster))
      return true;
    return namesNobody(name) && !this.#references.isAsked(cluster);
  }

  #listRunningUsers(name: string, cluster: string): string[] {
    return this.#remember(`running ${name} ${cluster}`, () => {
      const bearers = this.#ownership.names.listClustersNamed(name);
      return [...this.#references.clustersWithMachines].filter(
        (other) => other !== cluster && (this.#mayUse(other, name) || bearers.includes(other)),
      );
    });
  }

  #listStrangers(name: string): readonly Resource[] {
    const [user] = this.#usages.get(name)?.strangers ?? [];
    return user ? [user] : this.#references.unknownNodes;
  }

  /**
   * Whoever else may have made a resource that has this name and is attached to nothing. A cluster with no machine counts,
   * since it may be scaled to zero or may have left its data on purpose.
   */
  #listOtherUsers(name: string, cluster: string): string[] {
    return this.#remember(`all ${name} ${cluster}`, () => {
      const { names } = this.#ownership;
      const clusters = [
        ...this.#listRunningUsers(name, cluster),
        ...this.#ownership.clusters().filter((other) => names.isId(other) && this.#mayUse(other, name)),
        ...(this.#usages.get(name)?.clusters ?? []),
        ...names.listClustersNamed(name),
      ];
      // Many installers put no tag on their machines, and leave the default name.
      const machines = [...this.#listStrangers(name), ...(namesNobody(name) ? this.#references.unknownMachines : [])];
      return [...new Set([...clusters.filter((other) => other !== cluster), ...machines.map(formatName)])];
    });
  }

  #remember(key: string, list: () => string[]): string[] {
    const known = this.#rivals.get(key) ?? list();
    this.#rivals.set(key, known);
    return known;
  }
}
