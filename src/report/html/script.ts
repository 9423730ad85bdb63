/**
 * Runs in the browser to search, sort and page the resource table. It inserts data only as text, never as HTML. The
 * current view is kept in the URL's fragment, so that it survives Back and a reload, and can be sent to somebody.
 */
export const SCRIPT = String.raw`
'use strict';
const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
const search = byId('search');
const state = byId('state');
const selection = byId('selection');
const headings = [...document.querySelectorAll('#resources th')];
const collator = new Intl.Collator(undefined, { numeric: true });
const data = JSON.parse(byId('data').textContent);
const rows = data.rows.map(([age, cost, ...numbers]) => {
  const row = { amounts: { age, cost } };
  data.fields.forEach((field, index) => (row[field] = data.texts[numbers[index]]));
  row.finding = row.record === 'leak' ? 'leak: ' + row.state : row.state;
  const { finding, also, target, cluster, kind, name, id, verdict, producer, evidence, note } = row;
  row.words = [finding, also, target, cluster, kind, name, id, verdict, producer, evidence, note].join('\n').toLowerCase();
  return row;
});
const findings = [...new Set(rows.flatMap((row) => [row.finding, row.also]))].filter(Boolean).sort();
let view = {};

function add(parent, tag, text, className) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

const CELLS = {
  state(cell, row) {
    add(cell, 'span', row.finding, 'badge ' + row.record + ' ' + row.state.replaceAll(' ', '-'));
    if (row.also) add(cell, 'span', row.also, 'badge leak');
  },
  name(cell, row) {
    add(cell, 'bdi', row.name || row.id);
    if (row.name && row.name !== row.id) add(cell, 'div', row.id, 'id').title = row.id;
  },
  evidence(cell, row) {
    add(cell, 'div', row.evidence);
    if (row.note) add(cell, 'div', row.note, 'hint');
    if (!row.command && !row.caution) return;
    const details = add(cell, 'details', '');
    add(details, 'summary', row.command ? 'What to do' : 'Why there is no command');
    if (row.effect) add(details, 'div', row.effect);
    if (row.caution) add(details, 'div', row.caution, 'careful');
    if (row.command) add(details, 'code', row.command);
  },
};

// A word must appear somewhere in the row; field:value must equal that field.
function matcher(word) {
  const [, field, value] = /^(cluster|kind|id|target):(.+)$/.exec(word) ?? [];
  if (!field) return (row) => row.words.includes(word);
  return (row) => row[field].toLowerCase() === value || row.words.includes(word);
}

function sort(found, field, sign) {
  const textOf = (row) => (field === 'state' ? row.finding : field === 'name' ? row.name || row.id : row[field]);
  found.sort((a, b) => sign * (field in a.amounts ? a.amounts[field] - b.amounts[field] : collator.compare(textOf(a), textOf(b))));
}

// The view comes from the URL, so a value that the page does not know is ignored.
function draw() {
  const selected = byId(view.show ?? '')?.closest('[data-rows]');
  const sorted = headings.find(({ dataset }) => dataset.field === view.sort);
  if (search.value !== (view.q ?? '')) search.value = view.q ?? '';
  state.value = findings.includes(view.state) ? view.state : '';
  selection.hidden = !selected;
  selection.firstChild.textContent = selected ? 'Showing only ' + selected.dataset.label + '.' : '';
  for (const heading of headings) heading.removeAttribute('aria-sort');
  if (sorted) sorted.ariaSort = view.descending ? 'descending' : 'ascending';

  const tests = search.value.toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
  const wanted = state.value;
  const candidates = selected ? selected.dataset.rows.split(' ').flatMap((index) => rows[index] ?? []) : rows;
  const found = candidates.filter((row) => (!wanted || row.finding === wanted || row.also === wanted) && tests.every((test) => test(row)));
  if (sorted) sort(found, view.sort, view.descending ? -1 : 1);
  view.page = Math.max(1, Math.min(parseInt(view.page) || 1, Math.ceil(found.length / PAGE_SIZE)));
  const first = (view.page - 1) * PAGE_SIZE;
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
  byId('previous').ariaDisabled = String(view.page === 1);
  byId('next').ariaDisabled = String(first + PAGE_SIZE >= found.length);
}

// A click adds an entry to the history. Typing replaces the entry, or Back would undo one letter at a time.
function change(changes, method = 'pushState') {
  view = { ...view, page: 1, ...changes };
  const fragment = new URLSearchParams(Object.entries(view).filter(([, value]) => value && value !== 1));
  try {
    history[method](null, '', '#' + fragment);
  } catch {
    // A sandboxed frame may not change its URL. The table works without it.
  }
  draw();
}

function restore() {
  view = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
  draw();
}

function turn(button, by) {
  if (button.ariaDisabled !== 'true') change({ page: view.page + by }, 'replaceState');
}

for (const finding of findings) add(state, 'option', finding);
for (const heading of headings) {
  const { field } = heading.dataset;
  heading.addEventListener('click', () => change({ sort: field, descending: heading.ariaSort === 'ascending' }, 'replaceState'));
}
search.addEventListener('input', () => change({ q: search.value, show: '' }, view.q && search.value ? 'replaceState' : 'pushState'));
state.addEventListener('change', () => change({ state: state.value, show: '' }));
selection.lastChild.addEventListener('click', () => {
  change({ show: '' });
  search.focus();
});
byId('previous').addEventListener('click', ({ target }) => turn(target, -1));
byId('next').addEventListener('click', ({ target }) => turn(target, 1));
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.focus();
});
// A link within the page would replace the fragment and lose the view, so it is followed here.
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="#"]');
  const destination = link && byId(link.getAttribute('href').slice(1));
  if (!destination) return;
  event.preventDefault();
  change('rows' in link.dataset ? { show: link.id, q: '', state: '' } : { page: view.page });
  if (destination.matches('details')) destination.open = true;
  destination.tabIndex = -1;
  destination.focus({ preventScroll: true });
  destination.scrollIntoView();
});
addEventListener('popstate', restore);
restore();
`;
