// The table of resources that ends each HTML report. The script in script.ts shows it a page at a time.
import { sanitizeLine } from '../plain.ts';
import type { Row } from '../rows.ts';
import { formatAge } from '../wording.ts';
import { embedJson, type Markup, markup } from './markup.ts';

const FIELDS = [
  'record',
  'state',
  'also',
  'target',
  'cluster',
  'kind',
  'name',
  'id',
  'verdict',
  'producer',
  'cost',
  'note',
  'effect',
  'command',
  'caution',
] as const;

export type Column = (typeof FIELDS)[number] | 'age' | 'evidence';

export interface ResourceRow extends Row {
  key: string;
  /** A second finding, such as the missing tag of an orphan. */
  also?: string;
  /** The monthly cost as text, and as a number for sorting. */
  cost?: string;
  monthlyCost?: number;
  /** What `command` changes, as a sentence. */
  effect?: string;
}

/** Has one row for each resource, and numbers the rows so that other parts of the page can select them. */
export class ResourceTable {
  readonly #rows: ResourceRow[] = [];
  readonly #indexes = new Map<string, number>();

  /** If several rows describe the same resource, the first one is used. */
  constructor(rows: Iterable<ResourceRow>) {
    for (const row of rows) {
      const identity = `${row.target} ${row.key}`;
      if (!this.#indexes.has(identity)) this.#indexes.set(identity, this.#rows.push(row) - 1);
    }
  }

  /**
   * Renders the attributes of a link that makes the table show exactly these resources. `id` identifies the selection
   * in the page's URL, and `label` is shown above the table. `target` applies to the resources that name none.
   */
  renderSelection(
    id: string,
    label: string,
    target: string,
    resources: readonly { key: string; target?: string }[],
  ): Markup {
    const indexes = resources.flatMap((one) => this.#indexes.get(`${one.target ?? target} ${one.key}`) ?? []);
    return markup`href="#resources" id="${id}" data-label="${label}" data-rows="${indexes.join(' ')}"`;
  }

  /** Renders the empty table and its data. `columns` gives each column's heading. */
  render(columns: Partial<Record<Column, string>>): Markup {
    const headings = Object.entries(columns).map(
      ([field, heading]) =>
        markup`<th scope="col" data-field="${field}"><button type="button">${heading}</button></th>`,
    );
    return markup`<section id="resources" tabindex="-1"><h2>Resources</h2>
<div class="controls"><input id="search" type="search" autocomplete="off" aria-label="Search the resources" placeholder="Search by name, id, kind, evidence… (press /)">
<select id="state" autocomplete="off" aria-label="Show only"><option value="">Everything</option></select>
<span id="count" role="status"></span>
<button id="previous" type="button">Previous</button><button id="next" type="button">Next</button></div>
<p id="selection" class="note" hidden><span></span> <button type="button">Show everything</button></p>
<noscript><p class="note">This table needs JavaScript. The same report is available as CSV or JSON.</p></noscript>
<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody id="rows"></tbody></table></div>
<script id="data" type="application/json">${embedJson(packRows(this.#rows))}</script></section>
`;
  }
}

/**
 * Many cells have the same text, so the page stores each text once, and a row is a list of indexes into those texts. A
 * row starts with its age in seconds and its cost, for sorting.
 */
function packRows(rows: readonly ResourceRow[]): object {
  const numbers = new Map<string, number>();
  const intern = (text = ''): number => {
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text) ?? 0;
  };
  const packed = rows.map((row) => [
    row.ageSeconds ?? -1,
    row.monthlyCost ?? -1,
    ...FIELDS.map((field) => intern(row[field])),
    intern(row.ageSeconds === undefined ? '' : formatAge(row.ageSeconds)),
    intern(row.evidence?.join('; ')),
  ]);
  return { fields: [...FIELDS, 'age', 'evidence'], texts: Array.from(numbers.keys(), sanitizeLine), rows: packed };
}
