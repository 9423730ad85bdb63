import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  Parser,
} from 'yaml';
import type { UsageError } from '../plugin/index.ts';
import { MAX_NESTING, createErrorAt, TOO_DEEP } from './text.ts';

/** Values are counted with their aliases expanded, because a few lines of aliases can expand to billions of values. */
const MAX_VALUES = 1_000_000;
/** Tokens are values, punctuation, spaces and line endings. The syntax tree takes up to half a kilobyte for each. */
const MAX_TOKENS = 750_000;

/** The library resolves each alias with a linear search, so many aliases take quadratic time. */
const MAX_ANCHORS_AND_ALIASES = 10_000;
/** `uniqueKeys` is off because the library's check takes quadratic time. `checkNodes` finds repeated keys instead. */
const OPTIONS = {
  schema: 'failsafe',
  customTags: ['null' as const],
  merge: true,
  stringKeys: true,
  uniqueKeys: false,
  resolveKnownTags: false,
};
const QUOTE_IT = 'put the value in single quotes';
/** The parser's own messages can quote the text, which may be a password. */
const CAUSES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: 'this line is indented with a tab. Use spaces instead',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value that contains ": " needs quotes',
  MULTILINE_IMPLICIT_KEY: 'the indentation is wrong, or a key is not followed by ": "',
  MISSING_CHAR: 'a quote, bracket, comma, colon or space is missing',
  BAD_DQ_ESCAPE: `a backslash in double quotes starts an escape sequence. To avoid that, ${QUOTE_IT}`,
  BAD_SCALAR_START: `a value starts with a reserved character. To use it as text, ${QUOTE_IT}`,
  NON_STRING_KEY: 'a key must be a string. Check for a {{ template }} that was not filled in',
  TAG_RESOLVE_FAILED: `a value starts with "!". To use it as text, ${QUOTE_IT}`,
};
const NO_ANCHOR = `an alias has no anchor above it. If the "*" is part of the value, ${QUOTE_IT}`;
const INVISIBLE = 'a key contains a no-break or invisible space, perhaps copied from a web page. Retype the key';
const KNOWN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge|timestamp)$|^!unsafe$/;

type CreateError = (offset: number, cause: string) => UsageError;

export interface Yaml {
  value: unknown;
  /** Where the value at these keys is written or, if it is absent, the nearest one above it. */
  offsetOf(keys: readonly PropertyKey[]): number | undefined;
}

export function parseYaml(text: string, name: string): Yaml {
  const createError: CreateError = (offset, cause) =>
    createErrorAt(name, text, Math.min(offset, text.trimEnd().length), cause);
  const documents = withoutStackTraces(() => [...new Composer(OPTIONS).compose(tokenize(text, createError))]);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const cause = CAUSES[error.code] ?? `check the indentation. If a value contains punctuation, ${QUOTE_IT}`;
    throw createError(error.pos[0], `not valid YAML: ${cause}`);
  }
  const [document, second] = documents.filter(({ contents }) => !(isScalar(contents) && contents.source === ''));
  if (second)
    throw createError(
      second.contents?.range[0] ?? 0,
      'a second YAML document starts here. Only one document is allowed',
    );
  if (!document) return { value: null, offsetOf: () => undefined };
  checkNodes(document, createError);
  return {
    value: document.toJS({ maxAliasCount: -1 }),
    offsetOf: (keys) => findOffset(document, document.contents, keys),
  };
}

/** The library has no limits of its own, and deep nesting crashes it. */
function* tokenize(text: string, createError: CreateError): Generator<CST.Token> {
  const parser = new Parser();
  let tokens = 0;
  let references = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > MAX_TOKENS)
      throw createError(parser.offset, `the document exceeds the limit of ${MAX_TOKENS} tokens`);
    if (/^[&*]/.test(lexeme) && ++references > MAX_ANCHORS_AND_ALIASES)
      throw createError(
        parser.offset,
        `the document exceeds the limit of ${MAX_ANCHORS_AND_ALIASES} anchors and aliases`,
      );
    yield* parser.next(lexeme);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_NESTING + 2) throw createError(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

/**
 * The library cannot stop at the first error, and creates an `Error` for each. Capturing all their stack traces would
 * be slow.
 */
function withoutStackTraces<Result>(work: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * Rejects valid YAML that is surely a mistake, such as an unquoted password that starts with "&", and aliases that
 * expand too far.
 */
function checkNodes(document: Document, createError: CreateError): void {
  const sizes = new Map<string, number>();
  const measure = (node: unknown): number => {
    if (isPair(node)) return measure(node.value);
    if (!isNode(node)) return 1;
    // An alias inside its own anchor would never end.
    if (node.anchor) sizes.delete(node.anchor);
    const mistake = isAlias(node) && !sizes.has(node.source) ? NO_ANCHOR : findMistake(node);
    if (mistake) throw createError(getStart(node), mistake);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const size = items.reduce(
      (sum: number, item) => sum + measure(item),
      (isAlias(node) && sizes.get(node.source)) || 1,
    );
    const keys = new Set<unknown>();
    for (const { key, value } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      const merged = key.source === '<<' ? listMergeSources(document, value) : undefined;
      if (merged && !merged.every(isMap)) throw createError(getStart(key), '"<<" must merge a map, or a list of maps');
      if (!merged && keys.has(key.source)) throw createError(getStart(key), 'a key appears twice. Remove one of them');
      if (/^[^\S ]|[^\S ]$|[\u200b-\u200d\u2060]/.test(key.source ?? '')) throw createError(getStart(key), INVISIBLE);
      keys.add(key.source);
    }
    if (size > MAX_VALUES)
      throw createError(getStart(node), `the document expands to more than the limit of ${MAX_VALUES} values`);
    if (node.anchor) sizes.set(node.anchor, size);
    return size;
  };
  measure(document.contents);
}

function findMistake(node: Node): string | undefined {
  if (node.tag && !KNOWN_TAG.test(node.tag))
    return `YAML tags are not supported. If the "!" is part of the value, ${QUOTE_IT}`;
  const isBare = node.anchor && isScalar(node) && node.value === null && node.source === '';
  return isBare ? `an anchor has no value. If the "&" is part of the value, ${QUOTE_IT}` : undefined;
}

const getStart = (node: Node): number => node.range?.[0] ?? 0;
const resolveAlias = (document: Document, node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);

function listMergeSources(document: Document, value: unknown): unknown[] {
  const source = resolveAlias(document, value);
  return isSeq(source) ? source.items.map((item) => resolveAlias(document, item)) : [source];
}

function findOffset(document: Document, node: unknown, [key, ...rest]: readonly PropertyKey[]): number | undefined {
  const container = key === undefined ? undefined : resolveAlias(document, node);
  if (isSeq(container)) {
    const item = container.items[Number(key)];
    return isNode(item) ? (findOffset(document, item, rest) ?? getStart(item)) : undefined;
  }
  const pairs = isMap(container) ? container.items : [];
  const findPairs = (name: unknown): typeof pairs =>
    pairs.filter((pair) => isScalar(pair.key) && pair.key.source === name);
  const [own] = findPairs(key);
  if (own) return findOffset(document, own.value, rest) ?? getStart(own.key as Node);
  const merged = findPairs('<<').flatMap(({ value }) => listMergeSources(document, value));
  return merged.map((map) => findOffset(document, map, [key ?? '', ...rest])).find(Boolean);
}
