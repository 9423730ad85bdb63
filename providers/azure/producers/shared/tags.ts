import type { Resource } from 'cloudreap/plugin';
import { parseType } from '../../client/ids.ts';
import type { Producer, Subject } from '../producer.ts';

/** Whether the resource has this producer's ownership tag for the cluster. */
export function isTaggedBy(
  { ownershipTagPrefixes = [] }: Producer,
  cluster: string,
  { labels = [] }: Pick<Resource, 'labels'>,
): boolean {
  return ownershipTagPrefixes.some((prefix) => {
    const wanted = `${prefix}${cluster}=owned`.toLowerCase();
    return labels.some((label) => label.toLowerCase() === wanted);
  });
}

export function hasTagStartingWith({ tags }: Subject, prefix: string): boolean {
  return [...tags.keys()].some((key) => key.startsWith(prefix));
}

/** Checks for a type that has no kind of its own. Pass `type` in lower case. */
export function isOfType({ kind, record }: Subject, type: string): boolean {
  return kind === 'resource' && parseType(record.id) === type;
}
