// Whether Kubernetes refers to a resource, and whether its silence counts.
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

/** Why no verdict can be given. */
export interface Obstacle extends Cause {
  /** A gap that only shows because something depends on it. */
  gap?: Gap;
}

export interface ReferrerOptions {
  /** Its machine runs on another part of the same name, so only a Machine that is still being created can want it. */
  isReplaced?: boolean;
  /** The other clusters whose controllers use the name on it, and so may find it by their own objects' names. */
  rivals?: readonly string[];
}

export const keptBecause = (reason: string, remedy?: Phrase): Cause => ({ state: 'kept', reason, remedy });

/** Tags that AKS, Karpenter, Rancher and other installers put on their nodes, and the names of those producers. */
const NODE_TAG = /^(aks-managed-|karpenter|kubernetes|k8s|rancher)/i;

/** Whether a CSI driver or an in-tree plugin made it. Other data has no purpose, or names its machine. */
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

  isAsked(cluster: string): boolean {
    return this.proofs.some((proof) => proof.cluster === cluster);
  }

  /** Whether a kubeconfig lists the cluster's Machines. */
  isManaged(cluster: string): boolean {
    return this.#findManagers(cluster).length > 0;
  }

  /** An object that refers to it. Ids count in every cluster, since a volume or an address can move. */
  findReferrer(resource: Resource, cluster: string, { isReplaced, rivals }: ReferrerOptions = {}): string | undefined {
    const words = this.proofs.length ? listReferenceWords(resource) : [];
    const objects = listObjects(resource);
    const protects = (binding: Binding): boolean => !isReplaced && this.#bindings.protects(binding, resource);
    for (const { roots, cluster: owner, name = roots.source } of this.proofs) {
      const wanted = owner === cluster || !cluster || rivals?.includes(owner ?? '') ? [...words, ...objects] : words;
      const [object] = wanted.flatMap(
        (word) => roots.references.get(word) ?? roots.bindings.get(word)?.find(protects)?.object ?? [],
      );
      if (object !== undefined) return owner === cluster ? object : `${object} of ${name}`;
    }
    return undefined;
  }

  /** The clusters with an object that records the resource's id and that the resource was made for. */
  listMakers(resource: Resource): string[] {
    const names = [...listReferenceWords(resource), ...listObjects(resource)];
    const id = resource.id.toLowerCase();
    return this.proofs.flatMap(({ cluster, roots: { bindings } }) => {
      const isMaker = names.some((name) =>
        bindings.get(name)?.some(({ ids, madeAs }) => madeAs.includes(name) && ids.includes(id)),
      );
      return isMaker && cluster !== undefined ? cluster : [];
    });
  }

  /** A machine or volume that was restored from a backup has the old name and a new id, which its object has yet to get. */
  checkRestore(resource: Resource): Cause | undefined {
    const words = listReferenceWords(resource);
    const binding = this.proofs
      .flatMap(({ roots }) => words.flatMap((word) => roots.bindings.get(word) ?? []))
      .find((one) => one.type === resource.purpose?.type && this.#bindings.isDangling(one));
    if (!binding) return undefined;
    return keptBecause(
      `${binding.object} has its name and records an id that was not found, so it may be a restored copy`,
      'correct or delete that object',
    );
  }

  /** An empty `cluster` stands for what no cluster claims. */
  findObstacle(type: Purpose['type'], cluster: string): Obstacle | undefined {
    const key = `${type} ${cluster}`;
    if (!this.#obstacles.has(key)) {
      // What no cluster claims may be any cluster's, so a kubeconfig need not prove whose it is.
      const unproved = this.proofs.map(({ roots }) => ({ roots }));
      this.#obstacles.set(key, cluster ? this.#findObstacle(type, cluster) : unreadIn(unproved, type));
    }
    return this.#obstacles.get(key);
  }

  /** The failure to list the Services of one of these clusters. The empty string stands for an unproved kubeconfig. */
  findUnreadServices(clusters: readonly string[]): Obstacle | undefined {
    return failureIn(
      this.proofs.filter(({ cluster = '' }) => clusters.includes(cluster)),
      'identity',
      'services',
    );
  }

  /** A volume can be restored or moved to another cluster and keep its mark, so every cluster here has a say. */
  checkData(): Cause | undefined {
    this.#withoutKubeconfig ??= [...this.clustersWithMachines].filter((cluster) => !this.isAsked(cluster));
    if (!this.#withoutKubeconfig.length) return undefined;
    const reason = `${listSome(this.#withoutKubeconfig, 3)} may use it, and no kubeconfig tells`;
    return keptBecause(reason, phrase`${passOption('kubeconfigs')} for every cluster here`);
  }

  /** A Service may ask for an idle address, and so may a Machine or an OpenStackCluster in the management cluster. */
  checkAddress(cluster: string): Cause | undefined {
    if (!this.isAsked(cluster))
      return keptBecause(
        'only Kubernetes can tell whether it is needed',
        phrase`${passOption('kubeconfigs')} for ${cluster}`,
      );
    if (this.isManaged(cluster)) return undefined;
    return keptBecause(
      `no kubeconfig lists a Machine of ${cluster}`,
      phrase`pass its management cluster's ${option('kubeconfigs')} too`,
    );
  }

  /** A detached volume that Kubernetes made may serve a cluster that cloudreap does not recognise. */
  checkUnownedClaims(): Cause | undefined {
    const remedy = phrase`${passOption('kubeconfigs')} for every cluster that may use it`;
    if (!this.proofs.some(({ roots }) => roots.read.has('data')))
      return keptBecause('Kubernetes made it, and no kubeconfig shows that it is unused', remedy);
    if (!this.unknownNodes.length) return undefined;
    return keptBecause(
      `it may be used by the cluster of ${listNames(this.unknownNodes)}, which no kubeconfig lists`,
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

  /** Machines of no known cluster that are in no kubeconfig. */
  get unknownMachines(): readonly Resource[] {
    this.#unknownMachines ??= this.#findUnknownMachines();
    return this.#unknownMachines;
  }

  /** Those of them that look like Kubernetes nodes. */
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
    const asked = own.length ? own : this.#mayBeFor(cluster);
    const unread =
      failureIn(asked, 'identity', 'services') ??
      failureIn([...asked, ...managers], 'infrastructure') ??
      (isOfMachines ? failureIn([...asked, ...managers], 'machines') : undefined) ??
      (type === 'copy' ? failureIn(own, 'copies') : undefined);
    if (unread) return unread;
    if (!own.length && type !== 'machine-part' && type !== 'address')
      return keptBecause(
        'only Kubernetes can tell whether it is needed',
        phrase`${passOption('kubeconfigs')} for ${cluster}`,
      );
    const objects = this.proofs.flatMap(({ roots, manages }) => {
      const { namespace, name } = manages.get(cluster) ?? {};
      return roots.clusters.filter(
        (one) => isNamed(cluster, one) || (one.namespace === namespace && one.name === name),
      );
    });
    if (objects.some(({ paused }) => paused)) return keptBecause('its Cluster is paused, and may be on the move');
    if (type === 'data') return unreadIn(this.proofs, type);
    if (type === 'copy' && !own.some(({ roots }) => roots.read.has('copies')))
      return keptBecause('the cluster has no VolumeSnapshotContent definition to judge it by');
    if (!isOfMachines) return undefined;
    if (objects.some(({ installing }) => installing) || this.#isInstalling(cluster, own))
      return keptBecause('the install of its cluster is under way');
    return own.length && !managers.length && type !== 'address' ? noMachines(cluster) : undefined;
  }

  #findManagers(cluster: string): Proof[] {
    return this.proofs.filter(({ manages, refusal }) => manages.has(cluster) && !refusal);
  }

  /** The kubeconfigs that could not show whose they are. */
  #mayBeFor(cluster: string): Proof[] {
    return this.proofs.filter(
      ({ cluster: owner, roots: { expected = cluster } }) =>
        owner === undefined && expected.toLowerCase() === cluster.toLowerCase(),
    );
  }

  #isInstalling(cluster: string, own: readonly Proof[]): boolean {
    const said = own.map(({ roots }) => roots.installing).find((installing) => installing !== undefined);
    const isBootstrap = (one: Resource): boolean => isMachine(one) && !!one.running && one.name.endsWith('-bootstrap');
    return said ?? this.#ownership.listMembers(cluster).some(isBootstrap);
  }
}

type Reading = Pick<Proof, 'roots' | 'refusal'>;

function unreadIn(proofs: readonly Reading[], type: Purpose['type']): Obstacle | undefined {
  return failureIn(proofs, 'identity', 'infrastructure', 'services', type === 'data' ? 'data' : 'machines');
}

function failureIn(proofs: readonly Reading[], ...subjects: Subject[]): Obstacle | undefined {
  for (const { roots, refusal } of proofs) {
    const subject = subjects.find((one) => roots.failures.has(one));
    const reason = subject ? `${subject} of ${roots.source} could not be read` : refusal;
    if (reason !== undefined) return { state: 'held', reason, remedy: 'run again when it can be read', isGap: true };
  }
  return undefined;
}

/** A Machine has no Node until it joins, so Nodes alone are not enough. */
function noMachines(cluster: string): Obstacle {
  const message = `no kubeconfig lists a Machine of ${cluster}`;
  const remedy = phrase`pass its management cluster's ${option('kubeconfigs')} too, or leave machines and their parts out with ${option('kinds')}`;
  const gap = { service: KUBERNETES, scope: `Machines of ${cluster}`, message };
  return { state: 'held', reason: message, remedy, isGap: true, gap };
}
