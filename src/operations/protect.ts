import { assessLife } from '../core/guards/life.ts';
import { isUnkept } from '../core/guards/memory.ts';
import { listNames } from '../core/inventory.ts';
import type { KeepPolicy } from '../core/keep.ts';
import { nearMissNotes } from '../core/names/near-miss.ts';
import { Ownership } from '../core/ownership/ownership.ts';
import {
  bareKinds,
  type Choice,
  chooseBearers,
  explainNoSafeResource,
  findPlaceForHolder,
  isAsWished,
  isGranted,
  isLostInRollout,
  isSafeToTag,
  labelFor,
  listUnkeepCandidates,
  reprieveOf,
  type ReprieveReport,
  type Subject,
  type Wish,
} from '../core/protect/candidates.ts';
import { KEEP_KEY, type Resource, sleep, UsageError } from '../plugin/index.ts';
import { gatherFacts } from '../engine/guards/facts.ts';
import { eraseKeptMark, recordKeptMark } from '../engine/kept-mark.ts';
import { type LabelFailure, tryLabel, tryWrite } from '../engine/labels.ts';
import type { Target } from '../engine/target.ts';

/** For each choice of resources. A login that may not write is refused by them all. */
const MAX_REFUSALS = 5;
/** A listing may lag behind a write. */
const [MOST_LOOKS, LOOK_AGAIN_MS] = [3, 2000];

type Entry = ReprieveReport['resources'][number];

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
  const isDead = assessLife(gatherFacts(target, ownership), cluster).state === 'remains';
  const toSubject = (): Subject => ({ ownership, cluster, kinds: target.kinds, isDead });
  const place = wish.command === 'unkeep' ? undefined : findPlaceForHolder(toSubject());
  const holderFailure = place && (await createHolder(target, place, cluster, signal));
  // Even after a failure, the holder may exist: the reply may be lost, or another run may have made it.
  if (place) ownership = await look();
  const before = toSubject();
  const resources = await writeMarks(target, before, wish, signal);
  const unrecorded = wish.command === 'unkeep' ? await recordUnkeep(target, before, signal) : undefined;
  const wasGranted = isGranted(before, wish);
  const written = resources.filter(({ state }) => state === 'written');
  for (let looks = 0; resources.length && looks < (written.length ? MOST_LOOKS : 1); looks++) {
    await sleep(looks && LOOK_AGAIN_MS, signal);
    ownership = await look();
    const bearers = written.flatMap(({ key }) => ownership.inventory.get(key) ?? []);
    if (isGranted({ ...before, ownership }, wish) && bearers.every((one) => isAsWished(one, wish))) break;
  }
  const after = { ...before, ownership };
  const holding = reprieveOf(ownership, cluster, target.cloudTime());
  const hasTried = (wasGranted ? written : resources).length > 0;
  const { notes, ...ending } =
    unrecorded === undefined
      ? conclude(after, wish, hasTried, holding.kept !== undefined)
      : ({
          outcome: 'incomplete',
          exitCode: 1,
          notes: [
            `a sweep that has seen the keep tag will go on sparing the cluster, because ${KEEP_KEY}=false could not be written: ${unrecorded.reason}`,
          ],
        } as const);
  return {
    schemaVersion: 1,
    type: 'reprieve',
    command: wish.command,
    cluster,
    target: target.description,
    ...ending,
    ...holding,
    gaps: [...ownership.inventory.gaps],
    notes: [
      ...notes,
      ...(ending.exitCode ? describeHolderFailure(holderFailure) : describeWeakSpots(after, wish)),
      ...ownership.inventory.warningNotes(),
    ],
    resources: unrecorded ? [...resources, unrecorded] : resources,
  };
}

function createHolder(
  target: Target,
  place: Resource,
  cluster: string,
  signal: AbortSignal,
): Promise<LabelFailure | undefined> {
  const kind = target.kind(place.kind);
  return tryWrite(target, place, signal, async (context) => kind.createTagHolder?.(place, cluster, context));
}

function describeHolderFailure(failure: LabelFailure | undefined): string[] {
  return failure ? [`a resource to hold the tag could not be created: ${failure.reason}`] : [];
}

