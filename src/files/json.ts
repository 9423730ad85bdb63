import { UsageError } from '../plugin/index.ts';
import { DEEPEST_NESTING, faultAt, MB, readText } from './text.ts';

export const LARGEST_JSON_BYTES = 256 * MB;

const SPACE = /[ \t\n\r]*/y;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const PLAIN_CHARACTERS = /[ !#-[\]-\uffff]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

/**
 * Sees the text of each value in the top two levels as soon as it is read, the whole file's last. It throws to refuse
 * the file before all of it is held as values.
 */
export type Screen = (keys: readonly PropertyKey[], json: string) => void;

export interface JsonFile {
  parse(screen?: Screen): unknown;
  /** An error with the line of the value at these keys or, if it is absent, of the nearest one above it. */
  fault(keys: readonly PropertyKey[], cause: string): UsageError;
}

/** Strict JSON with its types, for files that may be large, such as plans and audits. */
export async function readJson(path: string): Promise<JsonFile> {
  const text = await readText(path, LARGEST_JSON_BYTES);
  return {
    parse: (screen) => parseJson(text, path, screen),
    fault: (keys, cause) => faultAt(path, text, checkJson(text, path, keys), cause),
  };
}

export function parseJson(text: string, name: string, screen?: Screen): unknown {
  checkJson(text, name, [], screen);
  return JSON.parse(text);
}

/**
 * `JSON.parse` gives no line, quotes the text around a fault, has no depth limit and hides a repeated key. Returns the
 * offset of the deepest value on the way to `wanted`.
 */
export function checkJson(text: string, name: string, wanted: readonly PropertyKey[] = [], screen?: Screen): number {
  if (!text.trim()) throw new UsageError(`${name} is empty`);
  let at = 0;
  let nearest = 0;
  const keys: PropertyKey[] = [];
  const take = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    const found = pattern.test(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const skip = (character: string): boolean => {
    take(SPACE);
    const found = text[at] === character;
    if (found) at++;
    return found;
  };
  const fail = (cause: string): never => {
    let reason = cause;
    if (at >= text.length) reason = 'it ends too early; was it cut short?';
    else if (/^(#|\/[/*])/.test(text.slice(at, at + 2))) reason = 'JSON has no comments';
    else if (/['‘’“”]/.test(text.charAt(at))) reason = 'JSON takes straight double quotes only';
    throw faultAt(name, text, Math.min(at, text.trimEnd().length), `not valid JSON: ${reason}`);
  };
  const restOfString = (): void => {
    do take(PLAIN_CHARACTERS);
    while (take(ESCAPE));
    if (text[at] !== '"') fail(text[at] === '\\' ? 'write a backslash as \\\\' : 'a closing quote is missing');
    at++;
  };
  const key = (seen: Set<string>): string => {
    if (!skip('"')) fail('expected a key in double quotes');
    const start = at - 1;
    restOfString();
    const written = text.slice(start, at);
    const plain = written.includes('\\') ? `"${String(JSON.parse(written))}"` : written;
    if (seen.has(plain)) throw faultAt(name, text, start, 'a key is given twice; remove one');
    seen.add(plain);
    if (!skip(':')) fail('expected ":" after the key');
    return plain.slice(1, -1);
  };
  const members = (close: '}' | ']', depth: number, onTheWay: boolean): void => {
    if (depth > DEEPEST_NESTING)
      throw faultAt(name, text, at, `it is nested deeper than the limit of ${DEEPEST_NESTING}`);
    if (skip(close)) return;
    const seen = new Set<string>();
    let index = 0;
    do {
      take(SPACE);
      if (text[at] === close) fail(`remove the comma before "${close}"`);
      const member = close === '}' ? key(seen) : index++;
      keys.push(member);
      value(depth, onTheWay && member === wanted[depth - 1]);
      keys.pop();
    } while (skip(','));
    if (!skip(close)) fail(`expected "," or "${close}"`);
  };
  const value = (depth: number, onTheWay: boolean): void => {
    if (onTheWay && take(SPACE)) nearest = at;
    const start = at;
    if (skip('"')) restOfString();
    else if (skip('{')) members('}', depth + 1, onTheWay);
    else if (skip('[')) members(']', depth + 1, onTheWay);
    else if (!take(LITERAL)) fail('expected a value; text needs double quotes');
    if (depth <= 2) screen?.(keys, text.slice(start, at));
  };
  value(0, true);
  take(SPACE);
  if (at < text.length) fail('more text follows its end');
  return nearest;
}
