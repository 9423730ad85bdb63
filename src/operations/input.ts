// Checks of the ids and tags that a person types. The command line and the library share them.
import { checkClusterId, isList, isPattern, stripNamespace } from '../core/names/cluster-id.ts';
import type { Naming } from '../core/names/names.ts';
import { splitTag } from '../core/names/user-marks.ts';
import { option, passOption, phrase, type Phrase, type Wording } from '../core/phrase.ts';
import { UsageError } from '../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';

/** Azure allows no more tags than this on a resource. */
const MAX_REQUIRED_TAGS = 50;

/** Throws a `UsageError` that names options as this reader knows them. */
export function refuse(wording: Wording, problem: Phrase): never {
  throw new UsageError(wording.say(problem));
}

/** Refuses a list or a pattern in place of an id. Either would find nothing, which a script reads as success. */
export function checkSingleId(id: string, wording = COMMAND_LINE_WORDING): string {
  const subject = `the cluster id ${JSON.stringify(id)}`;
  if (isPattern(id))
    refuse(
      wording,
      phrase`${subject} is a pattern. Pass one exact id. To destroy every cluster that matches a pattern, ${passOption('select')}`,
    );
  if (isList(id))
    refuse(
      wording,
      phrase`${subject} is a list. Pass one id. To destroy several clusters, pass each id as a separate ${option('cluster')} value`,
    );
  return checkClusterId(id);
}

export function checkNaming({ cluster, aliases = [] }: Naming): void {
  if (cluster !== undefined) checkClusterId(cluster);
  for (const alias of aliases) checkClusterId(alias, 'cluster alias');
}

/** Checks the cluster id and its aliases, for a command in which the id is optional. */
export function parseNaming(
  { cluster, aliases }: Naming,
  wording = COMMAND_LINE_WORDING,
): { cluster?: string; aliases?: string[] } {
  if (cluster === undefined && aliases?.length)
    refuse(
      wording,
      phrase`${option('aliases')} adds a name to one cluster. Name that cluster with ${option('cluster')}`,
    );
  checkNaming({ cluster: cluster === undefined ? undefined : checkSingleId(cluster, wording), aliases });
  return { cluster: cluster && stripNamespace(cluster), aliases: aliases && [...aliases] };
}

export function checkTag(tag: string, wording: Wording): void {
  const { key, value } = splitTag(tag);
  const subject = `the tag ${JSON.stringify(tag)}`;
  if (key.trim() === '') refuse(wording, phrase`${subject} has no key. Check that no variable in it is unset`);
  if (value?.trim() === '')
    refuse(
      wording,
      phrase`${subject} has no value. Check that no variable in it is unset. To match any value, pass only the key, ${JSON.stringify(key)}`,
    );
  if (tag.includes('*'))
    refuse(
      wording,
      phrase`${subject} contains *, but ${option('tags')} does not support wildcards. Pass the exact tag`,
    );
}

/** Checks the tag keys that an audit requires of the resources outside clusters, and drops repeated ones. */
export function parseRequiredTags(
  keys: readonly string[] = [],
  cluster: string | undefined,
  wording = COMMAND_LINE_WORDING,
): string[] {
  const flag = option('requiredTags');
  if (keys.length && cluster !== undefined)
    refuse(
      wording,
      phrase`${flag} checks resources that belong to no cluster, so it cannot be combined with ${option('cluster')}. Remove one of the two`,
    );
  if (keys.length > MAX_REQUIRED_TAGS) refuse(wording, phrase`${flag} takes at most ${`${MAX_REQUIRED_TAGS}`} keys`);
  const wrong = keys.find((key) => !key.trim() || /[=,*]/.test(key));
  if (wrong !== undefined)
    refuse(
      wording,
      phrase`${JSON.stringify(wrong)} is not a tag key. ${flag} takes each key separately, without a value or a wildcard`,
    );
  return [...new Map(keys.map((key) => [key.trim().toLowerCase(), key.trim()])).values()];
}
