/** Runs in the browser to search, sort and page the resource table. It inserts data only as text, never as HTML. */
export const SCRIPT = String.raw`
'use strict';
const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
const search = byId('search');
const state = byId('state');
const headings = [...document.querySelectorAll('#resources th')];
const collator = new Intl.Collator(undefined, { numeric: true });
const data = JSON.parse(byId('data').textContent);
const rows = data.rows.map(([seconds, ...numbers]) => {
  const row = { seconds };
  data.fields.forEach((field, index) => (row[field] = data.texts[numbers[index]]));
  row.finding = ['resource', 'unowned'].includes(row.record) ? row.state : row.record + ': ' + row.state;
  const { finding, target, cluster, kind, name, id, verdict, producer, evidence, note } = row;
  row.words = [finding, target, cluster, kind, name, id, verdict, producer, evidence, note].join('\n').toLowerCase();
  return row;
});
let found = rows;
let page = 0;

function add(parent, tag, text, className) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

const CELLS = {
  state: (cell, row) => add(cell, 'span', row.finding, 'badge ' + row.record + ' ' + row.state),
  name(cell, row) {
    add(cell, 'bdi', row.name || row.id);
    if (row.name && row.name !== row.id) add(cell, 'div', row.id, 'id');
  },
  evidence(cell, row) {
    add(cell, 'div', row.evidence);
    if (row.note) add(cell, 'div', row.note, 'hint');
    if (!row.command && !row.caution) return;
    const details = add(cell, 'details', '');
    add(details, 'summary', 'How to remove it');
    if (row.caution) add(details, 'div', 'Careful: ' + row.caution + '.', 'careful');
    if (row.command) add(details, 'code', row.command);
  },
};

function draw() {
  const first = page * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  byId('rows').replaceChildren();
  for (const row of shown) {
    const line = add(byId('rows'), 'tr', '');
    for (const { dataset: { field }, textContent } of headings) {
      const cell = add(line, 'td', CELLS[field] ? '' : row[field], field);
      cell.dataset.label = textContent;
      CELLS[field]?.(cell, row);
    }
  }
  byId('count').textContent = found.length ? first + 1 + '–' + (first + shown.length) + ' of ' + found.length : 'No match';
  // A button that is disabled outright would drop the keyboard's focus.
  byId('previous').ariaDisabled = String(page === 0);
  byId('next').ariaDisabled = String(first + PAGE_SIZE >= found.length);
}

// A word must appear somewhere in the row; field:value must equal that field.
function matcher(word) {
  const [, field, value] = /^(cluster|kind|id|target):(.+)$/.exec(word) ?? [];
  if (!field) return (row) => row.words.includes(word);
  return (row) => row[field].toLowerCase() === value || row.words.includes(word);
}

function filter() {
  const tests = search.value.toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
  found = rows.filter((row) => (!state.value || row.finding === state.value) && tests.every((test) => test(row)));
  page = 0;
  draw();
}

function sortBy(heading) {
  const sign = heading.ariaSort === 'ascending' ? -1 : 1;
  for (const other of headings) other.removeAttribute('aria-sort');
  heading.ariaSort = sign === 1 ? 'ascending' : 'descending';
  const { field } = heading.dataset;
  const textOf = (row) => (field === 'state' ? row.finding : field === 'name' ? row.name || row.id : row[field]);
  rows.sort((a, b) => sign * (field === 'age' ? a.seconds - b.seconds : collator.compare(textOf(a), textOf(b))));
  filter();
}

function turn(button, by) {
  if (button.ariaDisabled === 'true') return;
  page += by;
  draw();
}

for (const finding of [...new Set(rows.map((row) => row.finding))].sort()) add(state, 'option', finding);
for (const heading of headings) heading.addEventListener('click', () => sortBy(heading));
search.addEventListener('input', filter);
state.addEventListener('change', filter);
byId('previous').addEventListener('click', ({ target }) => turn(target, -1));
byId('next').addEventListener('click', ({ target }) => turn(target, 1));
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.focus();
});
document.addEventListener('click', ({ target }) => {
  const link = target.closest('a');
  if (link?.matches('.to-graph')) byId(link.hash.slice(1)).open = true;
  if (!link?.matches('.node')) return;
  const { kind, id } = link.dataset;
  const { cluster } = link.closest('details').dataset;
  const terms = Object.entries({ cluster, kind, id }).filter(([, value]) => value);
  search.value = terms.map(([field, value]) => (/\s/.test(value) ? value : field + ':' + value)).join(' ');
  if (!id && link.matches('.leak')) search.value += ' leak:';
  state.value = '';
  filter();
});
filter();
`;
