import { listNames } from '../core/inventory.ts';
import type { KeepPolicy } from '../core/keep.ts';
import { nearMissNotes } from '../core/names/near-miss.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import { chooseBearers, isGranted, labelFor, reprieveOf, type ReprieveReport, type Wish } from '../core/reprieve.ts';
import { type Labeller, messageOf, type Operation, type Resource, sleep, UsageError } from '../plugin/index.ts';
import type { Target } from './target.ts';

/** For each choice of resources. A login that may not write is refused by them all. */
const MOST_REFUSALS = 5;
/** A listing may lag behind a write. */
const [MOST_LOOKS, LOOK_AGAIN_MS] = [3, 2000];

export interface ReprieveRequest extends KeepPolicy {
  cluster: string;
  wish: Wish;
}

/** Writes an owner's mark or takes it off, and scans again to see what holds. */
export async function reprieve(target: Target, request: ReprieveRequest, signal: AbortSignal): Promise<ReprieveReport> {
  const { cluster, wish, keep } = request;
  // As a sweep sees it, with no cluster named.
  const look = async (): Promise<Ownership> => new Ownership(await target.scan(signal), { keep });
  let ownership = await look();
  // Exit 0 would tell the owner of a mistyped id that the cluster is safe.
  if (!ownership.membersOf(cluster).length && !ownership.inventory.gaps.length) {
    const lines = [`nothing of ${cluster} is in ${target.description.label}`, ...nearMissNotes(ownership, cluster)];
    throw new UsageError(lines.join('; '));
  }
  const resources = isGranted(ownership, cluster, wish) ? [] : await writeMarks(target, ownership, request, signal);
  const hasWritten = resources.some(({ state }) => state === 'written');
  for (let looks = 0; resources.length && looks < (hasWritten ? MOST_LOOKS : 1); looks++) {
    await sleep(looks && LOOK_AGAIN_MS, signal);
    ownership = await look();
    if (isGranted(ownership, cluster, wish)) break;
  }
  const holding = reprieveOf(ownership, cluster, Date.now());
  const { notes, ...ending } = conclude(ownership, request, resources.length > 0, holding.kept !== undefined);
  return {
    schemaVersion: 1,
    type: 'reprieve',
    command: wish.command,
    cluster,
    target: target.description,
    ...ending,
    ...holding,
    gaps: [...ownership.inventory.gaps],
    notes: [...notes, ...ownership.inventory.warningNotes()],
    resources,
  };
}

async function writeMarks(
  target: Target,
  ownership: Ownership,
  { cluster, wish }: ReprieveRequest,
  signal: AbortSignal,
): Promise<ReprieveReport['resources']> {
  const entries: ReprieveReport['resources'] = [];
  for (const { candidates, wanted, isLastResort } of chooseBearers(ownership, cluster, wish, target.kinds)) {
    if (isLastResort && entries.some(({ state }) => state === 'written')) break;
    const tally = { written: 0, failed: 0 };
    for (const resource of candidates) {
      if (tally.written === wanted || tally.failed === MOST_REFUSALS) break;
      const reason = await relabel(target, resource, wish, signal);
      const [{ key, kind, id, name }, state] = [resource, reason === undefined ? 'written' : 'failed'] as const;
      tally[state]++;
      entries.push({ key, kind, id, name, state, reason });
    }
  }
  return entries;
}

/** Gives the reason if it fails. */
async function relabel(
  target: Target,
  resource: Resource,
  wish: Wish,
  signal: AbortSignal,
): Promise<string | undefined> {
  const kind = target.kind(resource.kind);
  const [labeller, { key, value }] = [kind.labeller as Labeller, labelFor(wish)];
  // The scan that follows says whether it worked.
  const wait = async (operation: Operation): Promise<void> => {
    await target.deletions(kind).watch(resource, signal, operation);
  };
  try {
    const context = { signal, wait };
    await (value === undefined
      ? labeller.erase(resource, key, context)
      : labeller.write(resource, key, value, context));
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return target.redact(messageOf(error));
  }
}

function conclude(
  ownership: Ownership,
  { cluster, wish }: ReprieveRequest,
  hasTried: boolean,
  isKept: boolean,
): Pick<ReprieveReport, 'outcome' | 'exitCode' | 'notes'> {
  const [hasGaps, isLifting] = [ownership.inventory.gaps.length > 0, wish.command === 'unkeep'];
  const granted = isGranted(ownership, cluster, wish);
  // One mark that is seen is enough to spare a cluster, and one that a gap hides still does.
  if (granted ? isLifting && hasGaps : hasTried || hasGaps) return { outcome: 'incomplete', exitCode: 1, notes: [] };
  if (!granted || (isLifting && isKept)) {
    const why = isLifting
      ? 'what keeps it is not a mark that unkeep can lift'
      : "nothing that is left of it can bear a mark; ask for a keep rule in the sweep's config";
    return { outcome: 'blocked', exitCode: 3, notes: [why] };
  }
  const kept = isLifting ? ownership.membersOf(cluster).filter((one) => ownership.keepOf(one)?.type === 'wish') : [];
  const notes = kept.length ? [`these are kept for their own sake, and stay so: ${listNames(kept)}`] : [];
  return { outcome: hasTried ? 'done' : 'unchanged', exitCode: 0, notes };
}
