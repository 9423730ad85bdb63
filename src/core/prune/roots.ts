// What Kubernetes says, as plain facts. Its objects are the roots of the garbage collection.
import type { Gap, Purpose, Resource } from '../../plugin/index.ts';

/** The lists that are read together. `identity`, `infrastructure` and `services` are needed for any verdict. */
export type Subject = 'identity' | 'machines' | 'infrastructure' | 'services' | 'data' | 'copies';

/** A Cluster API cluster. */
export interface ClusterName {
  namespace: string;
  name: string;
}

/** A Node or a Machine. */
export interface Member {
  name: string;
  providerId?: string;
  cluster?: ClusterName;
}

/** An object that has recorded the id or the address of the resource that it uses. */
export interface Binding {
  object: string;
  /** The type of that resource. */
  type: Purpose['type'];
  /** In lower case. */
  ids: readonly string[];
  addresses: readonly string[];
  /** Those of its names that show that a resource was made for this very object, and not moved to it. */
  madeAs: readonly string[];
}

/** One reading of one API server. */
export interface Roots {
  /** The kubeconfig, for messages. */
  source: string;
  /** The cluster that Hive says it is for. */
  expected?: string;
  /** OpenShift's `infrastructureName`. */
  infraId?: string;
  /** Of the namespace kube-system. */
  uid?: string;
  /** Of the list of Services. */
  resourceVersion?: string;
  nodes: Member[];
  machines: Member[];
  clusters: (ClusterName & { paused: boolean; installing: boolean })[];
  /** Whether OpenShift has yet to finish its first rollout. Undefined where nothing tells. */
  installing?: boolean;
  /** For each id, name and address in lower case, an object that holds it. */
  references: Map<string, string>;
  /** By their names in lower case, the objects that have recorded an id. Those names are not in `references`. */
  bindings: Map<string, Binding[]>;
  /** The subjects that were read in full. */
  read: Set<Subject>;
  /** Why others were not. One that is in neither was not asked for, or the cluster has no such objects. */
  failures: Map<Subject, string>;
}

export const KUBERNETES = 'kubernetes';
export const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

export function listGaps({ source, failures }: Roots): Gap[] {
  return [...failures].map(([subject, message]) => ({
    service: KUBERNETES,
    scope: `${subject} of ${source}`,
    message,
  }));
}

export function toMachineWord(name: string): string {
  return `machine ${name.toLowerCase()}`;
}

/** A provisioner may drop the dashes of a claim's uid and cut it, so its start stands for it. */
export function toClaimWord(uid: string): string {
  return `claim ${uid.toLowerCase().slice(0, 8)}`;
}

/** The words by which any cluster's objects would refer to a resource. */
export function listReferenceWords({ id, name, purpose, role }: Resource): string[] {
  const { type, names = [], machines = [] } = purpose ?? {};
  const own = [id, name, ...names].map((word) => word.toLowerCase()).filter(Boolean);
  const cutUid = type === 'data' ? /-([0-9a-f]{8,32})$/.exec(name)?.[1] : undefined;
  return [
    ...own,
    ...(name.toLowerCase().match(UUID) ?? []),
    ...(cutUid === undefined ? [] : [toClaimWord(cutUid)]),
    ...[...machines, ...(role === 'machine' ? [name] : [])].map(toMachineWord),
  ];
}

/** The ids that a `providerID` may stand for. A scale set's machine stands for its set. */
export function parseProviderId(providerId: string): string[] {
  const path = providerId.toLowerCase().replace(/^[a-z]+:\/\//, '');
  return [path, path.replace(/\/virtualmachines\/\d+$/, ''), path.slice(path.lastIndexOf('/') + 1)];
}
