import { KEEP_KEY } from '../../plugin/index.ts';
import { isUnkept } from '../guards/memory.ts';
import { listNames } from '../inventory.ts';
import { concludeWith, type Conclusion } from '../reports/outcome.ts';
import {
  type Change,
  chooseCandidates,
  explainNoSafeResource,
  hasChange,
  isGranted,
  isLostInRollout,
  listUncoveredKinds,
  type Subject,
} from './candidates.ts';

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
    const notes = isUnkeep ? ['what keeps it is not a mark that unkeep can lift'] : explainNoSafeResource(subject);
    return { ...concludeWith('blocked'), notes };
  }
  const members = ownership.listMembers(cluster);
  const kept = isUnkeep ? members.filter((one) => ownership.findKeep(one)?.type === 'user') : [];
  const notes = kept.length ? [`these are kept for their own sake, and stay so: ${listNames(kept)}`] : [];
  if (isUnkeep && !members.some(isUnkept))
    notes.push(`nothing of it shows ${KEEP_KEY}=false, so a sweep that has seen it kept will go on sparing it`);
  return { ...concludeWith(hasTried ? 'done' : 'unchanged'), notes: [...notes, ...describeWeakSpots(subject, change)] };
}

function describeWeakSpots(subject: Subject, change: Change): string[] {
  const uncovered = listUncoveredKinds(chooseCandidates(subject, change), (one) => hasChange(one, change));
  const kinds = uncovered.map(({ candidates }) => candidates[0]?.kind).join(' or ');
  const notes: string[] = [];
  if (uncovered.length) notes.push(`no ${kinds} has the tag, so a run that sees no tagged resource can remove those`);
  if (isLostInRollout(subject, change))
    notes.push('the tag is only on resources that the cluster may replace, so run this command again after a rollout');
  return notes;
}