function describeWrite({ key, kind, id, name }: Resource, failure: LabelFailure | undefined): Entry {
  return { key, kind, id, name, state: failure ? 'failed' : 'written', ...failure };
}

async function writeMarks(target: Target, subject: Subject, wish: Wish, signal: AbortSignal): Promise<Entry[]> {
  const { ownership, cluster } = subject;
  const entries = new Map<Resource, Entry>();
  const bears = (one: Resource): boolean => isAsWished(one, wish) || entries.get(one)?.state === 'written';
  async function fill({ candidates, wanted }: Choice): Promise<void> {
    const tally = { written: candidates.filter(bears).length, failed: 0 };
    for (const resource of candidates.filter((one) => !bears(one) && !entries.has(one))) {
      if (tally.written >= wanted || tally.failed === MAX_REFUSALS) break;
      const entry = describeWrite(resource, await tryLabel(target, resource, labelFor(wish), signal));
      tally[entry.state]++;
      entries.set(resource, entry);
    }
  }
  const bearers = chooseBearers(subject, wish);
  for (const choice of bearers.usual) await fill(choice);
  for (const choice of bareKinds(bearers, bears)) await fill(choice);
  const settled = ownership.membersOf(cluster).filter(bears);
  const safe = settled.filter((one) => isSafeToTag(one, subject));
  if (wish.command === 'keep') await recordKeptMark(target, ownership, cluster, safe, signal);
  if (wish.command === 'unkeep') await eraseKeptMark(target, settled, signal);
  return [...entries.values()];
}

function describeWeakSpots(subject: Subject, wish: Wish): string[] {
  const bare = bareKinds(chooseBearers(subject, wish), (one) => isAsWished(one, wish));
  const names = bare.map(({ candidates }) => candidates[0]?.kind).join(' or ');
  const notes: string[] = [];
  if (bare.length) notes.push(`no ${names} has the tag, so a run that sees no tagged resource can remove those`);
  if (isLostInRollout(subject, wish))
    notes.push('the tag is only on resources that the cluster may replace, so run this command again after a rollout');
  return notes;
}

/** Gives the last failure if no resource took the value. */
async function recordUnkeep(target: Target, subject: Subject, signal: AbortSignal): Promise<Entry | undefined> {
  let entry: Entry | undefined;
  for (const resource of listUnkeepCandidates(subject).slice(0, MAX_REFUSALS)) {
    // Its old keep tag has been removed by now.
    const failure = await tryLabel(target, { ...resource, labels: [] }, { key: KEEP_KEY, value: 'false' }, signal);
    if (!failure) return undefined;
    entry = describeWrite(resource, failure);
  }
  return entry;
}

function conclude(
  subject: Subject,
  wish: Wish,
  hasTried: boolean,
  isKept: boolean,
): Pick<ReprieveReport, 'outcome' | 'exitCode' | 'notes'> {
  const { ownership, cluster } = subject;
  const hasGaps = ownership.inventory.gaps.length > 0;
  const isLifting = wish.command === 'unkeep';
  const granted = isGranted(subject, wish);
  // One mark that is seen is enough to spare a cluster, and one that a gap hides still does.
  if (granted ? isLifting && hasGaps : hasTried || hasGaps) return { outcome: 'incomplete', exitCode: 1, notes: [] };
  if (!granted || (isLifting && isKept)) {
    const notes = isLifting ? ['what keeps it is not a mark that unkeep can lift'] : explainNoSafeResource(subject);
    return { outcome: 'blocked', exitCode: 3, notes };
  }
  const kept = isLifting ? ownership.membersOf(cluster).filter((one) => ownership.keepOf(one)?.type === 'wish') : [];
  const notes = kept.length ? [`these are kept for their own sake, and stay so: ${listNames(kept)}`] : [];
  if (isLifting && !ownership.membersOf(cluster).some(isUnkept))
    notes.push(`nothing of it shows ${KEEP_KEY}=false, so a sweep that has seen it kept will go on sparing it`);
  return { outcome: hasTried ? 'done' : 'unchanged', exitCode: 0, notes };
}
