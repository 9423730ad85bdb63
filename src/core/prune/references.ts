// Answers two questions for a prune: does a Kubernetes object refer to this resource, and if none does, was enough read
// to be sure that it is unused?
import type { Gap, Purpose, Resource } from '../../plugin/index.ts';
import { isMachine, listNames, listSome } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { option, passOption, phrase, type Phrase } from '../phrase.ts';
import type { Cause } from '../plan/blocks.ts';
import { BindingCheck } from './bindings.ts';
import { isNamed, type Proof, proveKubeconfigs } from './proof.ts';
import {
  type Binding,
  listGaps,
  parseProviderId,
  KUBERNETES,
  type Roots,
  type Subject,
  listReferenceWords,
} from './roots.ts';

/** The reason why a resource cannot be declared an orphan. */
export interface Obstacle extends Cause {
  /** Missing information that is reported as a failed listing only because this resource depends on it. */
  gap?: Gap;
}

export interface ReferrerOptions {
  /**
   * The part's machine uses another part with the same name, so only a Machine that is still being created can need it.
   */
  isReplaced?: boolean;
  /** The other clusters that use the resource's controller name. Their objects' names count as references too. */
  rivals?: readonly string[];
}

export const keptBecause = (reason: string, remedy?: Phrase): Cause => ({ state: 'kept', reason, remedy });

/** Tags that AKS, Karpenter, Rancher and other installers put on their nodes, and the names of those producers. */
const NODE_TAG = /^(aks-managed-|karpenter|kubernetes|k8s|rancher)/i;

/**
 * Whether a CSI driver or an in-tree plugin created the resource for a PersistentVolumeClaim. Other data either has no
 * `purpose` or names its machine there.
 */
export function isMadeForClaim({ purpose, holdsData, name }: Resource): boolean {
  return (purpose?.type === 'data' && !purpose.machines) || (!!holdsData && /(^|-)pvc-[0-9a-f]{8}/.test(name));
}

function listObjects({ purpose }: Resource): string[] {
  return (purpose?.objects ?? []).map((object) => object.toLowerCase());
}

export class References {
  readonly proofs: readonly Proof[];
  readonly #ownership: Ownership;
  readonly #bindings: BindingCheck;
  readonly #obstacles = new Map<string, Obstacle | undefined>();
  #withoutKubeconfig: string[] | undefined;
  #clustersWithMachines: Set<string> | undefined;
  #unknownMachines: Resource[] | undefined;
  #unknownNodes: Resource[] | undefined;

  constructor(ownership: Ownership, readings: readonly Roots[] = []) {
    this.#ownership = ownership;
    this.#bindings = new BindingCheck(ownership.inventory);
    this.proofs = proveKubeconfigs(ownership, readings);
  }

  get gaps(): Gap[] {
    return this.proofs.flatMap(({ roots }) => listGaps(roots));
  }

  /** Whether one of the kubeconfigs is proved to belong to the cluster. */
  isAsked(cluster: string): boolean {
    return this.proofs.some((proof) => proof.cluster === cluster);
  }

  /** Whether a kubeconfig lists the cluster's Machines. */
  isManaged(cluster: string): boolean {
    return this.#findManagers(cluster).length > 0;
  }

  /**
   * Finds an object that refers to the resource. An id counts in every cluster, because a volume or an address can move
   * between clusters.
   */
  findReferrer(resource: Resource, cluster: string, { isReplaced, rivals }: ReferrerOptions = {}): string | undefined {
    const words = this.proofs.length ? listReferenceWords(resource) : [];
    const objects = listObjects(resource);
    const protects = (binding: Binding): boolean => !isReplaced && this.#bindings.protects(binding, resource);
    for (const { roots, cluster: owner, name = roots.source } of this.proofs) {
      const countsObjectNames = owner === cluster || !cluster || rivals?.includes(owner ?? '');
      const wanted = countsObjectNames ? [...words, ...objects] : words;
      const [object] = wanted.flatMap(
        (word) => roots.references.get(word) ?? roots.bindings.get(word)?.find(protects)?.object ?? [],
      );
      if (object !== undefined) return owner === cluster ? object : `${object} of ${name}`;
    }
    return undefined;
  }

  /**
   * Lists the clusters that created the resource: one of their objects records its id, and it was created for that
   * object.
   */
  listCreators(resource: Resource): string[] {
    const names = [...listReferenceWords(resource), ...listObjects(resource)];
    const id = resource.id.toLowerCase();
    return this.proofs.flatMap(({ cluster, roots: { bindings } }) => {
      const isCreator = names.some((name) =>
        bindings.get(name)?.some(({ ids, madeAs }) => madeAs.includes(name) && ids.includes(id)),
      );
      return isCreator && cluster !== undefined ? cluster : [];
    });
  }

