import { type JSONPath, type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { UsageError } from '../plugin/index.ts';
import { MAX_NESTING, createErrorAt, MB, readText, TOO_DEEP } from './text.ts';

const MAX_JSON_BYTES = 256 * MB;

const CAUSES: Readonly<Record<string, string>> = {
  InvalidCommentToken: 'comments are not allowed',
  InvalidSymbol: 'this is not a valid value. Put strings in straight double quotes',
  InvalidEscapeCharacter: 'an escape sequence is invalid. Write a backslash as \\\\',
  UnexpectedEndOfString: 'a closing quote is missing',
  PropertyNameExpected: 'expected a key in double quotes. Check for an extra comma',
  ValueExpected: 'expected a value. Check for an extra comma',
  EndOfFileExpected: 'there is extra text after the end of the document',
};

/**
 * Is called with the text of each value in the top two levels as soon as that value has been read, and last with the
 * whole file. It can throw to reject the file before all of it is parsed into memory.
 */
export type Screen = (keys: readonly PropertyKey[], json: string) => void;

export interface JsonFile {
  parse(screen?: Screen): unknown;
  /** Creates an error with the line of the value at these keys or, if that is absent, of its nearest ancestor. */
  fault(keys: readonly PropertyKey[], cause: string): UsageError;
}

/** Reads strict JSON and keeps its types. Use it for files that may be large, such as plans and audits. */
export async function readJson(path: string): Promise<JsonFile> {
  const text = await readText(path, MAX_JSON_BYTES);
  return {
    parse(screen): unknown {
      checkJson(text, path, screen);
      return JSON.parse(text);
    },
    fault: (keys, cause) => createErrorAt(path, text, findOffset(text, keys), cause),
  };
}

/**
 * Validates JSON before `JSON.parse` sees it, because that reports no line, quotes the text around an error, has no
 * depth limit and accepts a repeated key.
 */
export function checkJson(text: string, name: string, screen?: Screen): void {
  if (!text.trim()) throw new UsageError(`${name} is empty`);
  const open: { start: number; path?: JSONPath; keys?: Set<string> }[] = [];
  const begin: JSONVisitor['onObjectBegin'] = (start, _length, _line, _column, path) => {
    if (open.push({ start, path: open.length <= 2 ? path() : undefined }) > MAX_NESTING)
      throw createErrorAt(name, text, start, TOO_DEEP);
  };
  const end = (offset: number): void => {
    const { start, path } = open.pop() ?? {};
    if (path) screen?.(path, text.slice(start, offset + 1));
  };
  const visitor: JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onLiteralValue(_value, start, length, _line, _column, path): void {
      if (open.length <= 2) screen?.(path(), text.slice(start, start + length));
    },
    onObjectProperty(key, offset): void {
      const object = open.at(-1) ?? { keys: undefined };
      if (object.keys?.has(key)) throw createErrorAt(name, text, offset, 'a key appears twice. Remove one of them');
      object.keys = (object.keys ?? new Set<string>()).add(key);
    },
    onError(error, offset, length): void {
      const code = printParseErrorCode(error);
      const last = text.trimEnd().length;
      const isCut = offset >= last || (code === 'UnexpectedEndOfString' && offset + length >= last);
      const cause = isCut ? 'the document ends unexpectedly. Check whether it was truncated' : CAUSES[code];
      const words = cause ?? code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
      throw createErrorAt(name, text, Math.min(offset, last), `not valid JSON: ${words}`);
    },
  };
  visit(text, visitor, { disallowComments: true });
}

/** Returns the offset of the value at these keys or, if that is absent, of its nearest ancestor. */
function findOffset(text: string, keys: readonly PropertyKey[]): number {
  let nearest = 0;
  const enter = (offset: number, _length: number, _line: number, _column: number, path: () => JSONPath): void => {
    if (path().every((key, depth) => key === keys[depth])) nearest = offset;
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onLiteralValue: (_value, ...place) => enter(...place) });
  return nearest;
}
