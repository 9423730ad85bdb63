import { listSome } from '../core/inventory.ts';
import { plain } from './plain.ts';

const MOST_ROWS = 40;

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

export function noteLines(notes: readonly string[]): string[] {
  return notes.map((note) => plain(`Note: ${note}`));
}

/** Whatever built the lines, none of them can move the cursor. */
export function page(lines: readonly string[]): string {
  return `${lines.map(plain).join('\n')}\n`;
}
