// Shortens or cancels an extension. Every longer tag is overwritten and none is removed, for three reasons: vSphere
// cannot remove a tag, a time after a deletion notice makes a sweep give a new notice, and a run that is killed leaves
// the longer protection. Only then is a sweep told to forget the extension that it remembers.
import { NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { findProtections } from '../guards/protection.ts';
import { listNames } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { chooseCandidates, type Extension, isGranted, listTaggable, type Subject } from './candidates.ts';

/** Lists the resources whose extension tag protects the cluster for longer than is wanted, or cannot be read. */
export function listLongerTagged({ ownership, cluster }: Subject, { until }: Extension): Resource[] {
  const longer = findProtections(ownership, cluster, until).filter(
    ({ type }) => type === 'extension' || type === 'unreadable',
  );
  return [...new Set(longer.flatMap(({ resource }) => resource ?? []))];
}

/** Lists the longer tags that may be overwritten. A tag on a shared resource protects another cluster too. */
export function listShortenable(subject: Subject, change: Extension): Resource[] {
  const taggable = new Set(listTaggable(subject));
  return listLongerTagged(subject, change).filter(
    (one) => taggable.has(one) && subject.ownership.getAttribution(one)?.owners.length === 1,
  );
}

/** Whether the scan shows the new end of the extension, and no later one. */
export function isShortened(subject: Subject, change: Extension): boolean {
  return isGranted(subject, change) && !listLongerTagged(subject, change).length;
}

/** Lists the resources that can hold the tag which tells a sweep about a shortening or a renewal, best first. */
export function listTimeRecordCandidates(subject: Subject, change: Extension): Resource[] {
  const { usual, byKind } = chooseCandidates(subject, change);
  return [...new Set([...usual, ...byKind].flatMap(({ candidates }) => candidates))];
}

export function hasTimeRecord({ ownership, cluster }: Subject, key: string, value: string): boolean {
  return ownership.listMembers(cluster).some(({ labels }) => listLabelValues(labels, key).includes(value));
}

/** Whether a plain `extend` is satisfied only by longer tags, which a sweep with a maximum may no longer honour. */
export function restsOnLongerTags(subject: Subject, change: Extension): boolean {
  return !change.mode && isGranted(subject, change) && !isGranted(subject, { ...change, mode: 'shorten' });
}

export function explainLongerTags(resources: readonly Resource[]): string {
  return `the extension still applies, because a longer ${NOT_BEFORE_KEY} tag is still on ${listNames(resources)}`;
}
