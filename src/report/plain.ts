/** Control characters, line separators and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
/** The same but for the line feed. Ranges are several times quicker than a look-ahead, and all of a report passes here. */
// oxlint-disable-next-line no-control-regex
const UNSAFE_IN_LINES = /[\0-\t\v-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text from a cloud, made safe for one line of a terminal: what could move the cursor is spelled out. */
export function sanitizeLine(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}

/** The same for text of several lines, such as serialised JSON, whose value it does not change. */
export function sanitizeLines(text: string): string {
  return text.replace(UNSAFE_IN_LINES, escapeCharacter);
}

export function toJson(value: unknown): string {
  return `${sanitizeLines(JSON.stringify(value, null, 2))}\n`;
}

/** The text of `toJson`, with each item of a top-level list in a piece of its own, so that it is never held whole. */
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
    } else yield formatNested(value, '  ');
  }
  yield separator === '{' ? '{}\n' : '\n}\n';
}

/** Pads each column but the last. A very long cell pushes its own row aside, not the whole table. */
export function alignColumns(rows: readonly (readonly string[])[], indent = '  ', maxWidth = 48): string[] {
  const safe = rows.map((row) => row.map(sanitizeLine));
  const widths: number[] = [];
  for (const row of safe) {
    for (const [index, { length }] of row.entries())
      widths[index] = Math.max(widths[index] ?? 0, Math.min(length, maxWidth));
  }
  return safe.map((row) =>
    `${indent}${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ')}`.trimEnd(),
  );
}

export function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** An ISO time, to the second. */
export const formatTime = (time: string | undefined): string => time?.replace(/\.\d+Z$/, 'Z') ?? '';
