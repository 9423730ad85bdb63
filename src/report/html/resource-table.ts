import { sanitizeLine } from '../plain.ts';
import type { Row } from '../rows.ts';
import { formatAge } from '../wording.ts';
import { embedJson, type Markup, markup } from './markup.ts';

const FIELDS = [
  'record',
  'state',
  'target',
  'cluster',
  'kind',
  'name',
  'id',
  'verdict',
  'producer',
  'note',
  'command',
  'caution',
] as const;

export type Column = (typeof FIELDS)[number] | 'age' | 'evidence';

/**
 * Many cells have the same text, so the page stores each text once, and a row is a list of indexes into those texts. A
 * row starts with its age in seconds, for sorting.
 */
function packRows(rows: Iterable<Row>): object {
  const numbers = new Map<string, number>();
  const intern = (text = ''): number => {
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text) ?? 0;
  };
  const packed = Array.from(rows, (row) => [
    row.ageSeconds ?? -1,
    ...FIELDS.map((field) => intern(row[field])),
    intern(formatAge(row.ageSeconds)),
    intern(row.evidence?.join('; ')),
  ]);
  return { fields: [...FIELDS, 'age', 'evidence'], texts: Array.from(numbers.keys(), sanitizeLine), rows: packed };
}

/**
 * Renders the empty table and its data, which the script in script.ts shows a page at a time. `columns` gives each
 * column's heading.
 */
export function renderResourceTable(rows: Iterable<Row>, columns: Partial<Record<Column, string>>): Markup {
  const headings = Object.entries(columns).map(
    ([field, heading]) => markup`<th scope="col" data-field="${field}"><button type="button">${heading}</button></th>`,
  );
  return markup`<section id="resources"><h2>Resources</h2>
<div class="controls"><input id="search" type="search" aria-label="Search the resources" placeholder="Search by name, id, kind, evidence… (press /)">
<select id="state" aria-label="Show only"><option value="">Everything</option></select>
<span id="count" role="status"></span>
<button id="previous" type="button">Previous</button><button id="next" type="button">Next</button></div>
<noscript><p class="note">This table needs JavaScript. The same report is available as CSV or JSON.</p></noscript>
<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody id="rows"></tbody></table></div>
<script id="data" type="application/json">${embedJson(packRows(rows))}</script></section>
`;
}
