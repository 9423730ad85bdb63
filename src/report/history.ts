// Each format is written as the removals come, so that a journal of any length fits in memory.
import type { HistoryEnding, Removal } from '../core/history.ts';
import { csvLines, withMarkIfNeeded } from './csv.ts';
import { moment, plain, plainLines, plural } from './plain.ts';
import { noteLines, page } from './text-layout.ts';

type Render = (removals: AsyncIterable<Removal>, ending: () => HistoryEnding) => AsyncIterable<string>;

/** The first batch decides whether the file gets a byte order mark. */
const CSV_BATCH = 5000;
const COLUMNS = 'time state target cluster kind id name command rule reason user verdict evidence'.split(' ');

function headingOf({ command, rule, reason, user, cluster, tags, target }: Removal): string {
  const subject = tags ? `What was tagged ${tags.join(' and ')}` : cluster ? `Cluster ${cluster}` : 'Unowned';
  const why = rule && `, by the rule ${rule}${reason ? `: ${reason}` : ''}`;
  return `${subject} in ${target.label}; ${command}${user ? `, run by ${user}` : ''}${why ?? ''}`;
}

const text: Render = async function* (removals, ending) {
  let [heading, count] = ['', 0];
  for await (const removal of removals) {
    const { time, state, kind, id, name, verdict, evidence } = removal;
    const next = headingOf(removal);
    if (next !== heading) yield `${heading && '\n'}${plain(next)}\n`;
    [heading, count] = [next, count + 1];
    const what = `${kind} ${name && name !== id ? `${name} (${id})` : id}`;
    yield `${plain(`  ${moment(time)}  ${state} ${what}; ${verdict}: ${evidence.join('; ')}`)}\n`;
  }
  const { outcome, journals, notes } = ending();
  const places = journals.map((path) => (path === '-' ? 'stdin' : path));
  const summary = `${count ? plural(count, 'removal') : 'No such removal'} in ${places.join(' and ')}.`;
  yield page([
    ...(count ? [''] : []),
    ...noteLines(notes),
    outcome === 'incomplete' ? `Incomplete: ${summary}` : summary,
  ]);
};

const json: Render = async function* (removals, ending) {
  let separator = '';
  yield '{\n  "schemaVersion": 1,\n  "type": "history",\n  "resources": [';
  for await (const removal of removals) {
    yield `${separator}\n    ${plain(JSON.stringify(removal))}`;
    separator = ',';
  }
  yield `\n  ],${plainLines(JSON.stringify(ending(), null, 2)).slice(1)}\n`;
};

const csv: Render = async function* (removals) {
  let batch: unknown[][] = [COLUMNS];
  const flush = (): string => (batch[0] === COLUMNS ? withMarkIfNeeded(csvLines(batch)) : csvLines(batch));
  for await (const removal of removals) {
    const { target, evidence } = removal;
    const cells: Record<string, unknown> = {
      ...removal,
      target: target.name ?? target.id,
      evidence: evidence.join('; '),
    };
    if (batch.push(COLUMNS.map((column) => cells[column])) < CSV_BATCH) continue;
    yield flush();
    batch = [];
  }
  yield flush();
};

export const HISTORY_FORMATS = { text, json, csv };
