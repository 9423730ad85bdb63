// Turns a cluster's objects and record, and those of its neighbours, into the request for a cleanup.
import { listControllerNames } from '../core/ask/records.ts';
import { checkClusterId, isDefaultName } from '../core/names/cluster-id.ts';
import { parseAliases } from '../kubernetes/cluster-api.ts';
import type { Target } from '../engine/target.ts';
import type { CleanupRequest } from '../operations/cleanup.ts';
import { hasFinalizer, readAnnotation, retainsVolumes } from './decide.ts';
import { ALIAS, JANITOR_VOLUMES_POLICY } from './names.ts';
import { formatPath, type InfraObject, isDeleting, type WholeSubject } from './objects.ts';
import { getPlatform } from './platforms/index.ts';
import { type ClusterRecord, isCurrentAt, readRecord } from './record.ts';
import type { Work } from './work.ts';

const MAX_ALIASES = 10;

/** The cache replaces an object whenever it changes, so each version's record is decoded only once. */
const decoded = new WeakMap<InfraObject, ClusterRecord | undefined>();

interface Neighbour {
  other: WholeSubject;
  theirs?: ClusterRecord;
}

export function buildRequest(
  subject: WholeSubject,
  record: ClusterRecord,
  target: Target,
  work: Work,
  withNeighbours = true,
): CleanupRequest {
  const platform = getPlatform(subject.infra);
  const cluster = platform.getClusterId(subject);
  const given = listGivenAliases(subject).map((alias) => checkClusterId(alias, `name in ${ALIAS}`));
  if (given.length > MAX_ALIASES) throw new Error(`the annotation ${ALIAS} has more than ${MAX_ALIASES} names`);
  const neighbours = withNeighbours ? listNeighbours(subject, target, work) : [];
  const twin = neighbours.find(
    ({ other }) =>
      !isDeleting(other.cluster) &&
      platform.getClusterId(other) === cluster &&
      platform.getScope?.(other) === platform.getScope?.(subject),
  );
  const { deletionTimestamp } = subject.cluster.metadata;
  const endedAt = deletionTimestamp === undefined ? work.api.client.now() : Date.parse(deletionTimestamp);
  return {
    cluster,
    label: formatPath(subject.cluster),
    referrers: record.referrers,
    isOutdated: !isCurrentAt(record, endedAt, work.settings.recordIntervalMs),
    nodes: record.nodes,
    aliases: listNames(subject, record),
    volumeNames: record.cloud?.volumeNames ?? [],
    sharedNames: new Set(neighbours.flatMap(({ other, theirs }) => listNames(other, theirs))),
    others: neighbours.flatMap(({ theirs }) => (theirs ? { ...theirs, label: theirs.cluster } : [])),
    isProviderWorking: hasFinalizer(subject.infra, platform.finalizer),
    keep: work.settings.keep,
    protections: record.protections,
    retainsData: retainsVolumes(subject) ? `is retained because ${JANITOR_VOLUMES_POLICY} is not delete` : undefined,
    wanted: twin && `the Cluster ${formatPath(twin.other.cluster)} has the same id, ${cluster}`,
    findOtherCreator: createCreatorFinder(subject, record, neighbours),
    ignoresMachine: (machine) => platform.ignoresMachine?.(machine, subject) ?? false,
  };
}

function listGivenAliases(subject: WholeSubject): string[] {
  return parseAliases(readAnnotation(subject, ALIAS));
}

/** Until the cloud has shown which name the cluster's controllers use, it is taken to be the Cluster's own. */
function listNames(subject: WholeSubject, record: ClusterRecord | undefined): string[] {
  const known = [...listGivenAliases(subject), ...(record?.cloud?.serviceNames ?? [])];
  return (known.length ? known : [subject.cluster.metadata.name]).filter((name) => !isDefaultName(name));
}

/** A PersistentVolume can name any volume, as a copied manifest does, and the volume's own cluster may have no record. */
function createCreatorFinder(
  subject: WholeSubject,
  record: ClusterRecord,
  neighbours: readonly Neighbour[],
): CleanupRequest['findOtherCreator'] {
  const platform = getPlatform(subject.infra);
  const listOwnNames = (one: WholeSubject): string[] => [
    one.cluster.metadata.name,
    platform.getClusterId(one),
    ...listGivenAliases(one),
  ];
  const ours = new Set([...listOwnNames(subject), ...listNames(subject, record)]);
  // A driver writes one name, so several clusters may share a name that is on all of their volumes.
  const [soleName] = record.cloud?.volumeNames.length === 1 ? record.cloud.volumeNames : [];
  const byName = new Map<string, string>();
  const byScope = new Map<string | undefined, string>();
  for (const { other, theirs } of neighbours) {
    const learnt = (theirs?.cloud?.volumeNames ?? []).filter((name) => name !== soleName);
    for (const name of [...listOwnNames(other), ...learnt])
      if (!ours.has(name) && !isDefaultName(name)) byName.set(name, formatPath(other.cluster));
    const scope = platform.getScope?.(other);
    if (scope !== platform.getScope?.(subject)) byScope.set(scope, formatPath(other.cluster));
  }
  return (resource) => {
    const [named] = listControllerNames(resource).flatMap((name) => byName.get(name) ?? []);
    return named ?? byScope.get(platform.getResourceScope?.(resource));
  };
}

/** Lists the other clusters that are, or may be, in the same project, subscription or vCenter. */
function listNeighbours({ infra }: WholeSubject, target: Target, { cache }: Work): Neighbour[] {
  return cache.listInfra().flatMap((one) => {
    const { cluster } = one.kind === infra.kind && one.metadata.uid !== infra.metadata.uid ? cache.getSubject(one) : {};
    if (!cluster) return [];
    const other = { infra: one, cluster };
    if (!decoded.has(one)) decoded.set(one, readIfPossible(other));
    const theirs = decoded.get(one);
    return theirs?.cloud && theirs.cloud.place.id !== target.description.id ? [] : { other, theirs };
  });
}

/** One tenant's damaged record must not block the others. That cluster then counts as one without a record. */
function readIfPossible(subject: WholeSubject): ClusterRecord | undefined {
  try {
    return readRecord(subject);
  } catch {
    return undefined;
  }
}
