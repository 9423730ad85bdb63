// An owner's say over a sweep: which resources bear the mark, and what then holds.
import { KEEP_KEY, type Kind, NOT_BEFORE_KEY, type Resource } from '../plugin/index.ts';
import { standsAlone } from './audit/summary.ts';
import { isMachine, nameOf } from './inventory.ts';
import { bearsKeepMark, keepsWholeCluster, labelValues, WHOLE_CLUSTER } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';
import type { ClusterReport, ResourceReport } from './plan/result.ts';
import { factsOf } from './sweep/facts.ts';
import { isoSeconds, whyKept } from './sweep/policy.ts';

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

/** Resources to try in turn, until `wanted` of them have taken the change. */
export interface Choice {
  candidates: Resource[];
  wanted: number;
  /** Only if no earlier choice has taken it. */
  isLastResort?: boolean;
}

/** Without a value, the key comes off. */
export function labelFor(wish: Wish): { key: string; value?: string } {
  if (wish.command === 'extend') return { key: NOT_BEFORE_KEY, value: isoSeconds(wish.until) };
  return { key: KEEP_KEY, value: wish.command === 'keep' ? WHOLE_CLUSTER : undefined };
}

const ownOf = (ownership: Ownership, cluster: string): Resource[] => ownership.membersOf(cluster).filter(standsAlone);

/** A mark on one volume is there for the sake of that data, so it is not the cluster's. */
const sparesCluster = (one: Resource): boolean => keepsWholeCluster(one) || (!!one.role && bearsKeepMark(one.labels));

export function isGranted(ownership: Ownership, cluster: string, wish: Wish): boolean {
  if (wish.command === 'extend') return (factsOf(ownership, cluster).extendedTo ?? 0) >= wish.until;
  const own = ownOf(ownership, cluster);
  return wish.command === 'keep' ? own.some(keepsWholeCluster) : !own.some(sparesCluster);
}

/**
 * Machines are replaced, so a network and two of them bear the mark. Backups carry a volume's marks to other clusters,
 * so data bears it only when nothing else can.
 */
export function chooseBearers(ownership: Ownership, cluster: string, wish: Wish, kinds: readonly Kind[]): Choice[] {
  const writable = new Set(kinds.flatMap(({ name, labeller }) => (labeller ? name : [])));
  const own = ownOf(ownership, cluster).filter(({ kind }) => writable.has(kind));
  if (wish.command === 'unkeep') return [{ candidates: own.filter(sparesCluster), wanted: own.length }];
  // `unkeep` would lift a mark that somebody has put on one resource, if this took its place.
  const isTaken = (one: Resource): boolean => wish.command === 'keep' && !one.role && bearsKeepMark(one.labels);
  const bears = (one: Resource): boolean => labelValues(one.labels, labelFor(wish).key).length > 0;
  const rank = (one: Resource): number => (bears(one) ? 0 : one.urgent || one.holdsData ? 1 : 2);
  const free = own
    .filter((one) => ownership.attributionOf(one)?.owners.length === 1 && !isTaken(one))
    .sort((a, b) => rank(a) - rank(b));
  return [
    { candidates: free.filter(({ role }) => role === 'network'), wanted: 1 },
    { candidates: free.filter(isMachine), wanted: 2 },
    { candidates: free.filter(({ role }) => !role), wanted: 3, isLastResort: true },
  ];
}

/** What a sweep would make of the cluster's marks. */
export function reprieveOf(
  ownership: Ownership,
  cluster: string,
  now: number,
): Pick<ReprieveReport, 'kept' | 'notBefore'> {
  const keeper = ownOf(ownership, cluster).find(keepsWholeCluster);
  const { postponedTo = 0 } = factsOf(ownership, cluster);
  return {
    kept: keeper ? `${nameOf(keeper)} bears ${KEEP_KEY}=${WHOLE_CLUSTER}` : whyKept(ownership, cluster),
    notBefore: postponedTo > now ? isoSeconds(postponedTo) : undefined,
  };
}
