import type { Liveness } from '../../core/guards/facts.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import { messageOf } from '../../plugin/index.ts';
import { SweepState } from './sweep-state.ts';
import { type GuardPorts, type LiveReading, describeUnreadSource } from './ports.ts';

/**
 * Reads the live sources, adds the clusters that Hive was told to preserve, and notes both in `state`. Without
 * `ownership` nothing is judged, and only the ids to preserve matter.
 */
export async function readLiveness(
  ports: GuardPorts,
  state: SweepState,
  signal: AbortSignal,
  ownership?: Ownership,
): Promise<Liveness> {
  const { wanted, preserve, oddLists, hubs, errors } = await ports.readLive(signal);
  errors.push(...hubs.flatMap((hub) => state.refuseHub(hub) ?? []).map(describeUnreadSource));
  // A source that was not read may hold the same id with the flag set.
  state.notePreserved(errors.length ? new Map([...preserve].filter(([, flag]) => flag)) : preserve);
  const shared =
    ports.sharedDocuments &&
    (await SweepState.load(ports.sharedDocuments).catch((error: unknown) => void errors.push(messageOf(error))));
  for (const { preserved, doubt } of shared ? [state, shared] : [state]) {
    for (const id of preserved)
      if (!wanted.has(id)) wanted.set(id, 'Hive had it with preserveOnDelete, or was relocating it');
    if (doubt) errors.push(doubt);
  }
  // A project that is new has met no hub yet.
  if (shared) errors.push(...hubs.flatMap((hub) => shared.refuseHub(hub) ?? []).map(describeUnreadSource));
  if (ownership) errors.push(...(await validateLiveLists(ports, oddLists, ownership, signal)));
  return { wanted, errors: errors.map((error) => ports.redact(error)) };
}

/** An error message, a heading or names in place of ids would read as a list that holds none of the clusters. */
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
  const here = filterUnmatched([...ownership.clusters(), ...ownership.names.listBorrowedNames()], lists);
  const others = here.length ? await ports.readOthers({ scope: 'config' }, signal) : [];
  const elsewhere = others.flatMap((place) => place.ownership?.clusters() ?? []);
  return filterUnmatched(elsewhere, here).map(({ name }) =>
    describeUnreadSource(
      `${name} names no cluster that was found, and holds no infra id; to say that none is live, put [] in it`,
    ),
  );
}
