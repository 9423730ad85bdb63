// What was read from a Kubernetes API server, as plain data. Its objects are the roots of the garbage collection: a
// cloud resource that one of them refers to is never an orphan.
import type { Gap, Purpose, Resource } from '../../plugin/index.ts';

/**
 * A group of Kubernetes lists that are read together. Every verdict needs `identity`, `infrastructure` and `services`.
 */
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
  /** The recorded ids, in lower case. */
  ids: readonly string[];
  addresses: readonly string[];
  /** The names that show that a resource was created for this object, and not moved to it from another. */
  madeAs: readonly string[];
}

/** What was read from one API server at one time. */
export interface Roots {
  /** The name of the kubeconfig, for use in messages. */
  source: string;
  /** The cluster that the kubeconfig belongs to, according to Hive. */
  expected?: string;
  /** OpenShift's `infrastructureName`. */
  infraId?: string;
  /** The uid of the namespace kube-system. */
  uid?: string;
  /** The `resourceVersion` of the list of Services. */
  resourceVersion?: string;
  nodes: Member[];
  machines: Member[];
  clusters: (ClusterName & { paused: boolean; installing: boolean })[];
  /** Whether OpenShift has yet to finish its first rollout. It is undefined if the cluster does not report that. */
  installing?: boolean;
  /** Maps each id, name and address, in lower case, to an object that mentions it. */
  references: Map<string, string>;
  /** The objects that have recorded an id, keyed by their names in lower case. Those names are not in `references`. */
  bindings: Map<string, Binding[]>;
  /** The subjects that were read in full. */
  read: Set<Subject>;
  /**
   * The error for each subject that could not be read. A subject that is neither here nor in `read` was not requested,
   * or the cluster has no such objects.
   */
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

/**
 * Returns the lookup key for a PersistentVolumeClaim. Only the start of the uid is used, because a provisioner may drop
 * the dashes and truncate it.
 */
export function toClaimWord(uid: string): string {
  return `claim ${uid.toLowerCase().slice(0, 8)}`;
}

/** Lists the ids and names by which an object in any cluster could refer to a resource. */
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

/** Lists the resource ids that a `providerID` may refer to. For a machine in a scale set, they include the set's id. */
export function parseProviderId(providerId: string): string[] {
  const path = providerId.toLowerCase().replace(/^[a-z]+:\/\//, '');
  return [path, path.replace(/\/virtualmachines\/\d+$/, ''), path.slice(path.lastIndexOf('/') + 1)];
}
