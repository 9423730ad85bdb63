// Lays out every report that is printed as plain text. A renderer returns a list of paragraphs, tables and commands,
// and `layOut` fits them to the terminal.
import wrapAnsi from 'wrap-ansi';
import { pluralize } from '../core/words.ts';
import { sanitizeLine } from './plain.ts';
import { createWidthMeasurer, shortenToWidth } from './text-width.ts';

export interface Layout {
  /** The terminal's width. Without it nothing is wrapped, so that a log or a file keeps one fact on each line. */
  width?: number;
  /** Whether to list everything, and not only what a person has to know. */
  verbose?: boolean;
}

export interface TextTable {
  /** Without a head, the table is a list of labelled values. */
  head?: readonly string[];
  rows: readonly (readonly string[])[];
  /** The number of spaces before each row. The default is 2. */
  indent?: number;
  /** Set this if every row must be shown even without `--verbose`, such as the data that a person approves deleting. */
  isComplete?: boolean;
  /** The title of a column of names, which are shortened on a narrow terminal unless `--verbose` is given. */
  clips?: string;
}

/** A line that is never wrapped, because a person copies it into a shell. */
export interface CommandLine {
  command: string;
}

/** A string is a paragraph. If it has to be wrapped, the further lines keep its indentation. */
export type Part = string | TextTable | CommandLine;

const MAX_ROWS = 40;
/** In a file or a pipe, a wider cell shifts the rest of its own row, and does not widen the whole column. */
const MAX_COLUMN_WIDTH = 72;
const GAP = '  ';
/** A last column that would be narrower than this is printed below its row instead. */
const MIN_WRAPPED_WIDTH = 24;
const GOOD_WRAPPED_WIDTH = 44;
const MIN_CLIPPED_WIDTH = 24;

type Measure = (text: string) => number;

/** Returns the whole text. Every line is sanitised, so no renderer can let a control character through. */
export function layOut(parts: readonly Part[], layout: Layout = {}): string {
  const lines = parts.flatMap((part) => {
    if (typeof part === 'string') return wrapParagraph(sanitizeLine(part), layout.width);
    return 'command' in part ? sanitizeLine(part.command) : layOutTable(part, layout);
  });
  return `${lines.join('\n')}\n`;
}

/** Returns a heading and its parts after an empty line, or nothing if there are no items. */
export function section<Item>(
  title: string,
  items: readonly Item[],
  render: (items: readonly Item[]) => Part | Part[],
): Part[] {
  return items.length ? ['', `${title} (${items.length}):`, ...[render(items)].flat()] : [];
}

function wrapText(text: string, width: number): string[] {
  // Without `hard`, a name or URL that is longer than the line stays in one piece, and can still be copied.
  return wrapAnsi(text, Math.max(1, width)).split('\n');
}

function wrapParagraph(paragraph: string, width: number | undefined): string[] {
  if (width === undefined) return [paragraph];
  const text = paragraph.trimStart();
  const indent = ' '.repeat(paragraph.length - text.length);
  return wrapText(text, width - indent.length).map((line) => indent + line);
}

function layOutTable({ head, rows, indent = 2, isComplete, clips }: TextTable, { width, verbose }: Layout): string[] {
  const shown = verbose || isComplete ? rows : rows.slice(0, MAX_ROWS);
  const margin = ' '.repeat(indent);
  const cells = dropEmptyColumns(
    head?.map((title) => title.toUpperCase()),
    shown,
  ).map((row) => row.map(sanitizeLine));
  const room = (width ?? Infinity) - indent;
  const clipped = clips === undefined || verbose ? cells : clipColumn(cells, clips.toUpperCase(), room);
  const lines = alignRows(clipped, room).map((line) => (margin + line).trimEnd());
  const hidden = rows.length - shown.length;
  if (!hidden) return lines;
  return [
    ...lines,
    ...wrapParagraph(`${margin}... and ${pluralize(hidden, 'more row')}. Use --verbose to list them.`, width),
  ];
}

/** Returns the head and the rows, without the columns in which no row has a value. */
function dropEmptyColumns(head: readonly string[] | undefined, rows: TextTable['rows']): TextTable['rows'] {
  if (!head) return rows;
  const used = [...head.keys()].filter((column) => rows.some((row) => row[column]));
  return [head, ...rows].map((row) => used.map((column) => row[column] ?? ''));
}

/** Shortens the cells of one column, as far as that is needed to leave room for the last. */
function clipColumn(rows: TextTable['rows'], title: string, width: number): TextTable['rows'] {
  const [head = []] = rows;
  const column = head.indexOf(title);
  if (column < 0 || width === Infinity) return rows;
  const measure = createWidthMeasurer();
  const widths = head.map((_, index) => measureColumn(rows, index, measure));
  const last = head.length - 1;
  const wanted = Math.max(GOOD_WRAPPED_WIDTH, measureLongestWord(rows, last, measure));
  const others = widths.map((one, index) => (index === last ? Math.min(one, wanted) : one) + GAP.length);
  const used = others.reduce((sum, one, index) => (index === column ? sum : sum + one), 0);
  const limit = Math.max(MIN_CLIPPED_WIDTH, width - used);
  return rows.map((row) => row.map((cell, index) => (index === column ? shortenToWidth(cell, limit) : cell)));
}

/** Pads the cells so that the columns line up. Only the last column is wrapped, since the others hold names and numbers. */
function alignRows(rows: TextTable['rows'], width: number): string[] {
  const measure = createWidthMeasurer();
  const last = rows.reduce((most, row) => Math.max(most, row.length), 0) - 1;
  const widths = Array.from({ length: Math.max(0, last) }, (_, column) =>
    Math.min(measureColumn(rows, column, measure), width === Infinity ? MAX_COLUMN_WIDTH : Infinity),
  );
  const start = widths.reduce((sum, columnWidth) => sum + columnWidth + GAP.length, 0);
  const room = width - start;
  if (start - GAP.length > width) return rows.flatMap((row) => wrapRow(row, width));

  return rows.flatMap((row) => {
    const lead = widths
      .map((columnWidth, column) => {
        const cell = row[column] ?? '';
        return cell + ' '.repeat(Math.max(0, columnWidth - measure(cell))) + GAP;
      })
      .join('');
    const text = row[last] ?? '';
    if (!text || width === Infinity) return lead + text;
    const fitsBeside =
      room >= Math.max(Math.min(MIN_WRAPPED_WIDTH, measure(text)), measureLongestWord([row], last, measure));
    if (!fitsBeside) return [lead, ...wrapParagraph(GAP + GAP + text, width)];
    return wrapText(text, room).map((line, index) => (index ? ' '.repeat(start) : lead) + line);
  });
}

function measureColumn(rows: TextTable['rows'], column: number, measure: Measure): number {
  return rows.reduce((widest, row) => Math.max(widest, measure(row[column] ?? '')), 0);
}

function measureLongestWord(rows: TextTable['rows'], column: number, measure: Measure): number {
  const words = rows.flatMap((row) => (row[column] ?? '').split(' '));
  return words.reduce((widest, word) => Math.max(widest, measure(word)), 0);
}

/** On a terminal that is too narrow for any columns, a row becomes a paragraph with a hanging indent. */
function wrapRow(row: readonly string[], width: number): string[] {
  const indent = GAP + GAP;
  return wrapText(row.filter(Boolean).join(GAP), width - indent.length).map((line, index) =>
    index ? indent + line : line,
  );
}
