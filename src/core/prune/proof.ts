// Whose each kubeconfig is. A name can be copied or overwritten, so the machines behind its Nodes decide.
import type { Resource } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import { isNamespacedFormOf } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type ClusterName, parseProviderId, type Member, type Roots } from './roots.ts';

export interface Proof {
  roots: Roots;
  /** The cluster of this scan whose API server it is. */
  cluster?: string;
  /** For each cluster of this scan that has Machines in it, their Cluster API cluster if they have one. */
  manages: Map<string, ClusterName | undefined>;
  /** The machines of this scan that are its Nodes. */
  nodeMachines: Resource[];
  /** What it calls itself. */
  name?: string;
  /** The Cluster API cluster that its Nodes name. */
  upstream?: ClusterName;
  /** Why it is of no use here. It is absent too where a gap leaves that open. */
  refusal?: string;
}

export function isNamed(id: string, { namespace, name }: ClusterName): boolean {
  return id === `${namespace}-${name}` || id === name;
}

export function proveKubeconfigs(ownership: Ownership, readings: readonly Roots[]): Proof[] {
  const byId = new Map<string, Resource>();
  for (const resource of readings.length ? ownership.inventory.resources() : []) {
    if (!isMachine(resource)) continue;
    for (const id of [resource.id, ...(resource.purpose?.names ?? [])]) byId.set(id.toLowerCase(), resource);
  }
  const findMachine = ({ providerId = '' }: Member): Resource | undefined =>
    parseProviderId(providerId).flatMap((id) => byId.get(id) ?? [])[0];
  const ownersOf = (member: Member): readonly string[] => {
    const machine = findMachine(member);
    return (machine && ownership.getAttribution(machine)?.owners) ?? [];
  };
  return readings.map((roots) => {
    const manages: Proof['manages'] = new Map();
    for (const machine of roots.machines) for (const owner of ownersOf(machine)) manages.set(owner, machine.cluster);
    const upstream = roots.nodes.find(({ cluster }) => cluster)?.cluster;
    const name = roots.infraId ?? (upstream && `${upstream.namespace}-${upstream.name}`);
    const nodeMachines = roots.nodes.flatMap((node) => findMachine(node) ?? []);
    const proof = { roots, manages, upstream, name, nodeMachines };
    if (!roots.read.has('identity')) return proof;
    const owners = [...new Set(roots.nodes.flatMap(ownersOf))];
    const refusal = whyNot(roots, owners, upstream);
    if (refusal === undefined) return { ...proof, cluster: owners[0], name: owners[0] };
    const mayManage = roots.expected === undefined && !owners.length && managesAny(ownership, proof);
    return mayManage ? proof : { ...proof, refusal: `${roots.source} ${name ? `is for ${name}, and ` : ''}${refusal}` };
  });
}

function whyNot(roots: Roots, owners: readonly string[], upstream: ClusterName | undefined): string | undefined {
  const [owner, other] = owners;
  if (!roots.nodes.length) return 'has no Node to prove whose it is';
  if (owner === undefined) return "has no Node that is a cluster's machine here";
  if (other !== undefined) return `has Nodes of ${owners.join(' and ')}`;
  const agrees = (id: string | undefined): boolean => id === undefined || id.toLowerCase() === owner.toLowerCase();
  const isItsName =
    roots.infraId === undefined && upstream
      ? isNamespacedFormOf(owner, upstream.name) || owner === upstream.name
      : agrees(roots.infraId);
  if (!isItsName) return `has the machines of ${owner} as its Nodes`;
  return agrees(roots.expected) ? undefined : `is not for ${roots.expected}`;
}

function managesAny(ownership: Ownership, { roots, manages }: Pick<Proof, 'roots' | 'manages'>): boolean {
  const ids = ownership.clusters();
  const hasCluster = roots.clusters.some((cluster) => ids.some((id) => isNamed(id, cluster)));
  return [...manages.values()].some(Boolean) || hasCluster || roots.failures.has('machines');
}

/** Why these kubeconfigs cannot serve a run, which may be for one cluster. */
export function validateProofs(proofs: readonly Proof[], cluster: string | undefined): string | undefined {
  const refusal = proofs.find((proof) => proof.refusal)?.refusal;
  if (refusal !== undefined || cluster === undefined || !proofs.length) return refusal;
  const mayServe = ({ cluster: owner, manages, roots }: Proof): boolean =>
    owner === cluster || manages.has(cluster) || !roots.read.has('identity');
  if (proofs.some(mayServe)) return undefined;
  const whose = proofs.map(({ roots, name = 'a management cluster' }) => `${roots.source} is for ${name}`);
  return `no kubeconfig is for ${cluster}: ${whose.join(', ')}`;
}
