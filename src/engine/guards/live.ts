import type { Liveness } from '../../core/guards/facts.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { messageOf } from '../../plugin/index.ts';
import { SweepState } from './sweep-state.ts';
import { type GuardPorts, type LiveReading, describeUnreadSource } from './ports.ts';

/**
 * Reads the live sources, and adds the clusters that Hive was told to preserve and those that Cluster API may have
 * moved. It records in `state` what later passes need for that, and which Kubernetes clusters answered.
 * Without `ownership` the lists are not validated, which suits a caller that only needs that record.
 */
export async function readLiveness(
  ports: GuardPorts,
  state: SweepState,
  signal: AbortSignal,
  ownership?: Ownership,
): Promise<Liveness> {
  const { wanted, preserve, oddLists, clusterObjects, hubs, errors } = await ports.readLive(signal);
  errors.push(...hubs.flatMap((hub) => state.refuseHub(hub) ?? []).map(describeUnreadSource));
  // A source that could not be read may list the same id as preserved, so no id is forgotten after an error.
  state.notePreserved(errors.length ? new Map([...preserve].filter(([, flag]) => flag)) : preserve);
  let shared: SweepState | undefined;
  try {
    if (ports.sharedDocuments) shared = await SweepState.load(ports.sharedDocuments);
  } catch (error) {
    errors.push(messageOf(error));
  }
  const states = shared ? [state, shared] : [state];
  for (const { preserved, doubt } of states) {
    for (const id of preserved)
      if (!wanted.has(id))
        wanted.set(id, 'its ClusterDeployment in Hive had preserveOnDelete set, or was being relocated');
    if (doubt) errors.push(doubt);
  }
  // A new project's own state knows no hub yet, so the hubs are checked against the shared state too.
  if (shared) errors.push(...hubs.flatMap((hub) => shared.refuseHub(hub) ?? []).map(describeUnreadSource));
  const { listed, vanished } = state.noteClusterObjects(clusterObjects, !errors.length, ownership);
  for (const [id, reason] of listed) if (!wanted.has(id)) wanted.set(id, reason);
  const unlisted = [...vanished].filter(([id]) => !wanted.has(id));
  for (const [id, reason] of unlisted) wanted.set(id, reason);
  if (ownership) errors.push(...(await validateLiveLists(ports, oddLists, ownership, signal)));
  return {
    wanted,
    possiblyMoved: new Set(unlisted.map(([id]) => id)),
    errors: errors.map((error) => ports.redact(error)),
  };
}

/**
 * Returns an error for each list that has neither an infra id nor the name of a known cluster. Such a list may hold an
 * error message, a heading or display names, and would make every cluster look unwanted.
 */
async function validateLiveLists(
  ports: GuardPorts,
  lists: LiveReading['oddLists'],
  ownership: Ownership,
  signal: AbortSignal,
): Promise<string[]> {
  const filterUnmatched = (clusters: readonly string[], among: typeof lists): typeof lists => {
    const known = new Set(clusters.map((cluster) => cluster.toLowerCase()));
    return among.filter(({ entries }) => !entries.some((entry) => known.has(entry)));
  };
  const here = filterUnmatched([...ownership.clusters(), ...ownership.names.listControllerAliases()], lists);
  const others = here.length ? await ports.readOthers({ scope: 'config' }, signal) : [];
  const elsewhere = others.flatMap((place) => place.ownership?.clusters() ?? []);
  return filterUnmatched(elsewhere, here).map(({ name }) =>
    describeUnreadSource(
      `${name} does not list any infra id or any cluster that was found. If no cluster is in use, set its content to []`,
    ),
  );
}
