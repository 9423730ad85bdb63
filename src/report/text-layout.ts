// Lays out the reports that are printed as plain text: sections, columns and lists of names.
import { sanitizeLine } from './plain.ts';
import { createWidthMeasurer } from './text-width.ts';

const MAX_ROWS = 40;
const MAX_LIST_WIDTH = 96;
/** A cell that is wider than this shifts the rest of its own row, and does not widen the whole column. */
const MAX_COLUMN_WIDTH = 48;

/** Returns a line for each row, with the cells padded so that the columns line up in a terminal. */
export function alignColumns(rows: readonly (readonly string[])[], indent = '  '): string[] {
  const measure = createWidthMeasurer();
  const lastColumn = rows.reduce((last, row) => Math.max(last, row.length - 1), 0);
  const columnWidths: number[] = [];
  const measuredRows = rows.map((row) =>
    row.map((cell, column) => {
      const text = sanitizeLine(cell);
      // Nothing follows the last column, so it needs no padding.
      const width = column === lastColumn ? 0 : measure(text);
      columnWidths[column] = Math.max(columnWidths[column] ?? 0, Math.min(width, MAX_COLUMN_WIDTH));
      return { text, width };
    }),
  );
  return measuredRows.map((row) => {
    const cells = row.map(
      ({ text, width }, column) => text + ' '.repeat(Math.max(0, (columnWidths[column] ?? 0) - width)),
    );
    return `${indent}${cells.join('  ')}`.trimEnd();
  });
}

export function renderSection<Item>(
  title: string,
  items: readonly Item[],
  render: (items: readonly Item[]) => string[],
): string[] {
  return items.length ? ['', `${title} (${items.length}):`, ...render(items)] : [];
}

export function truncateLines(lines: string[], indent = '  '): string[] {
  if (lines.length <= MAX_ROWS) return lines;
  const rest = `${indent}and ${lines.length - MAX_ROWS} more lines; --format json lists everything`;
  return [...lines.slice(0, MAX_ROWS), rest];
}

export { formatSomeNames } from './wording.ts';

/** Lists every name, with as many on each line as fit. */
export function wrapAllNames(entries: readonly { name: string; id: string }[], indent: string): string[] {
  const measure = createWidthMeasurer();
  const lines: string[] = [];
  let lineWidth = 0;
  for (const [index, { name, id }] of entries.entries()) {
    const word = sanitizeLine(`${name || id}${index < entries.length - 1 ? ',' : ''}`);
    const widthWithWord = lineWidth + 1 + measure(word);
    if (lines.length > 0 && widthWithWord <= MAX_LIST_WIDTH) {
      lines.push(`${lines.pop()} ${word}`);
      lineWidth = widthWithWord;
    } else {
      lines.push(indent + word);
      lineWidth = measure(indent + word);
    }
  }
  return lines;
}

export function renderNotes(notes: readonly string[]): string[] {
  return notes.map((note) => sanitizeLine(`Note: ${note}`));
}

/** Joins the lines of a report. It sanitises each one, so that no caller can let a control character through. */
export function joinLines(lines: readonly string[]): string {
  return `${lines.map(sanitizeLine).join('\n')}\n`;
}
