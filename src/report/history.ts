// Renders the output of `cloudreap history`. Each format streams its entries, so that a long journal does not have to
// fit in memory.
import {
  type HistoryEnding,
  type HistoryEntry,
  isRemoval,
  type ProtectionChange,
  type Removal,
} from '../core/history.ts';
import { formatCsvLines, addByteOrderMark } from './csv.ts';
import { pluralize } from '../core/words.ts';
import { formatTime, sanitizeLine, sanitizeLines } from './plain.ts';
import { renderNotes, joinLines } from './text-layout.ts';

/** `getEnding` gives the outcome and the notes, which are known only after the last entry has been read. */
type Render = (entries: AsyncIterable<HistoryEntry>, getEnding: () => HistoryEnding) => AsyncIterable<string>;

/** JSON lists the protection changes after the removals, so they have to be buffered. This limits that buffer. */
export const MAX_JSON_PROTECTION_CHANGES = 20_000;
/** The number of rows that are written at once. The first batch decides whether the file gets a byte order mark. */
const CSV_BATCH = 5000;
const COLUMNS = [
  'time',
  'state',
  'target',
  'cluster',
  'kind',
  'id',
  'name',
  'command',
  'rule',
  'reason',
  'user',
  'verdict',
  'evidence',
  'until',
  'outcome',
];

function formatHeading(entry: HistoryEntry): string {
  const { command, user, cluster, target } = entry;
  const { rule, reason, tags }: Partial<Removal> = entry;
  const byUser = user ? `, run by ${user}` : '';
  const byRule = rule && `, by the rule ${rule}${reason ? `: ${reason}` : ''}`;
  return `${describeSubject(cluster, tags)} in ${target.label}; ${command}${byUser}${byRule ?? ''}`;
}

function describeSubject(cluster: string, tags: Removal['tags']): string {
  if (tags) return `What was tagged ${tags.join(' and ')}`;
  return cluster ? `Cluster ${cluster}` : 'Unowned';
}

function describeRemoval({ state, kind, id, name, verdict, evidence }: Removal): string {
  const what = `${kind} ${name && name !== id ? `${name} (${id})` : id}`;
  const doubt = state === 'unconfirmed' ? ': the delete was sent, but its end was not seen' : '';
  return `${state} ${what}${doubt}; ${verdict}: ${evidence.join('; ')}`;
}

function describeChange({ command, until, outcome }: ProtectionChange): string {
  return `${command}${until ? ` until ${until}` : ''}: ${outcome}`;
}

const renderText: Render = async function* (entries, getEnding) {
  const counts = { removed: 0, unconfirmed: 0, changes: 0 };
  let heading = '';
  for await (const entry of entries) {
    const next = formatHeading(entry);
    if (next !== heading) yield `${heading && '\n'}${sanitizeLine(next)}\n`;
    heading = next;
    if (isRemoval(entry)) counts[entry.state === 'unconfirmed' ? 'unconfirmed' : 'removed']++;
    else counts.changes++;
    const description = isRemoval(entry) ? describeRemoval(entry) : describeChange(entry);
    yield `${sanitizeLine(`  ${formatTime(entry.time)}  ${description}`)}\n`;
  }
  const { outcome, journals, notes } = getEnding();
  const sources = journals.map((path) => (path === '-' ? 'stdin' : path));
  const totals = [
    counts.removed && pluralize(counts.removed, 'removal'),
    counts.unconfirmed && pluralize(counts.unconfirmed, 'unconfirmed delete'),
    counts.changes && `${pluralize(counts.changes, 'run')} of keep, unkeep or extend`,
  ];
  const summary = `${totals.filter(Boolean).join(', ') || 'No such removal'} in ${sources.join(' and ')}.`;
  yield joinLines([
    ...(heading ? [''] : []),
    ...renderNotes(notes),
    outcome === 'incomplete' ? `Incomplete: ${summary}` : summary,
  ]);
};

const renderJson: Render = async function* (entries, getEnding) {
  const changes: string[] = [];
  let separator = '';
  yield '{\n  "schemaVersion": 1,\n  "type": "history",\n  "resources": [';
  for await (const entry of entries) {
    const item = `\n    ${sanitizeLine(JSON.stringify(entry))}`;
    if (isRemoval(entry)) {
      yield separator + item;
      separator = ',';
    } else {
      changes.push(item);
    }
  }
  yield `\n  ],\n  "protectionChanges": [${changes.join(',')}`;
  // Dropping the ending's opening brace makes its fields continue the same object.
  yield `\n  ],${sanitizeLines(JSON.stringify(getEnding(), null, 2)).slice(1)}\n`;
};

const renderCsv: Render = async function* (entries) {
  let batch: unknown[][] = [COLUMNS];
  const flush = (): string => (batch[0] === COLUMNS ? addByteOrderMark(formatCsvLines(batch)) : formatCsvLines(batch));
  for await (const entry of entries) {
    const cells: Record<string, unknown> = {
      ...entry,
      target: entry.target.name ?? entry.target.id,
      ...(isRemoval(entry) ? { evidence: entry.evidence.join('; ') } : { kind: 'cluster', id: entry.cluster }),
    };
    batch.push(COLUMNS.map((column) => cells[column]));
    if (batch.length < CSV_BATCH) continue;
    yield flush();
    batch = [];
  }
  yield flush();
};

export const HISTORY_FORMATS = { text: renderText, json: renderJson, csv: renderCsv };
