// Which of a cluster's resources get the tag of `keep` or `extend`, and whether a scan shows the cluster protected.
import { groupBy, KEEP_KEY, type Kind, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isUnkept } from '../guards/memory.ts';
import { findProtections, findStrongest, isKeep } from '../guards/protection.ts';
import { isMachine, listNames } from '../inventory.ts';
import { hasKeepTag, keepsWholeCluster, listLabelValues, WHOLE_CLUSTER } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Report } from '../reports/model.ts';
import { parseExpiry } from '../sweep/facts.ts';
import { isoSeconds } from '../time.ts';

/** What a cluster's owner asks for. `until` is in milliseconds since 1970, and is a whole second. */
export type Change = { command: 'extend'; until: number } | { command: 'keep' | 'unkeep' };

/** The cluster that a command names, as one scan shows it. */
export interface Subject {
  ownership: Ownership;
  cluster: string;
  kinds: readonly Kind[];
  /** Its death is proved, so no controller runs inside it. A stopped cluster may be started again. */
  isDead: boolean;
}

/** Resources to try in turn, until `wanted` of them have the tag. */
export interface CandidateList {
  candidates: Resource[];
  wanted: number;
}

export interface Candidates {
  usual: CandidateList[];
  /** For when one of the usual choices gets no tag. */
  byKind: CandidateList[];
}

/** Without a value, the key comes off. */
export function toLabel(change: Change): { key: string; value?: string } {
  if (change.command === 'extend') return { key: NOT_BEFORE_KEY, value: isoSeconds(change.until) };
  return { key: KEEP_KEY, value: change.command === 'keep' ? WHOLE_CLUSTER : undefined };
}

const listOwn = (ownership: Ownership, cluster: string): Resource[] =>
  ownership.listMembers(cluster).filter(standsAlone);

/** A mark on one volume is there for the sake of that data, so it is not the cluster's. */
const sparesCluster = (one: Resource): boolean => keepsWholeCluster(one) || (!!one.role && hasKeepTag(one.labels));

export function hasChange(one: Resource, change: Change): boolean {
  if (change.command !== 'extend') return change.command === 'keep' ? keepsWholeCluster(one) : !sparesCluster(one);
  return listLabelValues(one.labels, NOT_BEFORE_KEY).some((value) => (parseExpiry(value) ?? 0) >= change.until);
}

/** Whether a tag of ours on this resource would last, and would not upset its producer. */
export function isSafeToTag({ tagHazard }: Resource, { isDead }: Subject): boolean {
  return !tagHazard || (isDead && tagHazard.endsWithCluster === true);
}

/** A tag that its producer is going to erase protects nothing, so it does not count. */
export function isGranted(subject: Subject, change: Change): boolean {
  const own = listOwn(subject.ownership, subject.cluster);
  if (change.command === 'unkeep') return own.every((one) => hasChange(one, change));
  return own.some((one) => hasChange(one, change) && isSafeToTag(one, subject));
}

/** A rollout replaces a machine together with its ports and disks, and a Service's resources go with the Service. */
function isShortLived(one: Resource): boolean {
  // The resource that stands for a managed cluster counts as a machine, and lasts as long as the cluster.
  if (one.claims.some(({ managedBy }) => managedBy !== undefined)) return false;
  return isMachine(one) || one.purpose?.type === 'machine-part' || one.purpose?.type === 'service';
}

/** The cluster's resources of the kinds that have tags. */
export function listTaggable({ ownership, cluster, kinds }: Subject): Resource[] {
  const names = new Set(kinds.filter(({ labeller }) => labeller).map(({ name }) => name));
  return listOwn(ownership, cluster).filter(({ kind }) => names.has(kind));
}

/**
 * No one failed listing or `--skip` may hide every tag. So two machines get it, since machines are replaced, and something
 * in another service that outlives them. Failing either, one resource of each kind does, so that a run sees a tag wherever
 * it sees more to remove. Only then does data get it: backups carry a volume's tags to other clusters.
 */
