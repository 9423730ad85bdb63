// The "did you mean" notes for a cluster id, tag or resource name that matches nothing.
import { distance } from 'fastest-levenshtein';
import { type InventoryIndex, listNames, listSome, formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { command, option, phrase, type Phrase } from '../phrase.ts';

const MAX_SUGGESTIONS = 5;
const MAX_TYPOS = 2;
const MIN_PART_LENGTH = 3;
/** The installer keeps this much of a cluster's name in its infra id. */
const MAX_NAME_LENGTH_IN_ID = 21;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Suggests what the user may have meant by an id that owns nothing. cloudreap never acts on a suggestion. */
export function suggestClusterIds(ownership: Ownership, wanted: string): string[] {
  const ids = ownership.clusters().filter((id) => id !== wanted);
  for (const resource of ownership.inventory.find(wanted)) {
    const owners = ownership.getAttribution(resource)?.owners.filter((owner) => owner !== wanted) ?? [];
    if (owners.length)
      return [
        `"${wanted}" is not a cluster id. It identifies ${formatName(resource)}, which belongs to cluster ${listSome(owners, MAX_SUGGESTIONS)}`,
      ];
  }
  const close = ids.filter((id) => isClose(id.toLowerCase(), wanted.toLowerCase()));
  // If a provider's warning already names one of these ids, that warning is better than a guess from similar names.
  const named = new Set(ownership.inventory.listWarningNotes().flatMap((note) => note.split(' ')));
  if (close.some((id) => named.has(id))) return [];
  if (close.length) return [`no cluster has the id "${wanted}". Similar ids: ${listSome(close, MAX_SUGGESTIONS)}`];
  if (!ids.length || !UUID.test(wanted)) return [];
  return [
    `"${wanted}" is a UUID, but a cluster's resources are tagged with its infra id. Use the infraID from metadata.json. These clusters were found: ${listSome(ids, MAX_SUGGESTIONS)}`,
  ];
}

/** Suggests what the user may have meant by tags that no resource has. */
export function suggestTags(inventory: InventoryIndex, tags: readonly string[]): Phrase[] {
  const labels = [...new Set([...inventory.resources()].flatMap((resource) => resource.labels ?? []))];
  return tags.flatMap((tag) => {
    if (labels.some((label) => label === tag || label.startsWith(`${tag}=`))) return [];
    const [key = ''] = tag.toLowerCase().split(/[=:]/);
    const close = labels.filter((label) => label.toLowerCase().startsWith(key)).sort();
    let hint: Phrase = '';
    if (tag.includes(',')) hint = phrase`. To match several tags, repeat ${option('tags')} for each one`;
    else if (close.length) hint = `. Similar tags: ${listSome(close, MAX_SUGGESTIONS)}`;
    return phrase`no resource has the tag ${tag}${hint}`;
  });
}

/** Suggests what the user may have meant by a word that is no resource's id or name. */
export function suggestResources(ownership: Ownership, wanted: string): Phrase[] {
  if (ownership.clusters().includes(wanted)) {
    return [
      phrase`"${wanted}" is a cluster, not a resource. To list its resources, run ${command('destroy', option('cluster', wanted), option('dryRun'))}`,
    ];
  }
  const part = wanted.trim().toLowerCase();
  if (part.length < MIN_PART_LENGTH) return [];
  const close = [...ownership.inventory.resources()].filter(
    ({ id, name, host }) => !host && (name.toLowerCase().includes(part) || id.toLowerCase().startsWith(part)),
  );
  return close.length ? [`these resources have a similar name or id: ${listNames(close, MAX_SUGGESTIONS)}`] : [];
}

function isClose(id: string, wanted: string): boolean {
  if (wanted.length >= MIN_PART_LENGTH && id.includes(wanted)) return true;
  const name = id.replace(/-[^-]*$/, '');
  const dashed = wanted.replace(/[^a-z\d]+/g, '-');
  // The user may have given the cluster's name, which the id truncates, or that name followed by a domain.
  if (name === dashed.slice(0, MAX_NAME_LENGTH_IN_ID).replace(/-$/, '') || wanted.startsWith(`${name}.`)) return true;
  // They may also have given the id of another installation with the same name, or this id with a suffix.
  if (name === wanted.replace(/-[^-]*$/, '') || wanted.startsWith(`${id}-`)) return true;
  return wanted.length > 2 * MIN_PART_LENGTH && distance(id, wanted) <= MAX_TYPOS;
}
