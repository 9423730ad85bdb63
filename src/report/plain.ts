// Small text helpers that every format uses, chiefly to make text from a cloud safe to print. `--help` loads this file,
// so it must not import any package.
/** Matches control characters, line separators and the bidirectional marks that reorder text. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
/**
 * Like `UNSAFE`, but allows the line feed. Whole reports pass through this pattern, and explicit ranges are several
 * times faster than a look-ahead.
 */
// oxlint-disable-next-line no-control-regex
const UNSAFE_IN_LINES = /[\0-\t\v-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Makes text from a cloud safe for one line of a terminal, by escaping every character that could move the cursor. */
export function sanitizeLine(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}

/** Like `sanitizeLine`, but keeps line feeds. Serialised JSON still parses to the same value afterwards. */
export function sanitizeLines(text: string): string {
  return text.replace(UNSAFE_IN_LINES, escapeCharacter);
}

export function toJson(value: unknown): string {
  return `${sanitizeLines(JSON.stringify(value, null, 2))}\n`;
}

/**
 * Yields the same text as `toJson`, with one chunk for each item of a top-level list, so that the whole text is never
 * in memory at once.
 */
export function* toJsonChunks(report: object): Iterable<string> {
  const formatNested = (value: unknown, indent: string): string =>
    sanitizeLines(JSON.stringify(value, null, 2)).replaceAll('\n', `\n${indent}`);
  let separator = '{';
  for (const [name, value] of Object.entries(report)) {
    if (value === undefined) continue;
    yield `${separator}\n  ${JSON.stringify(name)}: `;
    separator = ',';
    if (Array.isArray(value) && value.length) {
      for (const [index, item] of value.entries()) yield `${index ? ',' : '['}\n    ${formatNested(item, '    ')}`;
      yield '\n  ]';
    } else {
      yield formatNested(value, '  ');
    }
  }
  yield separator === '{' ? '{}\n' : '\n}\n';
}

/** Drops the fraction of a second from an ISO 8601 time. */
export function formatTime(time: string | undefined): string {
  return time?.replace(/\.\d+Z$/, 'Z') ?? '';
}
