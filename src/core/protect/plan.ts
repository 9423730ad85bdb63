// Plans the tags of `keep`, `unkeep` and `extend`, one round at a time. Where the cloud refuses a tag, the next round's
// plan tries another resource.
import { KEEP_KEY, type Resource } from '../../plugin/index.ts';
import { RENEWED_KEY } from '../guards/extension-limit.ts';
import { isUnkept, SHORTENED_KEY } from '../guards/memory.ts';
import { KEPT_MARK_KEY, listLabelValues, MARK_KEY_SEPARATOR } from '../keep.ts';
import { readUserClaims } from '../names/user-marks.ts';
import type { Plan } from '../plan/plan.ts';
import { createLabelStep, type Step } from '../plan/step.ts';
import {
  type CandidateList,
  type Change,
  chooseCandidates,
  type Extension,
  findNeighbourForHolder,
  hasChange,
  isSafeToTag,
  isShortening,
  listTaggable,
  listUncoveredKinds,
  listUnkeepCandidates,
  type Subject,
  toLabel,
} from './candidates.ts';
import { hasTimeRecord, restsOnLongerTags, isShortened, listShortenable, listTimeRecordCandidates } from './shorten.ts';

/**
 * How many refusals are accepted in each list of candidates before giving up. A login that may not write would be
 * refused by every one of them.
 */
const MAX_REFUSALS = 5;

export const HOLDER_STEP = 'create-tag-holder';

export interface ProtectionRun {
  /** The cluster as the first scan showed it. */
  before: Subject;
  /** The user's tag keys whose value is a cluster id. */
  marks: readonly string[];
  hasFailed(stepId: string): boolean;
  /** Returns the value of the tag that records a shortening or a renewal. It is the time of the first call. */
  getRecordTime(): string;
}

const formatStepId = ({ key }: Resource): string => `protect:${key}`;
export const formatRecordStepId = ({ key }: Resource): string => `record:${key}`;

export function planProtection(subject: Subject, change: Change, run: ProtectionRun): Plan {
  const { ownership, cluster } = subject;
  const chosen = chooseResources(subject, change, run);
  const tags = new Map(chosen.map((one) => [one, createLabelStep(formatStepId(one), one, toLabel(change))]));
  const others =
    change.command === 'unkeep' ? planAfterUnkeep(subject, chosen, run) : planHelpers(subject, change, run);
  if (change.command === 'extend' && !chosen.length) others.push(...planTimeRecord(subject, change, run));
  return { cluster, ownership, steps: [...tags.values(), ...others], removals: new Map(), blocks: new Map(), tags };
}

function chooseResources(subject: Subject, change: Change, { hasFailed }: ProtectionRun): Resource[] {
  const chosen = new Set<Resource>();
  const hasTag = (one: Resource): boolean => chosen.has(one) || hasChange(one, change);
  const wasRefused = (one: Resource): boolean => hasFailed(formatStepId(one));
  function fill({ candidates, wanted }: CandidateList): void {
    if (candidates.filter(wasRefused).length >= MAX_REFUSALS) return;
    const missing = Math.max(0, wanted - candidates.filter(hasTag).length);
    for (const one of candidates.filter((other) => !hasTag(other) && !wasRefused(other)).slice(0, missing))
      chosen.add(one);
  }
  const candidates = chooseCandidates(subject, change);
  const longer = isShortening(change) ? listShortenable(subject, change) : [];
  fill({ candidates: longer, wanted: longer.length });
  for (const list of candidates.usual) fill(list);
  for (const list of listUncoveredKinds(candidates, hasTag)) fill(list);
  return [...chosen];
}

/**
 * Plans the extra steps of `keep` and `extend`: creating a resource to hold the tag, or else recording the user's tag
 * keys beside a keep tag.
 */
function planHelpers(subject: Subject, change: Change, { marks }: ProtectionRun): Step[] {
  const resource = findNeighbourForHolder(subject);
  if (resource)
    return [{ id: HOLDER_STEP, action: 'create-tag-holder', resource, isOptional: true, after: [], carries: [] }];
  return change.command === 'keep' ? planKeptMarks(subject, change, marks) : [];
}

/**
 * Records beside each keep tag which of the user's tag keys name this cluster, so that a destroy by tags with no config
 * knows how far the protection reaches. If a write fails, such a destroy blocks more than it has to, and never less.
 */
function planKeptMarks(subject: Subject, change: Change, marks: readonly string[]): Step[] {
  const { ownership, cluster } = subject;
  const namesCluster = (key: string): boolean =>
    ownership
      .listMembers(cluster)
      .some((member) => readUserClaims({ marks: [key] }, member).some((claim) => claim.cluster === cluster));
  const value = [...new Set(marks)].filter(namesCluster).join(MARK_KEY_SEPARATOR);
  if (!value) return [];
  return listTaggable(subject)
    .filter((one) => hasChange(one, change) && isSafeToTag(one, subject))
    .filter(({ labels }) => !listLabelValues(labels, KEPT_MARK_KEY).includes(value))
    .map((one) => createKeptMarkStep(one, value));
}

/**
 * Once the keep tags are gone, this removes the tag keys that were recorded beside them, and writes
 * `cloudreap-keep=false` so that a sweep forgets the protection.
 */
function planAfterUnkeep(subject: Subject, chosen: readonly Resource[], run: ProtectionRun): Step[] {
  if (chosen.length) return [];
  const erasures = listTaggable(subject)
    .filter((one) => hasChange(one, { command: 'unkeep' }))
    .filter(({ labels }) => listLabelValues(labels, KEPT_MARK_KEY).some((value) => value !== 'false'))
    .map((one) => createKeptMarkStep(one, undefined));
  const candidates = listRecordCandidates(run.before).flatMap(({ key }) => subject.ownership.inventory.get(key) ?? []);
  const next = candidates.find((one) => !run.hasFailed(formatRecordStepId(one)));
  if (!next || candidates.some(isUnkept)) return erasures;
  const record = createLabelStep(formatRecordStepId(next), next, { key: KEEP_KEY, value: 'false' });
  // Some clouds store all of a resource's tags in one field, so two writes to one resource must not overlap.
  return [...erasures, { ...record, after: erasures.map(({ id }) => id) }];
}

/**
 * Once a scan shows no longer tag, this records the time, so that a sweep forgets the extensions that it saw earlier. It
 * is needed even if no tag was found, because a sweep also remembers a tag that has been lost. A plain `extend` that
 * finds a longer tag records the time too, under another key.
 */
function planTimeRecord(subject: Subject, change: Extension, run: ProtectionRun): Step[] {
  const key = change.mode ? SHORTENED_KEY : RENEWED_KEY;
  const isDue = change.mode ? isShortened(subject, change) : restsOnLongerTags(subject, change);
  if (!isDue || hasTimeRecord(subject, key, run.getRecordTime())) return [];
  const next = listTimeRecordCandidates(subject, change)
    .slice(0, MAX_REFUSALS)
    .find((one) => !run.hasFailed(formatRecordStepId(one)));
  if (!next) return [];
  return [createLabelStep(formatRecordStepId(next), next, { key, value: run.getRecordTime() })];
}

/** Lists the resources on which `unkeep` tries to write `cloudreap-keep=false`, in order. */
export function listRecordCandidates(before: Subject): Resource[] {
  return listUnkeepCandidates(before).slice(0, MAX_REFUSALS);
}

function createKeptMarkStep(resource: Resource, value: string | undefined): Step {
  return { ...createLabelStep(`kept-mark:${resource.key}`, resource, { key: KEPT_MARK_KEY, value }), isOptional: true };
}