  /**
   * Keeps a machine or volume that may have been restored from a backup. Such a resource has the old name and a new id,
   * which its object does not record yet.
   */
  checkRestore(resource: Resource): Cause | undefined {
    const words = listReferenceWords(resource);
    const binding = this.proofs
      .flatMap(({ roots }) => words.flatMap((word) => roots.bindings.get(word) ?? []))
      .find((one) => one.type === resource.purpose?.type && this.#bindings.isDangling(one));
    if (!binding) return undefined;
    return keptBecause(
      `${binding.object} has the same name but refers to an id that was not found, so this may be a copy that was restored from a backup`,
      'correct or delete that Kubernetes object',
    );
  }

  /**
   * Returns the reason why the cluster's resources of this type cannot be judged, if there is one. An empty `cluster`
   * stands for the resources that no cluster claims.
   */
  findObstacle(type: Purpose['type'], cluster: string): Obstacle | undefined {
    const key = `${type} ${cluster}`;
    if (!this.#obstacles.has(key)) {
      // An unclaimed resource may belong to any cluster, so it does not matter here whether a kubeconfig's owner is
      // proved.
      const unproved = this.proofs.map(({ roots }) => ({ roots }));
      this.#obstacles.set(key, cluster ? this.#findObstacle(type, cluster) : findFailureForType(unproved, type));
    }
    return this.#obstacles.get(key);
  }

  /**
   * Returns an obstacle if the Services of one of these clusters could not be listed. The empty string stands for a
   * kubeconfig whose cluster is not proved.
   */
  findUnreadServices(clusters: readonly string[]): Obstacle | undefined {
    return findFailure(
      this.proofs.filter(({ cluster = '' }) => clusters.includes(cluster)),
      'identity',
      'services',
    );
  }

  /**
   * Keeps data unless there is a kubeconfig for every cluster with machines. A volume keeps its ownership tag when it
   * is restored or moved to another cluster, so any of them may use it.
   */
  checkData(): Cause | undefined {
    this.#withoutKubeconfig ??= [...this.clustersWithMachines].filter((cluster) => !this.isAsked(cluster));
    if (!this.#withoutKubeconfig.length) return undefined;
    const reason = `another cluster may use it, and there is no kubeconfig for ${listSome(this.#withoutKubeconfig, 3)}`;
    return keptBecause(
      reason,
      phrase`add a ${option('kubeconfigs')} for every cluster that has machines in this target`,
    );
  }

  /**
   * Keeps an idle address unless both the cluster and its management cluster were read. A Service may request the
   * address, and so may a Machine or an OpenStackCluster in the management cluster.
   */
  checkAddress(cluster: string): Cause | undefined {
    if (!this.isAsked(cluster)) return describeMissingKubeconfig(cluster);
    if (this.isManaged(cluster)) return undefined;
    return keptBecause(
      `none of the kubeconfigs lists the Machines of cluster ${cluster}`,
      phrase`add a ${option('kubeconfigs')} for its management cluster`,
    );
  }

  /**
   * Keeps an unclaimed, detached volume that Kubernetes created, if a cluster that cloudreap does not recognise may use
   * it.
   */
  checkUnownedClaims(): Cause | undefined {
    const remedy = phrase`add a ${option('kubeconfigs')} for every cluster that may use it`;
    if (!this.proofs.some(({ roots }) => roots.read.has('data')))
      return keptBecause(
        'Kubernetes created it, and cloudreap needs a kubeconfig to confirm that it is unused',
        remedy,
      );
    if (!this.unknownNodes.length) return undefined;
    return keptBecause(
      `it may be used by the cluster that runs on ${listNames(this.unknownNodes)}, and there is no kubeconfig for that cluster`,
      remedy,
    );
  }

  /** The clusters that own a machine, or are suspected to. */
  get clustersWithMachines(): ReadonlySet<string> {
    const ownership = this.#ownership;
    this.#clustersWithMachines ??= new Set(
      [...ownership.inventory.resources()]
        .filter(isMachine)
        .flatMap(
          (one) => ownership.getAttribution(one)?.owners ?? ownership.listSuspicions(one).map(({ cluster }) => cluster),
        ),
    );
    return this.#clustersWithMachines;
  }

  /** The machines that belong to no known cluster and that no kubeconfig refers to. */
  get unknownMachines(): readonly Resource[] {
    this.#unknownMachines ??= this.#findUnknownMachines();
    return this.#unknownMachines;
  }

  /** The unknown machines that look like Kubernetes nodes. */
  get unknownNodes(): readonly Resource[] {
    const { inventory } = this.#ownership;
    this.#unknownNodes ??= this.unknownMachines.filter(
      (machine) =>
        NODE_TAG.test(machine.producer ?? '') ||
        machine.labels?.some((label) => NODE_TAG.test(label)) ||
        inventory.listNeighbours(machine).some(isMadeForClaim),
    );
    return this.#unknownNodes;
  }

