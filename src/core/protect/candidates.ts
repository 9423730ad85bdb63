// Chooses the resources that `keep` and `extend` write their tag on, and checks whether a scan shows that tag.
import { groupBy, KEEP_KEY, type Kind, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isUnkept } from '../guards/memory.ts';
import { findProtections, findStrongest, isKeep } from '../guards/protection.ts';
import { isMachine, listNames } from '../inventory.ts';
import { hasKeepTag, keepsWholeCluster, listLabelValues, WHOLE_CLUSTER } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Report } from '../reports/model.ts';
import { parseExpiry } from '../sweep/facts.ts';
import { formatIsoSeconds } from '../time.ts';
import { toSentence } from '../words.ts';

export interface Extension {
  command: 'extend';
  /** In milliseconds since 1970, and a whole second. To cancel an extension, this is the current time. */
  until: number;
  /** If this is set, `until` also replaces a later time. Otherwise it can only postpone. */
  mode?: 'shorten' | 'cancel';
}

/** What a cluster's owner asks for. */
export type Change = Extension | { command: 'keep' | 'unkeep' };

export function isShortening(change: Change): change is Extension & Required<Pick<Extension, 'mode'>> {
  return change.command === 'extend' && change.mode !== undefined;
}

/** The cluster that a command names, as one scan shows it. */
export interface Subject {
  ownership: Ownership;
  cluster: string;
  kinds: readonly Kind[];
  /**
   * The cluster is proved dead, so no controller runs inside it. A stopped cluster does not count, because it may be
   * started again.
   */
  isDead: boolean;
}

/** Resources to try in turn, until `wanted` of them have the tag. */
export interface CandidateList {
  candidates: Resource[];
  wanted: number;
}

export interface Candidates {
  /** The first choice: one long-lived resource and two machines. */
  usual: CandidateList[];
  /** The fallback, with one list for each kind. It is used if no resource in one of the usual lists gets the tag. */
  byKind: CandidateList[];
}

/** Returns the tag that the command writes. If it has no value, the tag is removed instead. */
export function toLabel(change: Change): { key: string; value?: string } {
  if (change.command === 'extend') return { key: NOT_BEFORE_KEY, value: formatIsoSeconds(change.until) };
  return { key: KEEP_KEY, value: change.command === 'keep' ? WHOLE_CLUSTER : undefined };
}

const listOwn = (ownership: Ownership, cluster: string): Resource[] =>
  ownership.listMembers(cluster).filter(standsAlone);

/**
 * Whether the resource's keep tag protects the whole cluster. An ordinary keep tag on a volume protects only that data.
 */
const protectsCluster = (one: Resource): boolean => keepsWholeCluster(one) || (!!one.role && hasKeepTag(one.labels));

/** Whether the resource's tags already are as the command wants them. */
export function hasChange(one: Resource, change: Change): boolean {
  if (change.command === 'keep') return keepsWholeCluster(one);
  if (change.command !== 'extend') return !protectsCluster(one);
  const ends = listLabelValues(one.labels, NOT_BEFORE_KEY).map(parseExpiry);
  if (change.mode) return ends.includes(change.until) && ends.every((end = Infinity) => end <= change.until);
  return ends.some((end = 0) => end >= change.until);
}

/** Whether a cloudreap tag on this resource would last, and would not disturb the tool that created the resource. */
export function isSafeToTag({ tagHazard }: Resource, { isDead }: Subject): boolean {
  return !tagHazard || (isDead && tagHazard.endsWithCluster === true);
}

/**
 * Whether the scan shows that the change has taken effect. A tag that the resource's creator will erase protects
 * nothing, so it does not count.
 */
export function isGranted(subject: Subject, change: Change): boolean {
  const own = listOwn(subject.ownership, subject.cluster);
  if (change.command === 'unkeep') return own.every((one) => hasChange(one, change));
  return own.some((one) => hasChange(one, change) && isSafeToTag(one, subject));
}

/**
 * Whether the resource may be replaced while the cluster lives. A rollout replaces a machine together with its ports
 * and disks, and a Service's resources are deleted with the Service.
 */
function isShortLived(one: Resource): boolean {
  // The resource that stands for a managed cluster counts as a machine, and lasts as long as the cluster.
  if (one.claims.some(({ managedBy }) => managedBy !== undefined)) return false;
  return isMachine(one) || one.purpose?.type === 'machine-part' || one.purpose?.type === 'service';
}

/** Lists the cluster's resources of the kinds that can be tagged. */
export function listTaggable({ ownership, cluster, kinds }: Subject): Resource[] {
  const names = new Set(kinds.filter(({ labeller }) => labeller).map(({ name }) => name));
  return listOwn(ownership, cluster).filter(({ kind }) => names.has(kind));
}

/**
 * Chooses where to write the tag, so that no single failed listing or `--skip` can hide every copy of it.
 *
 * Two machines get the tag, because machines are replaced, and so does one long-lived resource in another service. If
 * either is impossible, one resource of each kind gets it, so that a run sees a tag in any listing that shows it
 * something to delete. Only then is data tagged, because backups copy a volume's tags to other clusters.
 */
