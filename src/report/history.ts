// Each format is written as the entries come, so that a journal of any length fits in memory.
import {
  type HistoryEnding,
  type HistoryEntry,
  isRemoval,
  type ProtectionChange,
  type Removal,
} from '../core/history.ts';
import { formatCsvLines, addByteOrderMark } from './csv.ts';
import { formatTime, sanitizeLine, sanitizeLines, pluralize } from './plain.ts';
import { renderNotes, joinLines } from './text-layout.ts';

type Render = (entries: AsyncIterable<HistoryEntry>, ending: () => HistoryEnding) => AsyncIterable<string>;

/** In JSON they follow the removals, and so wait in memory. */
export const MAX_JSON_PROTECTION_CHANGES = 20_000;
/** The first batch decides whether the file gets a byte order mark. */
const CSV_BATCH = 5000;
const COLUMNS = 'time state target cluster kind id name command rule reason user verdict evidence until outcome'.split(
  ' ',
);

function formatHeading(entry: HistoryEntry): string {
  const { command, user, cluster, target } = entry;
  const { rule, reason, tags }: Partial<Removal> = entry;
  const subject = tags ? `What was tagged ${tags.join(' and ')}` : cluster ? `Cluster ${cluster}` : 'Unowned';
  const why = rule && `, by the rule ${rule}${reason ? `: ${reason}` : ''}`;
  return `${subject} in ${target.label}; ${command}${user ? `, run by ${user}` : ''}${why ?? ''}`;
}

function describeRemoval({ state, kind, id, name, verdict, evidence }: Removal): string {
  const what = `${kind} ${name && name !== id ? `${name} (${id})` : id}`;
  const doubt = state === 'unconfirmed' ? ': the delete was sent, but its end was not seen' : '';
  return `${state} ${what}${doubt}; ${verdict}: ${evidence.join('; ')}`;
}

function describeChange({ command, until, outcome }: ProtectionChange): string {
  return `${command}${until ? ` until ${until}` : ''}: ${outcome}`;
}

const text: Render = async function* (entries, ending) {
  const counts = { removed: 0, unconfirmed: 0, changes: 0 };
  let heading = '';
  for await (const entry of entries) {
    const next = formatHeading(entry);
    if (next !== heading) yield `${heading && '\n'}${sanitizeLine(next)}\n`;
    heading = next;
    if (isRemoval(entry)) counts[entry.state === 'unconfirmed' ? 'unconfirmed' : 'removed']++;
    else counts.changes++;
    yield `${sanitizeLine(`  ${formatTime(entry.time)}  ${isRemoval(entry) ? describeRemoval(entry) : describeChange(entry)}`)}\n`;
  }
  const { outcome, journals, notes } = ending();
  const places = journals.map((path) => (path === '-' ? 'stdin' : path));
  const totals = [
    counts.removed && pluralize(counts.removed, 'removal'),
    counts.unconfirmed && pluralize(counts.unconfirmed, 'unconfirmed delete'),
    counts.changes && `${pluralize(counts.changes, 'run')} of keep, unkeep or extend`,
  ];
  const summary = `${totals.filter(Boolean).join(', ') || 'No such removal'} in ${places.join(' and ')}.`;
  yield joinLines([
    ...(heading ? [''] : []),
    ...renderNotes(notes),
    outcome === 'incomplete' ? `Incomplete: ${summary}` : summary,
  ]);
};

const json: Render = async function* (entries, ending) {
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
  yield `\n  ],${sanitizeLines(JSON.stringify(ending(), null, 2)).slice(1)}\n`;
};

const csv: Render = async function* (entries) {
  let batch: unknown[][] = [COLUMNS];
  const flush = (): string => (batch[0] === COLUMNS ? addByteOrderMark(formatCsvLines(batch)) : formatCsvLines(batch));
  for await (const entry of entries) {
    const cells: Record<string, unknown> = {
      ...entry,
      target: entry.target.name ?? entry.target.id,
      ...(isRemoval(entry) ? { evidence: entry.evidence.join('; ') } : { kind: 'cluster', id: entry.cluster }),
    };
    if (batch.push(COLUMNS.map((column) => cells[column])) < CSV_BATCH) continue;
    yield flush();
    batch = [];
  }
  yield flush();
};

export const HISTORY_FORMATS = { text, json, csv };
