// Proves which cluster each kubeconfig belongs to. A cluster's name can be copied or overwritten, so the proof rests on
// who owns the machines behind its Nodes.
import type { Resource } from '../../plugin/index.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { isNamespacedFormOf } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type ClusterName, parseProviderId, type Member, type Roots } from './roots.ts';
import { joinWithAnd } from '../words.ts';

export interface Proof {
  roots: Roots;
  /** The cluster in this scan that the API server belongs to. */
  cluster?: string;
  /**
   * The clusters in this scan whose Machine objects are on this API server. Each maps to its Cluster API cluster, if it
   * has one.
   */
  manages: Map<string, ClusterName | undefined>;
  /** The machines in this scan that are Nodes of this API server. */
  nodeMachines: Resource[];
  /** The proved cluster id, or else the name that the API server reports for itself. */
  name?: string;
  /** The Cluster API cluster that its Nodes name. */
  upstream?: ClusterName;
  /** Why the kubeconfig cannot be used here. It is also absent if a failed listing leaves that undecided. */
  refusal?: string;
}

export function isNamed(id: string, { namespace, name }: ClusterName): boolean {
  return id === `${namespace}-${name}` || id === name;
}

/** Returns a function that finds the machine behind a Node or a Machine, by its provider id. */
export function createMachineFinder(
  inventory: InventoryIndex,
): (member: Pick<Member, 'providerId'>) => Resource | undefined {
  const byId = new Map<string, Resource>();
  for (const resource of inventory.resources()) {
    if (!isMachine(resource)) continue;
    for (const id of [resource.id, ...(resource.purpose?.names ?? [])]) byId.set(id.toLowerCase(), resource);
  }
  return ({ providerId = '' }) => parseProviderId(providerId).flatMap((id) => byId.get(id) ?? [])[0];
}

export function proveKubeconfigs(ownership: Ownership, readings: readonly Roots[]): Proof[] {
  if (!readings.length) return [];
  const findMachine = createMachineFinder(ownership.inventory);
  const listOwners = (member: Member): readonly string[] => {
    const machine = findMachine(member);
    return (machine && ownership.getAttribution(machine)?.owners) ?? [];
  };
  return readings.map((roots) => {
    const manages: Proof['manages'] = new Map();
    for (const machine of roots.machines) for (const owner of listOwners(machine)) manages.set(owner, machine.cluster);
    const upstream = roots.nodes.find(({ cluster }) => cluster)?.cluster;
    const name = roots.infraId ?? (upstream && `${upstream.namespace}-${upstream.name}`);
    const nodeMachines = roots.nodes.flatMap((node) => findMachine(node) ?? []);
    const proof = { roots, manages, upstream, name, nodeMachines };
    if (!roots.read.has('identity')) return proof;
    const owners = [...new Set(roots.nodes.flatMap(listOwners))];
    const refusal = findRefusal(roots, owners, upstream);
    if (refusal === undefined) return { ...proof, cluster: owners[0], name: owners[0] };
    const mayManage = roots.expected === undefined && !owners.length && managesAny(ownership, proof);
    if (mayManage) return proof;
    const identity = name ? `reports the cluster ${name}, but ` : '';
    return { ...proof, refusal: `the kubeconfig in ${roots.source} ${identity}${refusal}` };
  });
}

/** Returns the reason why the kubeconfig is not proved to belong to one cluster. `owners` own its Nodes' machines. */
function findRefusal(roots: Roots, owners: readonly string[], upstream: ClusterName | undefined): string | undefined {
  const [owner, other] = owners;
  if (!roots.nodes.length) return 'lists no Nodes that would prove which cluster it is for';
  if (owner === undefined) return "lists no Node that matches a cluster's machine in this target";
  if (other !== undefined) return `lists Nodes from more than one cluster: ${joinWithAnd(owners)}`;
  const agrees = (id: string | undefined): boolean => id === undefined || id.toLowerCase() === owner.toLowerCase();
  const isItsName =
    roots.infraId === undefined && upstream
      ? isNamespacedFormOf(owner, upstream.name) || owner === upstream.name
      : agrees(roots.infraId);
  if (!isItsName) return `lists Nodes that are machines of cluster ${owner}`;
  return agrees(roots.expected) ? undefined : `was expected to be for cluster ${roots.expected}`;
}

/** Whether the API server is, or may be, the management cluster of a cluster in this scan. */
function managesAny(ownership: Ownership, { roots, manages }: Pick<Proof, 'roots' | 'manages'>): boolean {
  const ids = ownership.clusters();
  const hasCluster = roots.clusters.some((cluster) => ids.some((id) => isNamed(id, cluster)));
  return [...manages.values()].some(Boolean) || hasCluster || roots.failures.has('machines');
}

/**
 * Returns the reason why a run cannot use these kubeconfigs, or undefined if it can. If the run is for one `cluster`,
 * at least one of them must belong to it or manage it.
 */
export function validateProofs(proofs: readonly Proof[], cluster: string | undefined): string | undefined {
  const refusal = proofs.find((proof) => proof.refusal)?.refusal;
  if (refusal !== undefined || cluster === undefined || !proofs.length) return refusal;
  const mayServe = ({ cluster: owner, manages, roots }: Proof): boolean =>
    owner === cluster || manages.has(cluster) || !roots.read.has('identity');
  if (proofs.some(mayServe)) return undefined;
  const descriptions = proofs.map(({ roots, name = 'a management cluster' }) => `${roots.source} is for ${name}`);
  return `none of the kubeconfigs is for cluster ${cluster}: ${descriptions.join(', ')}`;
}