  #findUnknownMachines(): Resource[] {
    const ownership = this.#ownership;
    const listed = new Set(
      this.proofs.flatMap(({ roots }) =>
        roots.nodes.flatMap(({ providerId }) => (providerId ? parseProviderId(providerId) : [])),
      ),
    );
    return [...ownership.inventory.resources()]
      .filter((resource) => isMachine(resource) && !ownership.getAttribution(resource))
      .filter((machine) => !listed.has(machine.id.toLowerCase()) && this.findReferrer(machine, '') === undefined);
  }

  #findObstacle(type: Purpose['type'], cluster: string): Obstacle | undefined {
    const own = this.proofs.filter((proof) => proof.cluster === cluster);
    const managers = this.#findManagers(cluster);
    const isOfMachines = type === 'machine' || type === 'machine-part' || type === 'address';
    const asked = own.length ? own : this.#listUnprovedKubeconfigs(cluster);
    const unread =
      findFailure(asked, 'identity', 'services') ??
      findFailure([...asked, ...managers], 'infrastructure') ??
      (isOfMachines ? findFailure([...asked, ...managers], 'machines') : undefined) ??
      (type === 'copy' ? findFailure(own, 'copies') : undefined);
    if (unread) return unread;
    if (!own.length && type !== 'machine-part' && type !== 'address') return describeMissingKubeconfig(cluster);
    const objects = this.proofs.flatMap(({ roots, manages }) => {
      const { namespace, name } = manages.get(cluster) ?? {};
      return roots.clusters.filter(
        (one) => isNamed(cluster, one) || (one.namespace === namespace && one.name === name),
      );
    });
    if (objects.some(({ paused }) => paused))
      return keptBecause('its Cluster object is paused, so the cluster may be moving to another management cluster');
    if (type === 'data') return findFailureForType(this.proofs, type);
    if (type === 'copy' && !own.some(({ roots }) => roots.read.has('copies')))
      return keptBecause(
        'the cluster does not have the VolumeSnapshotContent CRD, so cloudreap cannot check whether it is needed',
      );
    if (!isOfMachines) return undefined;
    if (objects.some(({ installing }) => installing) || this.#isInstalling(cluster, own))
      return keptBecause('its cluster is still installing');
    return own.length && !managers.length && type !== 'address' ? describeMissingMachines(cluster) : undefined;
  }

  #findManagers(cluster: string): Proof[] {
    return this.proofs.filter(({ manages, refusal }) => manages.has(cluster) && !refusal);
  }

  /** Lists the kubeconfigs whose cluster is not proved, and that may belong to this one. */
  #listUnprovedKubeconfigs(cluster: string): Proof[] {
    return this.proofs.filter(
      ({ cluster: owner, roots: { expected = cluster } }) =>
        owner === undefined && expected.toLowerCase() === cluster.toLowerCase(),
    );
  }

  #isInstalling(cluster: string, own: readonly Proof[]): boolean {
    const reported = own.map(({ roots }) => roots.installing).find((installing) => installing !== undefined);
    const isBootstrap = (one: Resource): boolean => isMachine(one) && !!one.running && one.name.endsWith('-bootstrap');
    return reported ?? this.#ownership.listMembers(cluster).some(isBootstrap);
  }
}

function describeMissingKubeconfig(cluster: string): Cause {
  return keptBecause(
    'cloudreap needs a kubeconfig to check whether the cluster still uses it',
    phrase`add a ${option('kubeconfigs')} for cluster ${cluster}`,
  );
}

/** What a message calls the Kubernetes objects of each subject. */
const SUBJECT_NOUNS: Readonly<Record<Subject, string>> = {
  identity: 'the objects that identify the cluster',
  machines: 'Machines',
  infrastructure: 'infrastructure objects',
  services: 'Services and Ingresses',
  data: 'volumes and the objects that use them',
  copies: 'volume snapshots',
};

type Reading = Pick<Proof, 'roots' | 'refusal'>;

function findFailureForType(proofs: readonly Reading[], type: Purpose['type']): Obstacle | undefined {
  return findFailure(proofs, 'identity', 'infrastructure', 'services', type === 'data' ? 'data' : 'machines');
}

function findFailure(proofs: readonly Reading[], ...subjects: Subject[]): Obstacle | undefined {
  for (const { roots, refusal } of proofs) {
    const subject = subjects.find((one) => roots.failures.has(one));
    const reason = subject
      ? `cloudreap could not list ${SUBJECT_NOUNS[subject]} with the kubeconfig in ${roots.source}`
      : refusal;
    if (reason !== undefined)
      return { state: 'held', reason, remedy: 'run again when that cluster can be read', isGap: true };
  }
  return undefined;
}

/**
 * The obstacle for a cluster whose Machines no kubeconfig lists. Nodes alone are not enough, because a Machine has no
 * Node until it joins the cluster.
 */
function describeMissingMachines(cluster: string): Obstacle {
  const message = `none of the kubeconfigs lists the Machines of cluster ${cluster}`;
  const remedy = phrase`add a ${option('kubeconfigs')} for its management cluster, or ${passOption('kinds')} to prune only kinds that are not machines or their parts`;
  const gap = { service: KUBERNETES, scope: `Machines of ${cluster}`, message };
  return { state: 'held', reason: message, remedy, isGap: true, gap };
}
