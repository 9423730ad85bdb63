import { Composer, type CST, isAlias, isMap, isScalar, Lexer, LineCounter, type ParsedNode, Parser } from 'yaml';
import { isRecord, UsageError } from '../plugin/index.ts';
import { DEEPEST_NESTING } from './text.ts';

/** Counted with aliases written out, since a few lines of them can stand for billions of values. */
export const MOST_VALUES = 1_000_000;
/** Values, punctuation, spaces and line ends. The syntax tree takes up to half a kilobyte for each. */
const MOST_TOKENS = 750_000;

const TOO_DEEP = `it is nested deeper than the limit of ${DEEPEST_NESTING}`;
const QUOTE_IT = 'put the value in single quotes';
/** The parser's own messages can quote the text, which may be a password. */
const CAUSES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: 'it is indented with a tab; use spaces',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value that holds ": " needs quotes',
  MULTILINE_IMPLICIT_KEY: 'the indentation is wrong, or a key lacks ": " after it',
  MISSING_CHAR: 'a quote, bracket, comma, colon or space is missing',
  BAD_DQ_ESCAPE: `a backslash in double quotes starts an escape; ${QUOTE_IT}`,
  BAD_SCALAR_START: `a value starts with a reserved character; ${QUOTE_IT}`,
  TAG_RESOLVE_FAILED: `a value starts with "!"; ${QUOTE_IT}`,
};
const KNOWN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge|timestamp)$|^!unsafe$/;

/** Is told the line of each key or item of each map and list. */
export type LineSink = (container: object, lines: ReadonlyMap<string, number>) => void;

interface Read {
  value: unknown;
  size: number;
  depth: number;
  lines?: ReadonlyMap<string, number>;
}

export function parseYaml(text: string, name: string, sink: LineSink): unknown {
  const counter = new LineCounter();
  counter.addNewLine(0);
  const lineAt = (offset: number): number => counter.linePos(offset).line;
  const fault = (offset: number, cause: string): UsageError =>
    new UsageError(`${name}, line ${lineAt(offset)}: ${cause}`);

  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(counter.addNewLine);
    let count = 0;
    for (const lexeme of new Lexer().lex(text)) {
      if (++count > MOST_TOKENS) throw fault(parser.offset, `it has more than the limit of ${MOST_TOKENS} tokens`);
      yield* parser.next(lexeme);
      // The stack also holds the document and the current scalar.
      if (parser.stack.length > DEEPEST_NESTING + 2) throw fault(parser.offset, TOO_DEEP);
    }
    yield* parser.end();
  }

  let root: ParsedNode | undefined;
  // The library's check for repeated keys takes quadratic time, so `Reader` has its own.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  withoutStackTraces(() => {
    for (const { errors, contents } of composer.compose(tokens(), true)) {
      const [error] = errors;
      if (error) {
        const cause = CAUSES[error.code] ?? `check the indentation, and if a value has punctuation, ${QUOTE_IT}`;
        throw fault(Math.min(error.pos[0], text.trimEnd().length), `not valid YAML: ${cause}`);
      }
      if (!contents || (isScalar(contents) && contents.value === '')) continue;
      if (root) throw fault(contents.range[0], 'a second YAML document starts here; keep one');
      root = contents;
    }
  });
  return new Reader(fault, lineAt, sink).read(root).value;
}

/** The library cannot stop at the first fault, and makes an `Error` for each. */
function withoutStackTraces(work: () => void): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Turns the syntax tree into values, with anchors and merge keys, within the limits. */
class Reader {
  readonly #anchors = new Map<string, Read>();
  readonly #fault: (offset: number, cause: string) => UsageError;
  readonly #lineAt: (offset: number) => number;
  readonly #sink: LineSink;

  constructor(
    fault: (offset: number, cause: string) => UsageError,
    lineAt: (offset: number) => number,
    sink: LineSink,
  ) {
    this.#fault = fault;
    this.#lineAt = lineAt;
    this.#sink = sink;
  }

