// Matches the Cluster objects of Cluster API's management clusters to the clusters in a scan, and remembers them.
//
// `clusterctl move` pauses a Cluster and deletes it within minutes while its machines keep running, so a sweep usually
// sees only that the object is gone. A real deletion removes the machines before the Cluster. So a Cluster that vanishes
// and leaves machines counts as moved, unless a pass saw that it was being deleted.
// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/cmd/clusterctl/client/cluster/mover.go
import { append, groupBy } from '../../plugin/index.ts';
import { listMachines } from '../audit/summary.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { createMachineFinder } from '../prune/proof.ts';

/**
 * From the most to the least protective. `paused` stands for every state in which deleting the object does not delete the
 * cluster.
 */
export const CLUSTER_OBJECT_STATES = ['paused', 'active', 'deleting'] as const;

/** What a sweep remembers of one Cluster. */
export interface ClusterObjectRecord {
  /** Its namespace and name, which a move normally keeps. Its uid changes. */
  object: string;
  state: (typeof CLUSTER_OBJECT_STATES)[number];
  /** Every id, in lower case, under which a cloud may know its resources. */
  names: string[];
  /** The project in which it was last seen, if the target now logs in to another. */
  place?: string;
}

/** A Cluster that a management cluster lists. */
export interface ListedCluster extends Omit<ClusterObjectRecord, 'place'> {
  /** The provider ids of its Machines and MachinePools. */
  providerIds: readonly string[];
}

export interface ClusterObjectFacts {
  records: readonly ClusterObjectRecord[];
  listed: readonly ListedCluster[];
  /** Whether every live source was read. One that was not may list the same Cluster in another state. */
  isComplete: boolean;
  /** This is absent if the cloud could not be scanned. */
  ownership?: Ownership;
  place?: string;
}

export interface MatchedClusterObjects {
  /** The records to store. */
  records: ClusterObjectRecord[];
  /** Why each cluster whose Cluster is listed is wanted, by its id in lower case. */
  listed: Map<string, string>;
  /** The same for each cluster whose Cluster has vanished, and that may have been moved. */
  vanished: Map<string, string>;
}

export function matchClusterObjects(facts: ClusterObjectFacts): MatchedClusterObjects {
  const matched: MatchedClusterObjects = { records: [], listed: new Map(), vanished: new Map() };
  const { listed, isComplete, ownership, place } = facts;
  if (!listed.length && !facts.records.length) return matched;
  const byName = indexClusters(ownership);
  const listedObjects = new Set(listed.map(({ object }) => object));
  const isFullScan = ownership !== undefined && !ownership.inventory.gaps.length;
  const hasMachines = (id: string): boolean => ownership !== undefined && listMachines(ownership, id).length > 0;
  const vanishedKeys = new Set<string>();
  for (const record of updateRecords(facts)) {
    const { object, state, names } = record;
    const clusters = names.flatMap((name) => byName.get(name) ?? []);
    const canForget = isFullScan && (record.place ?? place) === place;
    const protect = (reasons: Map<string, string>, reason: string): void => {
      for (const id of [...names, ...clusters]) reasons.set(id.toLowerCase(), reason);
    };
    if (listedObjects.has(object)) protect(matched.listed, `it is listed in Cluster API's Cluster ${object}`);
    // A source that could not be read may still list the Cluster. No cluster is chosen until it has been read.
    else if (isComplete) {
      // CI can use one name in a new namespace for each job. One record is enough to protect that name.
      const key = `${state} ${clusters.join(' ')}`;
      if (state === 'deleting' || (canForget && vanishedKeys.has(key))) continue;
      vanishedKeys.add(key);
      if (state === 'paused' || clusters.some(hasMachines)) protect(matched.vanished, explainVanished(record));
    }
    if (clusters.length && isFullScan) matched.records.push({ object, state, names });
    else if (!canForget) matched.records.push(record);
  }
  return matched;
}

function explainVanished({ object, state }: ClusterObjectRecord): string {
  const when = state === 'paused' ? 'after it was paused' : 'but its machines still exist';
  return `its Cluster ${object} has vanished ${when}, so it may have been moved to another management cluster`;
}

/** Azure calls a cluster `<name>@<resource group>` if the target has picked another one with the same name. */
function indexClusters(ownership: Ownership | undefined): Map<string, string[]> {
  const byName = new Map<string, string[]>();
  for (const cluster of ownership?.clusters() ?? []) {
    const id = cluster.toLowerCase();
    for (const name of new Set([id, id.replace(/@.*/, '')])) append(byName, name, cluster);
  }
  return byName;
}

/** Adds what is listed now to the records. A record keeps its earlier names, because a move deletes the Machines first. */
function updateRecords({ records, listed, isComplete, ownership }: ClusterObjectFacts): ClusterObjectRecord[] {
  const findMachine = ownership && createMachineFinder(ownership.inventory);
  // The owner of a Machine's server is the cluster, whatever it is called. Its id can come from a tag of the user's, or
  // from the namespace that the Cluster had before a move.
  const listOwners = (providerId: string): string[] => {
    const machine = findMachine?.({ providerId });
    return (machine && ownership?.getAttribution(machine)?.owners.map((id) => id.toLowerCase())) ?? [];
  };
  const byObject = new Map(records.map((record) => [record.object, record]));
  // Two management clusters can list the same Cluster, during a move or after a backup was restored.
  for (const [object, copies] of groupBy(listed, (copy) => copy.object)) {
    const earlier = byObject.get(object);
    const states = [...copies, ...(earlier && !isComplete ? [earlier] : [])].map(({ state }) => state);
    const names = copies.flatMap((copy) => [...copy.names, ...copy.providerIds.flatMap(listOwners)]);
    byObject.set(object, {
      object,
      state: CLUSTER_OBJECT_STATES.find((state) => states.includes(state)) ?? 'paused',
      names: [...new Set([...(earlier?.names ?? []), ...names])],
      place: earlier?.place,
    });
  }
  return [...byObject.values()];
}

/**
 * Whether Cluster API created the cluster and goes on managing it. That a management cluster does not list any other
 * cluster proves nothing. OpenShift's installer uses Cluster API only while it installs.
 */
export function isManagedByClusterApi(ownership: Ownership, cluster: string): boolean {
  const producers = new Set(ownership.listMembers(cluster).map(({ producer }) => producer));
  return producers.has('cluster-api') && !producers.has('installer') && !producers.has('machine-api');
}
