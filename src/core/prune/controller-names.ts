// Works out which cluster a controller's resource belongs to. A controller tags its resources with the cluster name
// that it is configured with, such as `shop` or the default `kubernetes`. Several clusters can use the same name, so
// the owner has to be derived from the kubeconfigs and from what the resource is attached to.
import { append, type Claim, looksGenerated, type Resource } from '../../plugin/index.ts';
import { isMachine, listSome, formatName } from '../inventory.ts';
import { namesClusterId, getNameKind } from '../names/claims.ts';
import { isNamespacedFormOf, isDefaultName } from '../names/cluster-id.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import type { Assignment } from '../ownership/owners.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { option, phrase } from '../phrase.ts';
import { type Obstacle, type References, keptBecause } from './references.ts';

const MAX_NAMED = 3;

/** The cloud controller and the storage drivers are configured separately, so they may use different cluster names. */
type Controller = 'cloud' | 'storage';

interface Attachments {
  /** The machines that use the resource or are its backends. A port that has no machine is listed itself. */
  users: Resource[];
  /** The networks that the resource is on, and the load balancer that it is part of. */
  locations: Resource[];
}

/** Who uses one controller name. */
interface Usage {
  resources: Resource[];
  /** The clusters that created resources with this name, or that such resources are attached to. */
  clusters: Set<string>;
  /** `<controller> <cluster>` for each controller that is proved to have the name. */
  proved: Set<string>;
  /** The machines and ports that use such resources and belong to no cluster. */
  unownedUsers: Set<Resource>;
}

export interface Assignments {
  /** The cluster that each resource was assigned to, by the resource's key. */
  assigned: Map<string, Assignment>;
  /** Notes about the resources that were skipped because they may belong to another cluster. */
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
    if (!references.proofs.length) return;
    for (const resource of ownership.inventory.resources())
      for (const name of this.#listSharedNames(resource)) this.#addUsage(name, resource);
  }