export function chooseCandidates(subject: Subject, change: Change): Candidates {
  const { ownership, kinds } = subject;
  const own = listTaggable(subject);
  // An earlier release may have written the tag where it is not safe, so `unkeep` looks everywhere.
  if (change.command === 'unkeep') return { usual: [{ candidates: own, wanted: own.length }], byKind: [] };
  // Do not overwrite a keep tag that someone has put on a single resource, because a later `unkeep` would remove it.
  const isTaken = (one: Resource): boolean =>
    change.command === 'keep' && hasKeepTag(one.labels) && !protectsCluster(one);
  // Resources with a lower rank are tried first.
  const rank = (one: Resource): number => {
    if (listLabelValues(one.labels, toLabel(change).key).length) return 0;
    if (one.role === 'network') return 1;
    // If a failed listing hides its parent, this resource has no owner, and its tag then protects no cluster.
    if (ownership.getAttribution(one)?.parents?.length) return 4;
    return one.urgent || one.holdsData ? 2 : 3;
  };
  const eligible = own
    .filter((one) => ownership.getAttribution(one)?.owners.length === 1 && !isTaken(one) && isSafeToTag(one, subject))
    .sort((a, b) => rank(a) - rank(b));
  const services = new Map(kinds.map(({ name, service }) => [name, service]));
  const machines = eligible.filter(isMachine);
  const machineServices = new Set(machines.map(({ kind }) => services.get(kind)));
  // A resource through which the others are found, such as vSphere's tag category, is no substitute for tagging them.
  const longLived = eligible.filter(
    (one) => !one.holdsData && !one.last && !isShortLived(one) && !machineServices.has(services.get(one.kind)),
  );
  const lastingFirst = eligible.toSorted((a, b) => Number(isShortLived(a)) - Number(isShortLived(b)));
  return {
    usual: [
      { candidates: longLived, wanted: 1 },
      { candidates: machines, wanted: 2 },
    ],
    byKind: [...groupBy(lastingFirst, ({ kind }) => kind).values()].map((candidates) => ({ candidates, wanted: 1 })),
  };
}

/**
 * If no resource of the cluster is safe to tag, some clouds can create a new one just to hold the tag. Returns the
 * resource next to which to create it.
 */
export function findNeighbourForHolder(subject: Subject): Resource | undefined {
  const { ownership, kinds } = subject;
  const own = listTaggable(subject);
  // A failed listing may hide a safe resource, such as the holder from an earlier run.
  if (ownership.inventory.gaps.length || own.some((one) => isSafeToTag(one, subject))) return undefined;
  return own.find(({ kind }) => kinds.some(({ name, createTagHolder }) => name === kind && createTagHolder));
}

/** Explains why no resource of the cluster can be tagged, and what its owner can do instead. */
export function explainNoSafeResource(subject: Subject): string[] {
  const { cluster } = subject;
  const unsafe = listTaggable(subject).filter((one) => !isSafeToTag(one, subject));
  const rule = `add the keep rule ${JSON.stringify({ cluster })} to the sweep's config, or ask the sweep's operator to add it`;
  if (!unsafe.length)
    return [`nothing was written, because no resource of ${cluster} can be tagged. To protect the cluster, ${rule}`];
  const remedies = new Set(unsafe.flatMap(({ tagHazard }) => tagHazard?.remedy ?? []));
  const byReason = groupBy(unsafe, ({ tagHazard }) => tagHazard?.reason ?? '');
  return [
    `nothing was written, because the tag is not safe on any resource of ${cluster}`,
    ...[...byReason].map(([reason, resources]) => `the tag is not safe on ${listNames(resources)}: ${reason}`),
    `to protect the cluster, ${rule}`,
    ...[...remedies].map((remedy) => `there is another way to protect it. ${toSentence(remedy)}`),
  ];
}

/** Whether a rollout could remove the protection, because every safe tag is on a short-lived resource. */
export function isLostInRollout(subject: Subject, change: Change): boolean {
  if (subject.isDead || change.command === 'unkeep') return false;
  return listOwn(subject.ownership, subject.cluster)
    .filter((one) => hasChange(one, change) && isSafeToTag(one, subject))
    .every(isShortLived);
}

/**
 * Lists the kinds of which one resource still needs the tag. There are none if each of the usual lists has a tagged
 * resource.
 */
export function listUncoveredKinds({ usual, byKind }: Candidates, hasTag: (one: Resource) => boolean): CandidateList[] {
  const isUncovered = ({ candidates }: CandidateList): boolean => !candidates.some(hasTag);
  return usual.some(isUncovered) ? byKind.filter(isUncovered) : [];
}

/** Describes the protection that a sweep would find in this scan. */
export function describeProtection(
  ownership: Ownership,
  cluster: string,
  now: number,
): Pick<Report, 'kept' | 'notBefore'> {
  const protections = findProtections(ownership, cluster, now);
  const until = findStrongest(protections.filter((protection) => protection.until !== undefined))?.until;
  return {
    kept: protections.find(isKeep)?.reason,
    notBefore: until === undefined ? undefined : formatIsoSeconds(until),
  };
}

/**
 * A sweep remembers a keep tag that has vanished, so `unkeep` writes `cloudreap-keep=false` on one resource. This lists
 * the candidates for that tag, best first. There are none if no keep tag is being removed and the cluster already has
 * that value.
 */
export function listUnkeepCandidates(subject: Subject): Resource[] {
  const own = listOwn(subject.ownership, subject.cluster);
  if (!own.some(protectsCluster) && own.some(isUnkept)) return [];
  const { usual, byKind } = chooseCandidates(subject, { command: 'keep' });
  const candidates = new Set([...usual, ...byKind].flatMap((choice) => choice.candidates));
  // A sweep ignores the value on a resource that already had it.
  return [...candidates].filter((one) => !isUnkept(one));
}
