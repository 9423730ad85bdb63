// Renders `cloudreap history` as text: a table with one line for each run, or each run with its resources.
import type { HistoryRun } from '../core/history-runs.ts';
import type { HistoryEnding } from '../core/history.ts';
import { listSome } from '../core/inventory.ts';
import { formatKind, pluralize, toSentence } from '../core/words.ts';
import { type Layout, layOut, type Part } from './layout.ts';

/** Columns can be aligned only for rows that are in memory, so a long history is printed as several tables. */
const ROWS_IN_A_TABLE = 500;
const MAX_CLUSTERS_NAMED = 2;

type Ending = Omit<HistoryEnding, 'outcome'>;

interface Totals {
  runs: number;
  deleted: number;
  detached: number;
  unconfirmed: number;
}

/** `layout.verbose` lists the resources of each run. `getEnding` is called after the last run has been read. */
export async function* renderHistoryText(
  runs: AsyncIterable<HistoryRun>,
  getEnding: () => Ending,
  layout: Layout,
): AsyncIterable<string> {
  const totals: Totals = { runs: 0, deleted: 0, detached: 0, unconfirmed: 0 };
  let page: HistoryRun[] = [];
  for await (const run of runs) {
    totals.runs++;
    for (const state of ['deleted', 'detached', 'unconfirmed'] as const) totals[state] += run.counts[state];
    if (layout.verbose) yield layOut(describeRunInFull(run), layout);
    else page.push(run);
    if (page.length < ROWS_IN_A_TABLE) continue;
    yield layOut(tabulateRuns(page), layout);
    page = [];
  }
  yield layOut([...(page.length ? tabulateRuns(page) : []), ...summarize(totals, getEnding(), layout)], layout);
}

function tabulateRuns(runs: readonly HistoryRun[]): Part[] {
  const hasSeveralTargets = new Set(runs.map(({ target }) => target.id)).size > 1;
  const rows = runs.map((run) => [
    formatUtc(run.time),
    formatCommand(run),
    hasSeveralTargets ? (run.target.name ?? run.target.label) : '',
    formatSubject(run),
    formatChanges(run),
    formatOutcome(run),
    run.rule ? `rule ${run.rule}` : (run.user ?? 'unknown'),
  ]);
  const head = ['Time (UTC)', 'Command', 'Target', 'Cluster', 'Changes', 'Outcome', 'By'];
  return [{ head, rows, indent: 0, isComplete: true }, ''];
}

function describeRunInFull(run: HistoryRun): Part[] {
  const { time, target, user, rule, reason, removals } = run;
  const facts = [
    ['Target:', target.label],
    ['Run by:', user],
    ['Rule:', rule && reason ? `${rule}: ${reason}` : rule],
    ['Changes:', formatChanges(run)],
    ['Outcome:', formatOutcome(run)],
  ].flatMap(([label = '', value]) => (value ? [[label, value]] : []));
  const rows = removals.map(({ time: removedAt, state, cluster, kind, name, id, verdict, evidence }) => [
    formatUtc(removedAt, 'seconds'),
    state,
    run.clusters.size > 1 ? cluster : '',
    formatKind(kind),
    name === id ? '' : name,
    id,
    evidence.join('; ') || verdict,
  ]);
  const head = ['Time (UTC)', 'State', 'Cluster', 'Kind', 'Name', 'Id', 'Evidence'];
  return [
    `${formatUtc(time, 'seconds')} UTC: ${formatCommand(run)} ${formatSubject(run)}`,
    { rows: facts },
    ...(rows.length ? ['', { head, rows }] : []),
    '',
  ];
}

function formatUtc(time: string, precision: 'minutes' | 'seconds' = 'minutes'): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return time;
  return date
    .toISOString()
    .slice(0, precision === 'minutes' ? 16 : 19)
    .replace('T', ' ');
}

function formatCommand({ command, mode }: HistoryRun): string {
  return mode ? `${command} --${mode}` : command;
}

function formatSubject({ clusters, tags }: HistoryRun): string {
  if (tags) return `tag ${tags.join(' and ')}`;
  const names = [...clusters].map((cluster) => cluster || '(unowned)');
  return listSome(names, MAX_CLUSTERS_NAMED) || '-';
}

function formatChanges({ isProtection, until, mode, counts, kinds, outcome }: HistoryRun): string {
  if (outcome === 'unchanged' || outcome === 'refused') return 'none';
  if (isProtection) return until && mode !== 'cancel' ? `until ${formatUtc(until)}` : '';
  const [onlyKind] = kinds.size === 1 ? kinds : [];
  const parts = [
    counts.deleted && `${onlyKind ? pluralize(counts.deleted, formatKind(onlyKind)) : counts.deleted} deleted`,
    counts.detached && `${counts.detached} detached`,
    counts.unconfirmed && `${counts.unconfirmed} unconfirmed`,
  ];
  return parts.filter(Boolean).join(', ') || 'none';
}

function formatOutcome({ outcome, hasEnded }: HistoryRun): string {
  return outcome ?? (hasEnded ? 'ended' : 'unfinished');
}

function summarize(totals: Totals, { exitCode, journals, notes }: Ending, { verbose }: Layout): Part[] {
  const sources = journals.map((path) => (path === '-' ? 'stdin' : path)).join(' and ');
  const changes = [
    totals.deleted && `${pluralize(totals.deleted, 'resource')} deleted`,
    totals.detached && `${totals.detached} detached`,
    totals.unconfirmed && pluralize(totals.unconfirmed, 'unconfirmed delete'),
  ].filter(Boolean);
  const found = totals.runs
    ? `Found ${pluralize(totals.runs, 'run')} in ${sources}${changes.length ? `: ${changes.join(', ')}` : ''}.`
    : `Found no matching runs in ${sources}.`;
  const unconfirmed =
    'an unconfirmed delete was sent, but its result was not recorded. Check whether the resource still exists';
  return [
    ...[...notes, ...(totals.unconfirmed ? [unconfirmed] : [])].map((note) => `Note: ${toSentence(note)}`),
    ...(changes.length && !verbose ? ['Use --verbose to list the resources.'] : []),
    exitCode ? `Incomplete: the history may lack some runs. ${found}` : found,
  ];
}
