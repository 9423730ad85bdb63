import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import type { Document, KeyPath } from '../files/document.ts';
import { pluralize } from '../core/words.ts';
import { ConfigError } from './config-error.ts';

/** A mistake in the config. The message is printed after the key's name, and never quotes what could be a secret. */
export interface Problem {
  path: KeyPath;
  message: string;
}

const MAX_SHOWN = 10;
/** A file with more problems than this is probably not a config at all, so checking stops. */
export const MAX_PROBLEMS = 100;
const LONG_FILE_VALUES = 10_000;
/** Use this for a large input, where Zod would otherwise keep every error in memory. */
export const FIRST_ERROR_ONLY: object = { abortEarly: true };
const MAX_KEY_LENGTH = 60;
/** The fraction of a word's letters that may differ in a misspelling. */
const MAX_DIFFERENCE = 1 / 3;
const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys',
  record: 'a map of keys',
};

/** Returns the choice that the word is probably a misspelling of. A wrong suggestion is worse than none. */
export function findClosest(word: string, choices: readonly string[]): string | undefined {
  const normalise = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const sortLetters = (text: string): string => text.split('').sort().join('');
  const typed = normalise(word.slice(0, MAX_KEY_LENGTH));
  const measure = (choice: string): number => {
    // Two swapped letters count as two edits, which is too many for a short key.
    const edits = sortLetters(typed) === sortLetters(choice) ? 1 : distance(typed, choice);
    return edits / Math.max(typed.length, choice.length);
  };
  return choices
    .map((choice) => ({ choice, difference: measure(normalise(choice)) }))
    .filter(({ difference }) => difference <= MAX_DIFFERENCE)
    .sort((a, b) => a.difference - b.difference)[0]?.choice;
}

/** Returns a sentence that suggests the closest choice or, if none is close, lists them all. */
export function suggestChoice(word: string, choices: readonly string[]): string {
  const closest = findClosest(word, choices);
  return closest === undefined ? `Expected one of: ${choices.join(', ')}` : `Did you mean "${closest}"?`;
}

/** Words a Zod issue. For unknown keys it returns one line for each key, in the order of `issue.keys`. */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const valid = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return issue.keys
      .slice(0, MAX_PROBLEMS)
      .map((key) => `is an unknown key. ${suggestChoice(key, valid)}`)
      .join('\n');
  }
  if (issue.input === undefined) return 'is required, but is missing';
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  const wanted = `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
  const advice = issue.input === null && issue.expected === 'object' ? '. Write {} to use the defaults' : '';
  return `${wanted}${describeWrongValue(issue.input)}${advice}`;
}

/** Names only the value's shape, because the value itself could be a secret. */
function describeWrongValue(value: unknown): string {
  if (value === null) return ', but is empty';
  if (Array.isArray(value)) return ', but is a list';
  return typeof value === 'object' ? ', but is a map of keys' : '';
}

function toProblems(issue: z.core.$ZodIssue, under: KeyPath): Problem[] {
  const path = [...under, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const messages = issue.message.split('\n');
    return messages.map((message, index) => ({ path: [...path, issue.keys[index] ?? ''], message }));
  }
  if (issue.code !== 'invalid_union') return [{ path, message: issue.message }];
  const meant = issue.errors.find((issues) => issues.some((one) => one.code !== 'invalid_type' || one.path.length));
  return (meant ?? issue.errors[0] ?? []).flatMap((inner) => toProblems(inner, path));
}

/** Returns the validated value. If it is invalid, this adds to `problems` and returns undefined. */
export function check<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  path: KeyPath,
  problems: Problem[],
): Value | undefined {
  if (problems.length >= MAX_PROBLEMS) return undefined;
  const result = schema.safeParse(value, { error: describeIssue, ...(isLong(value) && FIRST_ERROR_ONLY) });
  for (const issue of result.error?.issues.slice(0, MAX_PROBLEMS) ?? []) problems.push(...toProblems(issue, path));
  return result.data;
}

function isLong(value: unknown): boolean {
  const open = [value];
  for (const one of open) {
    if (open.length > LONG_FILE_VALUES) return true;
    if (typeof one === 'object' && one !== null) for (const inner of Object.values(one)) open.push(inner);
  }
  return false;
}

function formatKeyPath(path: KeyPath): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key).slice(0, MAX_KEY_LENGTH)}`));
  return parts.join('').replace(/^\./, '') || 'the file';
}

export function createConfigError(problems: readonly Problem[], where: Document['where']): ConfigError {
  const sentences = problems
    .slice(0, MAX_PROBLEMS)
    .map(({ path, message }) => `${where(path)}: ${formatKeyPath(path)} ${message}`);
  sentences.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const hidden = sentences.length - MAX_SHOWN;
  const rest = sentences.length >= MAX_PROBLEMS ? 'many more problems' : pluralize(hidden, 'more problem');
  return new ConfigError([...sentences.slice(0, MAX_SHOWN), ...(hidden > 0 ? [`... and ${rest}`] : [])]);
}
