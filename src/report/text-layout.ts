// Lays out the reports that are printed as plain text: sections, columns and lists of names.
import { listSome } from '../core/inventory.ts';
import { sanitizeLine } from './plain.ts';

const MAX_ROWS = 40;
const MAX_LIST_WIDTH = 96;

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

export function formatSomeNames(entries: readonly { name: string; id: string }[], limit: number): string {
  return listSome(
    entries.map(({ name, id }) => name || id),
    limit,
  );
}

/** Lists every name, with as many on each line as fit. */
export function wrapAllNames(entries: readonly { name: string; id: string }[], indent: string): string[] {
  const lines: string[] = [];
  for (const [index, { name, id }] of entries.entries()) {
    const word = `${name || id}${index < entries.length - 1 ? ',' : ''}`;
    const fits = lines.length > 0 && `${lines.at(-1)} ${word}`.length <= MAX_LIST_WIDTH;
    lines.push(fits ? `${lines.pop()} ${word}` : indent + word);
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
