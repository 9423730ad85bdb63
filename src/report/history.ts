// Renders `cloudreap history` as JSON and CSV. Each format streams its entries, so that a long journal does not have to
// fit in memory.
import { type HistoryEnding, type HistoryEntry, isRemoval } from '../core/history.ts';
import { formatCsvLines, addByteOrderMark } from './csv.ts';
import { sanitizeLine, sanitizeLines } from './plain.ts';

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

export const HISTORY_FORMATS = { json: renderJson, csv: renderCsv };
