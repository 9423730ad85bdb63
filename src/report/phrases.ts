// Turns the core's remedies into text. The core only names an option, and this file knows which flag, Hive setting or
// library property stands for it.
import type { CommandUse, OptionUse, Phrase, Wording } from '../core/phrase.ts';
// `--help` loads this file, so it imports only the helpers that it needs and not the whole plugin module.
import { quoteArgument, shellLine } from '../plugin/kit/shell.ts';

/** The options whose flag is not simply their name in kebab case. */
const IRREGULAR_FLAGS: Readonly<Record<string, string>> = {
  aliases: '--alias',
  cluster: '--cluster-id',
  excludeKinds: '--exclude-kind',
  forMs: '--for',
  kinds: '--kind',
  kubeconfigs: '--kubeconfig',
  marks: '--mark',
  olderThanMs: '--older-than',
  requiredTags: '--require-tag',
  states: '--state',
  tags: '--tag',
};

/** The options that Hive's settings ConfigMap has under the same name. */
const HIVE_SETTINGS = ['include', 'keepData', 'deleteRetained'];

/** Turns the camel-case name of an option or a provider's setting into a flag: `keepData` becomes `--keep-data`. */
export function formatFlag(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function listValues({ value = [] }: OptionUse): string[] {
  return [value].flat();
}

/** `quote` is applied to each value. */
function listFlagWords(use: OptionUse, quote = (value: string): string => value): string[] {
  const flag = IRREGULAR_FLAGS[use.option] ?? formatFlag(use.option);
  return use.value === undefined ? [flag] : listValues(use).flatMap((value) => [flag, quote(value)]);
}

function listCommandWords({ command, args }: CommandUse, quote = (value: string): string => value): string[] {
  return [
    'cloudreap',
    command,
    ...args.flatMap((arg) => (typeof arg === 'string' ? quote(arg) : listFlagWords(arg, quote))),
  ];
}

function formatAsFlag(use: OptionUse): string {
  return [...(use.isInstruction ? ['use'] : []), ...listFlagWords(use, quoteArgument)].join(' ');
}

function formatAsHiveSetting(use: OptionUse): string {
  const key = use.option === 'aliases' ? 'alias' : use.option;
  if (key !== 'alias' && !HIVE_SETTINGS.includes(key)) return formatAsFlag(use);
  const isList = key === 'alias' || key === 'include';
  const value = isList ? `[${listValues(use).map(quoteArgument).join(', ')}]` : 'true';
  const setting = isList && use.value === undefined ? `"${key}"` : `"${key}: ${value}"`;
  return use.isInstruction ? `set ${setting}` : setting;
}

function formatAsProperty({ option, value, isInstruction }: OptionUse): string {
  const property = value === undefined ? `"${option}"` : `"${option}": ${JSON.stringify(value)}`;
  return isInstruction ? `set ${property}` : property;
}

function createWording(formatOption: (use: OptionUse) => string): Wording {
  function say(phrase: Phrase): string {
    if (typeof phrase === 'string') return phrase;
    if ('parts' in phrase) return phrase.parts.map(say).join('');
    if ('capitalized' in phrase) return say(phrase.capitalized).replace(/^[a-z]/, (letter) => letter.toUpperCase());
    return 'option' in phrase ? formatOption(phrase) : listCommandWords(phrase, quoteArgument).join(' ');
  }
  return { say, formatCommandLine: (use) => shellLine(listCommandWords(use)) };
}

export const COMMAND_LINE_WORDING = createWording(formatAsFlag);

/** A user cannot change the arguments of Hive's Job, so a remedy there names the setting and not the flag. */
export const HIVE_WORDING = createWording(formatAsHiveSetting);

/** Used only for the library's usage errors. Its reports are the same as the command line's, and so name flags. */
export const LIBRARY_WORDING = createWording(formatAsProperty);
