import { KEEP_KEY } from '../../plugin/index.ts';
import { isUnkept, SHORTENED_KEY } from '../guards/memory.ts';
import { listNames } from '../inventory.ts';
import { concludeWith, type Conclusion } from '../reports/outcome.ts';
import { formatIsoSeconds } from '../time.ts';
import { formatKind } from '../words.ts';
import {
  type Change,
  chooseCandidates,
  explainNoSafeResource,
  type Extension,
  hasChange,
  isGranted,
  isLostInRollout,
  listUncoveredKinds,
  type Subject,
} from './candidates.ts';
import { explainLongerTags, listLongerTagged, listShortenable } from './shorten.ts';

const STILL_KEPT =
  'the cluster is still kept, by a keep rule or by a tag that unkeep cannot remove. Remove that rule or tag yourself';

/**
 * Works out the outcome of `keep`, `unkeep` or `extend` from the last scan. `hasTried` says whether the run had
 * anything to write.
 */
export function concludeProtection(
  subject: Subject,
  change: Change,
  { hasTried, isKept }: { hasTried: boolean; isKept: boolean },
): Conclusion & { notes: string[] } {
  const { ownership, cluster } = subject;
  const hasGaps = ownership.inventory.gaps.length > 0;
  const isUnkeep = change.command === 'unkeep';
  const granted = isGranted(subject, change);
  // One visible tag is enough to protect a cluster, so a failed listing does not matter once `keep` or `extend` sees its
  // tag. It does matter for `unkeep`, because a tag that the failure hides still protects the cluster.
  const isIncomplete = granted ? isUnkeep && hasGaps : hasTried || hasGaps;
  if (isIncomplete) return { ...concludeWith('incomplete'), notes: [] };
  if (!granted || (isUnkeep && isKept)) {
    const notes = isUnkeep ? [STILL_KEPT] : explainNoSafeResource(subject);
    return { ...concludeWith('blocked'), notes };
  }
  const members = ownership.listMembers(cluster);
  const kept = isUnkeep ? members.filter((one) => ownership.findKeep(one)?.type === 'user') : [];
  const notes = kept.length
    ? [`these resources have their own keep tag or keep rule, and are still kept: ${listNames(kept)}`]
    : [];
  if (isUnkeep && !members.some(isUnkept))
    notes.push(
      `no resource of the cluster has the tag ${KEEP_KEY}=false, so a sweep that has seen its keep tag will continue to keep it`,
    );
  return { ...concludeWith(hasTried ? 'done' : 'unchanged'), notes: [...notes, ...describeWeakSpots(subject, change)] };
}

/**
 * Works out the outcome of shortening or cancelling an extension. `isRecorded` says whether the last scan shows the tag
 * that tells a sweep about it.
 */
export function concludeShortening(
  subject: Subject,
  change: Extension,
  { hasTried, isRecorded }: { hasTried: boolean; isRecorded: boolean },
): Conclusion & { notes: string[] } {
  const hasGaps = subject.ownership.inventory.gaps.length > 0;
  const longer = listLongerTagged(subject, change);
  if (listShortenable(subject, change).length)
    return { ...concludeWith('incomplete'), notes: [explainLongerTags(longer)] };
  if (hasGaps)
    return {
      ...concludeWith('incomplete'),
      notes: ['a resource that could not be listed may still have a longer tag'],
    };
  if (longer.length) {
    const advice =
      'cloudreap does not change a resource that may belong to another cluster, or that it cannot tag. Remove that tag yourself, then run this command again';
    return { ...concludeWith('blocked'), notes: [explainLongerTags(longer), advice] };
  }
  if (!isGranted(subject, change)) return concludeProtection(subject, change, { hasTried, isKept: false });
  if (!isRecorded) {
    const note = `a sweep that has seen the longer extension may still honour it, because the tag ${SHORTENED_KEY} could not be written`;
    return { ...concludeWith('incomplete'), notes: [note] };
  }
  const notice =
    'unless its teardown has already begun, a sweep gives a new deletion notice and a full grace period before it deletes the cluster';
  const notes =
    change.mode === 'cancel'
      ? ['the extension is cancelled', notice]
      : [`the extension now ends at ${formatIsoSeconds(change.until)}`, notice, ...describeWeakSpots(subject, change)];
  return { ...concludeWith('done'), notes };
}

function describeWeakSpots(subject: Subject, change: Change): string[] {
  const uncovered = listUncoveredKinds(chooseCandidates(subject, change), (one) => hasChange(one, change));
  const kinds = uncovered.map(({ candidates }) => formatKind(candidates[0]?.kind ?? '')).join(' or ');
  const notes: string[] = [];
  if (uncovered.length)
    notes.push(`no ${kinds} has the tag, so a run that cannot list the tagged resources could still delete those`);
  if (isLostInRollout(subject, change))
    notes.push('the tag is only on resources that the cluster may replace, so run this command again after a rollout');
  return notes;
}
