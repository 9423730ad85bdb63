// The tables that several text reports have.
import { formatKind, pluralize } from '../core/words.ts';
import { type Gap, groupBy } from '../plugin/index.ts';
import { type Layout, type Part, section, type TextTable } from './layout.ts';
import { buildFailedListingTable } from './rows.ts';
import { formatScanned, formatSkippedServices } from './wording.ts';

/** A list of up to this many resources gets a row for each. In a longer list, similar resources share a row. */
const MAX_UNGROUPED_ROWS = 12;

interface Named {
  kind: string;
  id: string;
  name: string;
}

interface Columns<Item> {
  /** Resources of one kind may share a row if this is the same for them. */
  getGroupKey(item: Item): string;
  before?: Record<string, (first: Item) => string>;
  after: Record<string, (first: Item, group: readonly Item[]) => string>;
}

export function isGrouped(items: readonly Named[], { verbose }: Layout): boolean {
  return !verbose && items.length > MAX_UNGROUPED_ROWS;
}

/** Builds a table with the kind and the name of each resource, and the given columns before and after those. */
export function tabulate<Item extends Named>(
  items: readonly Item[],
  layout: Layout,
  { getGroupKey, before = {}, after }: Columns<Item>,
): TextTable {
  const listsEach = !isGrouped(items, layout);
  const groups = listsEach
    ? items.map((item) => [item])
    : [...groupBy(items, (item) => `${item.kind} ${getGroupKey(item)}`).values()];
  const rows = groups.map((group) => {
    const first = group[0] as Item;
    return [
      ...Object.values(before).map((format) => format(first)),
      listsEach ? first.kind : pluralize(group.length, formatKind(first.kind)),
      `${first.name || first.id}${group.length > 1 ? ', ...' : ''}`,
      ...Object.values(after).map((format) => format(first, group)),
    ];
  });
  const head = [...Object.keys(before), listsEach ? 'Kind' : 'Resources', 'Name', ...Object.keys(after)];
  return { head, rows, clips: 'Name' };
}

export function compareByKindAndName(a: Named, b: Named): number {
  return a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name);
}

export function renderFailedListings(gaps: readonly (Gap & { target?: string })[], hasSeveralTargets = false): Part[] {
  const { title, head, rows } = buildFailedListingTable(gaps, hasSeveralTargets);
  return section(title, gaps, () => ({ head, rows, isComplete: true }));
}

/** Says what a scan covered. The usual list has a score of kinds, so only `--verbose` shows it. */
export function renderCoverage(
  { scanned, skipped }: { scanned: readonly string[]; skipped: readonly string[] },
  { verbose }: Layout,
): string[] {
  return [
    ...(verbose && scanned.length ? [`Scanned: ${formatScanned(scanned)}.`] : []),
    ...(skipped.length ? [formatSkippedServices(skipped)] : []),
  ];
}
