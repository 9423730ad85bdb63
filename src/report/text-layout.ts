import { listSome } from '../core/inventory.ts';
import { plain } from './plain.ts';

const MOST_ROWS = 40;
const LONGEST_LIST_LINE = 96;

export function section<Item>(
  title: string,
  items: readonly Item[],
  render: (items: readonly Item[]) => string[],
): string[] {
  return items.length ? ['', `${title} (${items.length}):`, ...render(items)] : [];
}

export function capped(lines: string[], indent = '  '): string[] {
  if (lines.length <= MOST_ROWS) return lines;
  const rest = `${indent}and ${lines.length - MOST_ROWS} more lines; --format json lists everything`;
  return [...lines.slice(0, MOST_ROWS), rest];
}

export function names(entries: readonly { name: string; id: string }[], most: number): string {
  return listSome(
    entries.map(({ name, id }) => name || id),
    most,
  );
}

/** As many to a line as fit. */
export function allNames(entries: readonly { name: string; id: string }[], indent: string): string[] {
  const lines: string[] = [];
  for (const [index, { name, id }] of entries.entries()) {
    const word = `${name || id}${index < entries.length - 1 ? ',' : ''}`;
    const fits = lines.length > 0 && `${lines.at(-1)} ${word}`.length <= LONGEST_LIST_LINE;
    lines.push(fits ? `${lines.pop()} ${word}` : indent + word);
  }
  return lines;
}

export function noteLines(notes: readonly string[]): string[] {
  return notes.map((note) => plain(`Note: ${note}`));
}

/** Whatever built the lines, none of them can move the cursor. */
export function page(lines: readonly string[]): string {
  return `${lines.map(plain).join('\n')}\n`;
}