export function chooseCandidates(subject: Subject, change: Change): Candidates {
  const { ownership, kinds } = subject;
  const own = listTaggable(subject);
  // An earlier release may have written the tag where it is not safe, so `unkeep` looks everywhere.
  if (change.command === 'unkeep') return { usual: [{ candidates: own, wanted: own.length }], byKind: [] };
  // `unkeep` would lift a mark that somebody has put on one resource, if this took its place.
  const isTaken = (one: Resource): boolean =>
    change.command === 'keep' && hasKeepTag(one.labels) && !sparesCluster(one);
  const rank = (one: Resource): number => {
    if (listLabelValues(one.labels, toLabel(change).key).length) return 0;
    if (one.role === 'network') return 1;
    // Under a gap that hides its parent, it is nobody's, and its mark with it.
    if (ownership.getAttribution(one)?.parents?.length) return 4;
    return one.urgent || one.holdsData ? 2 : 3;
  };
  const free = own
    .filter((one) => ownership.getAttribution(one)?.owners.length === 1 && !isTaken(one) && isSafeToTag(one, subject))
    .sort((a, b) => rank(a) - rank(b));
  const services = new Map(kinds.map(({ name, service }) => [name, service]));
  const machines = free.filter(isMachine);
  const theirs = new Set(machines.map(({ kind }) => services.get(kind)));
  // An index, such as vSphere's tag category, is no substitute for the resources that it points to.
  const apart = free.filter(
    (one) => !one.holdsData && !one.last && !isShortLived(one) && !theirs.has(services.get(one.kind)),
  );
  const lastingFirst = free.toSorted((a, b) => Number(isShortLived(a)) - Number(isShortLived(b)));
  return {
    usual: [
      { candidates: apart, wanted: 1 },
      { candidates: machines, wanted: 2 },
    ],
    byKind: [...groupBy(lastingFirst, ({ kind }) => kind).values()].map((candidates) => ({ candidates, wanted: 1 })),
  };
}

/** The resource beside which to create a holder for the tag, if the cluster has no safe resource and the cloud can. */
export function findPlaceForHolder(subject: Subject): Resource | undefined {
  const { ownership, kinds } = subject;
  const own = listTaggable(subject);
  // A failed listing may hide a safe resource, such as the holder from an earlier run.
  if (ownership.inventory.gaps.length || own.some((one) => isSafeToTag(one, subject))) return undefined;
  return own.find(({ kind }) => kinds.some(({ name, createTagHolder }) => name === kind && createTagHolder));
}

/** Why no resource of the cluster can take the tag, and what its owner can do instead. */
export function explainNoSafeResource(subject: Subject): string[] {
  const { cluster } = subject;
  const unsafe = listTaggable(subject).filter((one) => !isSafeToTag(one, subject));
  const rule = `add the keep rule ${JSON.stringify({ cluster })} to the config of the sweep, or ask its operator to`;
  if (!unsafe.length) return [`nothing was written, because no resource of ${cluster} can take the tag; ${rule}`];
  const remedies = new Set(unsafe.flatMap(({ tagHazard }) => tagHazard?.remedy ?? []));
  const byReason = groupBy(unsafe, ({ tagHazard }) => tagHazard?.reason ?? '');
  return [
    `nothing was written, because the tag is not safe on any resource of ${cluster}`,
    ...[...byReason].map(([reason, resources]) => `${listNames(resources)}: ${reason}`),
    `to protect the cluster, ${rule}`,
    ...[...remedies].map((remedy) => `another way: ${remedy}`),
  ];
}

/** Whether every tag that is safe is on a resource that the cluster replaces in the ordinary course of its life. */
export function isLostInRollout(subject: Subject, change: Change): boolean {
  if (subject.isDead || change.command === 'unkeep') return false;
  return listOwn(subject.ownership, subject.cluster)
    .filter((one) => hasChange(one, change) && isSafeToTag(one, subject))
    .every(isShortLived);
}

/** The kinds of which one resource still needs the tag. */
export function listUncoveredKinds({ usual, byKind }: Candidates, hasTag: (one: Resource) => boolean): CandidateList[] {
  const isUncovered = ({ candidates }: CandidateList): boolean => !candidates.some(hasTag);
  return usual.some(isUncovered) ? byKind.filter(isUncovered) : [];
}

/** What a sweep would make of the cluster's marks. */
export function describeProtection(
  ownership: Ownership,
  cluster: string,
  now: number,
): Pick<Report, 'kept' | 'notBefore'> {
  const protections = findProtections(ownership, cluster, now);
  const until = findStrongest(protections.filter((protection) => protection.until !== undefined))?.until;
  return { kept: protections.find(isKeep)?.reason, notBefore: until === undefined ? undefined : isoSeconds(until) };
}

/**
 * A sweep remembers a keep tag that has vanished, so `unkeep` leaves `cloudreap-keep=false` on one resource. These are the
 * candidates for it, best first. There are none if no keep tag is being removed and the cluster has that value already.
 */
export function listUnkeepCandidates(subject: Subject): Resource[] {
  const own = listOwn(subject.ownership, subject.cluster);
  if (!own.some(sparesCluster) && own.some(isUnkept)) return [];
  const { usual, byKind } = chooseCandidates(subject, { command: 'keep' });
  const candidates = new Set([...usual, ...byKind].flatMap((choice) => choice.candidates));
  // A sweep heeds only a value that is new to it.
  return [...candidates].filter((one) => !isUnkept(one));
}
