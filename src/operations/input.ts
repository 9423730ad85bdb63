// Checks of the ids and tags that a person types. The command line and the library share them.
import { checkClusterId, isList, isPattern, stripNamespace } from '../core/names/cluster-id.ts';
import type { Naming } from '../core/names/names.ts';
import { splitTag } from '../core/names/user-marks.ts';
import { option, passOption, phrase, type Phrase, type Wording } from '../core/phrase.ts';
import { UsageError } from '../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../report/phrases.ts';

/** Throws a `UsageError` that names options as this reader knows them. */
export function refuse(wording: Wording, problem: Phrase): never {
  throw new UsageError(wording.say(problem));
}

/** Refuses a list or a pattern in place of an id. Either would find nothing, which a script reads as success. */
export function checkSingleId(id: string, wording = COMMAND_LINE_WORDING): string {
  const subject = `the cluster id ${JSON.stringify(id)}`;
  if (isPattern(id)) refuse(wording, phrase`${subject} is a pattern; destroy takes one with ${option('select')}`);
  if (isList(id)) refuse(wording, phrase`${subject} is a list; destroy takes ${option('cluster')} once for each id`);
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
    refuse(wording, phrase`${option('aliases')} is another name for one cluster; ${passOption('cluster')} too`);
  checkNaming({ cluster: cluster === undefined ? undefined : checkSingleId(cluster, wording), aliases });
  return { cluster: cluster && stripNamespace(cluster), aliases: aliases && [...aliases] };
}

export function checkTag(tag: string, wording: Wording): void {
  const { key, value } = splitTag(tag);
  const subject = phrase`${option('tags')} ${tag}`;
  if (key.trim() === '') refuse(wording, phrase`${subject} has no key; is a shell variable unset?`);
  if (value?.trim() === '')
    refuse(wording, phrase`${subject} has no value; is a shell variable unset? ${option('tags', key)} takes any value`);
  if (tag.includes('*')) refuse(wording, phrase`${subject}: a tag is matched whole, and takes no pattern`);
}
