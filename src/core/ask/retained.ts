// Which resources a cluster asks to keep. Keeping is the safe side, so any word that fits counts.
import type { Resource } from '../../plugin/index.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Referrer } from './answer.ts';
import { isRetainable, isServiceAddress, RETAINED_LIST_KEY, readRetainedList, toListEntry } from './records.ts';

/**
 * By resource key, why each is kept. It covers what the teardown could delete or would tag anyway: the cluster's own,
 * what it suspects, and the keys in `referred`. Anything else stays as it is.
 */
export function findRetained(
  ownership: Ownership,
  cluster: string,
  referrers: readonly Referrer[],
  referred: Iterable<string>,
): Map<string, string> {
  const members = ownership.membersOf(cluster);
  const listed = new Set(members.filter(({ last }) => last).flatMap(readRetainedList));
  const byWord = new Map<string, Referrer>();
  for (const referrer of referrers.filter(({ retains }) => retains)) {
    const { type, object, ids, words } = referrer;
    for (const word of [object.toLowerCase(), ...ids, ...words]) byWord.set(`${type} ${word}`, referrer);
  }
  const retained = new Map<string, string>();
  if (!byWord.size && !listed.size) return retained;

  const suspects = ownership.suspectsOf(cluster).filter((suspect) => !ownership.attributionOf(suspect));
  const taken = [...referred].flatMap((key) => ownership.inventory.get(key) ?? []);
  for (const resource of [...members, ...suspects, ...taken]) {
    if (!isRetainable(resource) || resource.host !== undefined) continue;
    const [referrer] = listWords(resource).flatMap((word) => byWord.get(word.toLowerCase()) ?? []);
    if (referrer) retained.set(resource.key, describeRetention(referrer));
    else if (listed.has(toListEntry(resource)))
      retained.set(resource.key, `was retained by an earlier run, as the tag ${RETAINED_LIST_KEY} records`);
  }
  return retained;
}

function listWords(resource: Resource): string[] {
  const { id, name, handles = [], purpose: { names = [], objects = [] } = {} } = resource;
  // The address of a Service that has become internal is unbound, and then only its description names the Service.
  if (isServiceAddress(resource)) return [name, ...names, ...objects].map((word) => `service ${word}`);
  return [id, ...handles, ...names].map((word) => `volume ${word}`);
}

function describeRetention({ type, object }: Referrer): string {
  return `is retained, since ${object} has ${type === 'volume' ? 'the reclaim policy Retain' : 'keep-floatingip'}`;
}
