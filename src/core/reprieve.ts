// An owner's say over a sweep: which resources bear the mark, and what then holds.
import { groupBy, KEEP_KEY, type Kind, NOT_BEFORE_KEY, type Resource } from '../plugin/index.ts';
import { standsAlone } from './audit/summary.ts';
import { isUnkept } from './guards/memory.ts';
import { findProtections, findStrongest, isKeep } from './guards/protection.ts';
import { isMachine } from './inventory.ts';
import { bearsKeepMark, keepsWholeCluster, labelValues, WHOLE_CLUSTER } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';
import type { ClusterReport, ResourceReport } from './plan/result.ts';
import { parseExpiry } from './sweep/facts.ts';
import { isoSeconds } from './time.ts';

/** `until` is in milliseconds since 1970, and a whole second. */
export type Wish = { command: 'extend'; until: number } | { command: 'keep' | 'unkeep' };

/** `--format json` prints it as it is. */
export interface ReprieveReport extends Pick<ClusterReport, 'schemaVersion' | 'cluster' | 'target' | 'gaps' | 'notes'> {
  type: 'reprieve';
  command: Wish['command'];
  /** `done` and `unchanged` mean that a scan shows what was asked for. */
  outcome: 'done' | 'unchanged' | 'incomplete' | 'blocked';
  exitCode: 0 | 1 | 3;
  /** Why no sweep takes it at all, if so. */
  kept?: string;
  /** No sweep takes it before then. */
  notBefore?: string;
  resources: (Pick<ResourceReport, 'key' | 'kind' | 'id' | 'name' | 'reason'> & { state: 'written' | 'failed' })[];
}

/** Resources to try in turn, until `wanted` of them are as wished. */
export interface Choice {
  candidates: Resource[];
  wanted: number;
}

export interface Bearers {
  usual: Choice[];
  /** For when one of the usual choices has no bearer. */
  byKind: Choice[];
}

/** Without a value, the key comes off. */
export function labelFor(wish: Wish): { key: string; value?: string } {
  if (wish.command === 'extend') return { key: NOT_BEFORE_KEY, value: isoSeconds(wish.until) };
  return { key: KEEP_KEY, value: wish.command === 'keep' ? WHOLE_CLUSTER : undefined };
}

const ownOf = (ownership: Ownership, cluster: string): Resource[] => ownership.membersOf(cluster).filter(standsAlone);

/** A mark on one volume is there for the sake of that data, so it is not the cluster's. */
const sparesCluster = (one: Resource): boolean => keepsWholeCluster(one) || (!!one.role && bearsKeepMark(one.labels));

export function isAsWished(one: Resource, wish: Wish): boolean {
  if (wish.command !== 'extend') return wish.command === 'keep' ? keepsWholeCluster(one) : !sparesCluster(one);
  return labelValues(one.labels, NOT_BEFORE_KEY).some((value) => (parseExpiry(value) ?? 0) >= wish.until);
}

export function isGranted(ownership: Ownership, cluster: string, wish: Wish): boolean {
  const [own, shows] = [ownOf(ownership, cluster), (one: Resource): boolean => isAsWished(one, wish)];
  return wish.command === 'unkeep' ? own.every(shows) : own.some(shows);
}

/**
 * No one gap or `--skip` may hide every mark. So two machines bear it, since machines are replaced, and something in
 * another service. Failing either, one of each kind does, so that a run sees a mark wherever it sees more to remove.
 * Only then does data bear it: backups carry a volume's marks to other clusters.
 */
export function chooseBearers(ownership: Ownership, cluster: string, wish: Wish, kinds: readonly Kind[]): Bearers {
  const services = new Map(kinds.filter(({ labeller }) => labeller).map(({ name, service }) => [name, service]));
  // An index, such as vSphere's tag category, only records that a teardown has begun.
  const own = ownOf(ownership, cluster).filter(({ kind, last }) => services.has(kind) && !last);
  if (wish.command === 'unkeep') return { usual: [{ candidates: own, wanted: own.length }], byKind: [] };
  // `unkeep` would lift a mark that somebody has put on one resource, if this took its place.
  const isTaken = (one: Resource): boolean =>
    wish.command === 'keep' && bearsKeepMark(one.labels) && !sparesCluster(one);
  const rank = (one: Resource): number => {
    if (labelValues(one.labels, labelFor(wish).key).length) return 0;
    if (one.role === 'network') return 1;
    // Under a gap that hides its parent, it is nobody's, and its mark with it.
    if (ownership.attributionOf(one)?.parents?.length) return 4;
    return one.urgent || one.holdsData ? 2 : 3;
  };
  const free = own
    .filter((one) => ownership.attributionOf(one)?.owners.length === 1 && !isTaken(one))
    .sort((a, b) => rank(a) - rank(b));
  const machines = free.filter(isMachine);
  const theirs = new Set(machines.map(({ kind }) => services.get(kind)));
  const apart = free.filter(({ kind, holdsData }) => !holdsData && !theirs.has(services.get(kind)));
  return {
    usual: [
      { candidates: apart, wanted: 1 },
      { candidates: machines, wanted: 2 },
    ],
    byKind: [...groupBy(free, ({ kind }) => kind).values()].map((candidates) => ({ candidates, wanted: 1 })),
  };
}

/** The kinds that still need a bearer. */
export function bareKinds({ usual, byKind }: Bearers, bears: (one: Resource) => boolean): Choice[] {
  const isBare = ({ candidates }: Choice): boolean => !candidates.some(bears);
  return usual.some(isBare) ? byKind.filter(isBare) : [];
}

/** What a sweep would make of the cluster's marks. */
export function reprieveOf(
  ownership: Ownership,
  cluster: string,
  now: number,
): Pick<ReprieveReport, 'kept' | 'notBefore'> {
  const protections = findProtections(ownership, cluster, now);
  const until = findStrongest(protections.filter((protection) => protection.until !== undefined))?.until;
  return { kept: protections.find(isKeep)?.reason, notBefore: until === undefined ? undefined : isoSeconds(until) };
}

/**
 * A sweep remembers a keep tag that has vanished, so `unkeep` leaves `cloudreap-keep=false` on one resource. These are the
 * candidates for it, best first. There are none if no keep tag is being removed and the cluster has that value already.
 */
export function listUnkeepCandidates(ownership: Ownership, cluster: string, kinds: readonly Kind[]): Resource[] {
  const own = ownOf(ownership, cluster);
  if (!own.some(sparesCluster) && own.some(isUnkept)) return [];
  const { usual, byKind } = chooseBearers(ownership, cluster, { command: 'keep' }, kinds);
  const candidates = new Set([...usual, ...byKind].flatMap((choice) => choice.candidates));
  // A sweep heeds only a value that is new to it.
  return [...candidates].filter((one) => !isUnkept(one));
}