  /** Assigns to these clusters the resources that their controllers created, where the scan alone shows no owner. */
  assign(clusters: readonly string[]): Assignments {
    const asked = clusters.filter((cluster) => this.#references.isAsked(cluster));
    const assigned = new Map<string, Assignment>();
    const notes: string[] = [];
    for (const [name, { resources }] of this.#usages) {
      // Ids are skipped, because a volume keeps its original infra id after another cluster has adopted it.
      if (looksGenerated(name) || this.#ownership.names.isId(name)) continue;
      const skipped = new Map<string, Resource[]>();
      for (const resource of resources.filter((one) => this.#isUnclaimed(one))) {
        const attachments = this.#findAttachments(resource);
        const assignment = this.#assignAttached(resource, name, attachments, asked);
        if (assignment) assigned.set(resource.key, assignment);
        if (this.#isAttached(attachments)) continue;
        for (const cluster of asked.filter((one) => this.#hasName(one, name, resource))) {
          const evidence = `only the controllers of cluster ${cluster} use that name here`;
          if (!this.#listOtherUsers(name, cluster).length) assigned.set(resource.key, { cluster, evidence });
          else if (this.#seemsUnused(resource, cluster)) append(skipped, cluster, resource);
        }
      }
      for (const [cluster, left] of skipped) {
        const others = listSome(this.#listOtherUsers(name, cluster), MAX_NAMED);
        const what = listSome(left.map(formatName), MAX_NAMED);
        notes.push(
          `skipped ${what} for cluster ${cluster}, because ${others} may also use the controller name "${name}"`,
        );
      }
    }
    return { assigned, notes };
  }

  /**
   * Lists the other running clusters whose controllers may have created the resource, or may look it up by name. The
   * cluster of any kubeconfig may use the default name. The empty string stands for a cluster that is not in this scan,
   * such as a management cluster.
   */
  listRivals(resource: Resource, cluster: string): string[] {
    const names = this.#listSharedNames(resource);
    const asked = names.some(isDefaultName) ? this.#references.proofs.map((proof) => proof.cluster ?? '') : [];
    return [
      ...names.flatMap((name) => this.#listRunningUsers(name, cluster)),
      ...asked.filter((one) => one !== cluster),
    ];
  }

  /**
   * Returns a reason to keep a resource that `cluster` does not refer to, if another cluster with the same controller
   * name may be using it. `cluster` is empty for a resource that no cluster claims.
   */
  findDoubt(resource: Resource, cluster: string): Obstacle | undefined {
    const names = this.#listSharedNames(resource);
    const claim = listControllerClaims(resource).find((one) => names.includes(one.cluster));
    if (!claim) return undefined;
    const isTaggedWithId = resource.claims.some(
      (one) => one.strength === 'mark' && namesClusterId(one) && one.cluster === cluster,
    );
    if (isTaggedWithId) return undefined;
    const reason = `it has a cluster name that other clusters can also use (${claim.evidence})`;
    if (!cluster) {
      const isShared =
        isDefaultName(claim.cluster) || this.#ownership.names.listClustersNamed(claim.cluster).length > 0;
      return isShared ? keptBecause(reason) : undefined;
    }
    const { users } = this.#findAttachments(resource);
    const outsider = users.find((user) => !this.#ownership.owns(cluster, user));
    if (outsider) return keptBecause(`${reason}, and it serves ${formatName(outsider)}`);
    // If a controller is later configured with the cluster's id, it renames its load balancers but leaves the default
    // name in their descriptions.
    const isRenamed =
      names.every(isDefaultName) && listControllerClaims(resource).some((one) => one.cluster === cluster);
    if (users.length || isRenamed) return undefined;
    const rivals = [...new Set(this.listRivals(resource, cluster))];
    const unasked = rivals.filter((rival) => rival && !this.#references.isAsked(rival));
    if (unasked.length)
      return keptBecause(reason, phrase`add a ${option('kubeconfigs')} for ${listSome(unasked, MAX_NAMED)}`);
    const unread = this.#references.findUnreadServices(rivals);
    if (unread) return unread;
    const [unownedUser] = names.flatMap((name) => this.#listUnownedUsers(name).slice(0, 1));
    return unownedUser && keptBecause(`${reason}, and ${formatName(unownedUser)} may belong to one of those clusters`);
  }

  /**
   * Whether the cluster's objects were read and none refers to the resource. Without `--data` no PersistentVolume is
   * read, so a volume never seems unused.
   */
  #seemsUnused(resource: Resource, cluster: string): boolean {
    const references = this.#references;
    const subject = findController(resource) === 'storage' ? 'data' : 'services';
    const isRead = references.proofs.some((proof) => proof.cluster === cluster && proof.roots.read.has(subject));
    return isRead && references.findReferrer(resource, '') === undefined;
  }

  /**
   * Lists the controller names on the resource that several clusters could share. A cluster id is not shared, unless it
   * is also another cluster's bare name.
   */
  #listSharedNames(resource: Resource): string[] {
    if (!resource.claims.length && resource.purpose?.controllerName === undefined) return [];
    const { names } = this.#ownership;
    const isShared = (name: string): boolean => {
      const id = names.resolve(name);
      return isDefaultName(name) || !names.isId(id) || names.listClustersNamed(name).some((other) => other !== id);
    };
    return [...new Set(listControllerClaims(resource).map(({ cluster }) => cluster))].filter(isShared);
  }

  #addUsage(name: string, resource: Resource): void {
    const usage = this.#usages.get(name) ?? {
      resources: [],
      clusters: new Set(),
      proved: new Set(),
      unownedUsers: new Set(),
    };
    this.#usages.set(name, usage);
    const controller = findController(resource);
    if (controller) usage.resources.push(resource);
    const { users, locations } = this.#findAttachments(resource);
    for (const cluster of this.#listOwners([...users, ...locations])) usage.clusters.add(cluster);
    // This tag shows that an earlier teardown found the volume attached to one of that cluster's machines.
    for (const cluster of readSuspectedTag(this.#ownership.inventory, resource)) usage.clusters.add(cluster);
    for (const user of users) if (!this.#ownership.getAttribution(user)) usage.unownedUsers.add(user);
    // A load balancer's members are the nodes of the cluster that created it, so they prove who uses the name. A
    // volume's machine does not, because a volume can be attached to a cluster that did not create it.
    const served = controller === 'cloud' ? this.#findSoleOwner(users) : undefined;
    const creators = this.#references.listCreators(resource);
    if (served !== undefined) creators.push(served);
    for (const cluster of creators) {
      usage.clusters.add(cluster);
      usage.proved.add(`${controller} ${cluster}`);
    }
  }

  /**
   * Whether the controller name is the only evidence of the resource's owner. The scan treats such a name as a cluster
   * of its own, so an owner with that name does not count.
   */
  #isUnclaimed(resource: Resource): boolean {
    const names = new Set(listControllerClaims(resource).map(({ cluster }) => cluster));
    const named = [...names].filter((name) => !isDefaultName(name));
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
    { users, locations }: Attachments,
    asked: readonly string[],
  ): Assignment | undefined {
    const [user] = users;
    const location = locations.find((one) => this.#listOwners([one]).length);
    const cluster = this.#findSoleOwner(user ? users : locations.filter((one) => this.#listOwners([one]).length));
    if (cluster === undefined || !asked.includes(cluster)) return undefined;
    if (user) return { cluster, evidence: `it serves only cluster ${cluster}, for example ${formatName(user)}` };
    if (!location || !(isDefaultName(name) || this.#hasName(cluster, name, resource))) return undefined;
    return { cluster, evidence: `it is on ${formatName(location)} of cluster ${cluster}` };
  }

  #isAttached({ users, locations }: Attachments): boolean {
    return users.length > 0 || this.#listOwners(locations).length > 0;
  }

  #findAttachments(resource: Resource): Attachments {
    const { inventory } = this.#ownership;
    const isUser = (one: Resource): boolean => !one.automatic && one.host === undefined && !findController(one);
    // A node's second port may lack the cluster's tags, so a port is replaced by its machine where it has one.
    const findMachine = (part: Resource): Resource =>
      [inventory.get(part.purpose?.partOf ?? ''), ...inventory.listParents(part)].find(
        (one) => one && isMachine(one),
      ) ?? part;
    const parent = inventory.get(resource.host ?? resource.purpose?.partOf ?? '');
    if (parent) {
      const { users, locations } = this.#findAttachments(parent);
      return { users, locations: findController(parent) ? locations : [...locations, parent] };
    }
    const incoming = inventory.incoming(resource).flatMap(({ from, link }) => (link.relation === 'uses' ? from : []));
    const backends = (resource.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
    return {
      users: [...backends.map(findMachine), ...incoming.map(findMachine).filter(isUser)],
      locations: inventory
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

  /** Whether the cluster's controllers may use this name. Any cluster without a kubeconfig may use the default name. */
  #mayUse(cluster: string, name: string): boolean {
    if (cluster === name || isNamespacedFormOf(cluster, name) || this.#usages.get(name)?.clusters.has(cluster))
      return true;
    return isDefaultName(name) && !this.#references.isAsked(cluster);
  }

  #listRunningUsers(name: string, cluster: string): string[] {
    return this.#remember(`running ${name} ${cluster}`, () => {
      const clustersWithName = this.#ownership.names.listClustersNamed(name);
      return [...this.#references.clustersWithMachines].filter(
        (other) => other !== cluster && (this.#mayUse(other, name) || clustersWithName.includes(other)),
      );
    });
  }

  #listUnownedUsers(name: string): readonly Resource[] {
    const [user] = this.#usages.get(name)?.unownedUsers ?? [];
    return user ? [user] : this.#references.unknownNodes;
  }

  /**
   * Lists the other clusters and machines that may have created an unattached resource with this name. A cluster
   * without machines counts too, because it may be scaled to zero or may have left its data on purpose.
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
      // Many installers do not tag their machines and keep the default name, so any unknown machine may use that name.
      const machines = [
        ...this.#listUnownedUsers(name),
        ...(isDefaultName(name) ? this.#references.unknownMachines : []),
      ];
      return [...new Set([...clusters.filter((other) => other !== cluster), ...machines.map(formatName)])];
    });
  }

  #remember(key: string, list: () => string[]): string[] {
    const known = this.#rivals.get(key) ?? list();
    this.#rivals.set(key, known);
    return known;
  }
}