  read(node: ParsedNode | null | undefined): Read {
    if (!node) return { value: null, size: 1, depth: 0 };
    const [offset] = node.range;
    if (isAlias(node)) {
      const read = this.#anchors.get(node.source);
      if (read) return read;
      throw this.#fault(offset, `an alias has no anchor above it; if "*" starts a value, ${QUOTE_IT}`);
    }
    if (node.tag && !KNOWN_TAG.test(node.tag)) {
      throw this.#fault(offset, `YAML tags are not supported; if "!" starts a value, ${QUOTE_IT}`);
    }
    let read: Read;
    if (isScalar(node)) {
      const isNull = node.type === 'PLAIN' && !node.tag?.endsWith(':str') && /^(~|null|Null|NULL|)$/.test(node.source);
      if (node.anchor && node.source === '' && isNull) {
        throw this.#fault(offset, `an anchor has no value; if "&" starts a value, ${QUOTE_IT}`);
      }
      read = { value: isNull ? null : node.source, size: 1, depth: 0 };
    } else {
      const lines = new Map<string, number>();
      const children: Read[] = [];
      const child = (inner: ParsedNode | null): Read => {
        const one = this.read(inner);
        children.push(one);
        return one;
      };
      const value = isMap(node)
        ? this.#readMap(node.items, child, lines)
        : node.items.map((item, index) => {
            lines.set(String(index), this.#lineAt(item.range[0]));
            return child(item).value;
          });
      this.#sink(value, lines);
      const size = children.reduce((sum, one) => sum + one.size, 1);
      read = { value, lines, size, depth: 1 + children.reduce((most, one) => Math.max(most, one.depth), 0) };
    }
    if (read.size > MOST_VALUES)
      throw this.#fault(offset, `it expands to more than the limit of ${MOST_VALUES} values`);
    if (read.depth > DEEPEST_NESTING) throw this.#fault(offset, TOO_DEEP);
    if (node.anchor) this.#anchors.set(node.anchor, read);
    return read;
  }

  #readMap(
    pairs: readonly { key: ParsedNode; value: ParsedNode | null }[],
    child: (node: ParsedNode | null) => Read,
    lines: Map<string, number>,
  ): object {
    const values = new Map<string, unknown>();
    const own = new Map<string, number>();
    let mergedSize = 0;
    for (const pair of pairs) {
      const [offset] = pair.key.range;
      const [key, line] = [this.#readKey(pair.key), this.#lineAt(offset)];
      const read = child(pair.value);
      if (key !== '<<') {
        if (own.has(key)) throw this.#fault(offset, `this key is also on line ${own.get(key)}; remove one`);
        own.set(key, line);
        lines.set(key, line);
        values.set(key, read.value);
        continue;
      }
      mergedSize += read.size;
      if (mergedSize > MOST_VALUES) break;
      for (const merged of [read.value].flat()) {
        if (!isRecord(merged)) throw this.#fault(offset, '"<<" must merge a map, or a list of maps');
        for (const [inner, value] of Object.entries(merged).filter(([one]) => !values.has(one))) {
          lines.set(inner, (merged === read.value ? read.lines?.get(inner) : undefined) ?? line);
          values.set(inner, value);
        }
      }
    }
    return Object.fromEntries(values);
  }

  #readKey(node: ParsedNode): string {
    const key = this.read(node).value ?? (isScalar(node) ? node.source : null);
    if (typeof key !== 'string') {
      throw this.#fault(node.range[0], 'a key must be text; is a {{ template }} left unfilled?');
    }
    if (/^[^\S ]|[^\S ]$|[\u200b-\u200d\u2060]/.test(key)) {
      throw this.#fault(node.range[0], 'a key holds a no-break or invisible space, as from a web page; type it again');
    }
    return key;
  }
}
