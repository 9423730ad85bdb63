import { createReadStream, existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { RunHistory } from '../../../core/history-runs.ts';
import {
  History,
  type HistoryEnding,
  type HistoryEntry,
  type HistoryQuery,
  isRemoval,
  type JournalLine,
} from '../../../core/history.ts';
import { stripNamespace } from '../../../core/names/cluster-id.ts';
import { toSentence } from '../../../core/words.ts';
import { resolvePath } from '../../../files/paths.ts';
import { createReadError } from '../../../files/text.ts';
import { resolveJournalFile, resolveSweepJournalFile } from '../../../journal/location.ts';
import { JournalReader, type Source } from '../../../journal/read.ts';
import { checkSingleId } from '../../../operations/input.ts';
import { hasCode, parseDuration, UsageError } from '../../../plugin/index.ts';
import { renderHistoryText } from '../../../report/history-text.ts';
import { HISTORY_FORMATS, MAX_JSON_PROTECTION_CHANGES } from '../../../report/history.ts';
import type { OutputFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { findConfig } from '../../found-config.ts';
import { checkResultFiles } from '../../report-files.ts';
import { openConfig } from '../../targets.ts';

export interface Flags extends OutputFlags<'text' | 'json' | 'csv'> {
  since?: string;
  clusterId?: string;
  config?: string;
  journal?: string[];
}

interface Reading {
  context: Context;
  reader: JournalReader;
  sources: readonly Source[];
  journals: string[];
}

/** Turns the journal's lines into the items that a format prints. */
interface Collector<Item> {
  read(line: JournalLine): Iterable<Item>;
  finish(): Iterable<Item>;
  listUnfinishedNotes(): string[];
}

export async function run(context: Context, flags: Flags, [resource]: string[]): Promise<number> {
  if (resource === '' || flags.clusterId === '')
    throw new UsageError('the resource or cluster id is empty. Check whether a shell variable is unset');
  const cluster = flags.clusterId && stripNamespace(checkSingleId(flags.clusterId));
  const query = { cluster, resource, since: flags.since === undefined ? undefined : parseSince(flags.since) };
  const reader = new JournalReader();
  const journals = await findJournals(context, flags, reader);
  await checkResultFiles(context, flags, Object.fromEntries(journals.map((path) => [`the journal ${path}`, path])));
  const sources = journals.flatMap((name): Source[] => {
    if (name === '-') return [{ name: 'stdin', bytes: context.io.stdin, isPipe: true }];
    return existsSync(name) ? [{ name, bytes: createReadStream(name) }] : [];
  });

  const reading = { context, reader, sources, journals };
  if (flags.format === 'text') await printRuns(reading, query, flags);
  else await printEntries(reading, query, flags.format, flags.out);
  return reader.isIncomplete ? 1 : 0;
}

async function printRuns(reading: Reading, query: HistoryQuery, flags: Flags): Promise<void> {
  const { context } = reading;
  const verbose = flags.verbose === true || query.resource !== undefined;
  const history = new RunHistory(query, verbose);
  const getEnding = (): Omit<HistoryEnding, 'outcome'> => describeEnding(reading, history);
  const layout = context.chooseLayout({ ...flags, verbose });
  await context.emit(renderHistoryText(readAll(reading, history), getEnding, layout), flags.out);
}

async function printEntries(
  reading: Reading,
  query: HistoryQuery,
  format: keyof typeof HISTORY_FORMATS,
  out: string | undefined,
): Promise<void> {
  const { context, reader } = reading;
  const history = new History(query);
  const counts = { removals: 0, protectionChanges: 0 };
  const maxChanges = format === 'json' ? MAX_JSON_PROTECTION_CHANGES : Number.POSITIVE_INFINITY;
  async function* readEntries(): AsyncIterable<HistoryEntry> {
    for await (const entry of readAll(reading, history)) {
      if (isRemoval(entry)) counts.removals++;
      else counts.protectionChanges++;
      if (isRemoval(entry) || counts.protectionChanges <= maxChanges) yield entry;
    }
    if (counts.protectionChanges <= maxChanges) return;
    reader.notes.push(`JSON lists only the first ${maxChanges} changes of protection. Use --since or --format csv`);
    reader.isIncomplete = true;
  }
  function chooseOutcome(): HistoryEnding['outcome'] {
    if (reader.isIncomplete) return 'incomplete';
    return counts.removals ? 'found' : 'nothing-found';
  }
  const getEnding = (): HistoryEnding => ({ outcome: chooseOutcome(), ...describeEnding(reading, history) });
  await context.emit(HISTORY_FORMATS[format](readEntries(), getEnding), out);
  // CSV has no room for notes, so they go to stderr.
  if (format === 'csv') {
    for (const note of getEnding().notes) context.say(`Note: ${toSentence(note)}`);
  }
}

async function* readAll<Item>({ context, reader, sources }: Reading, history: Collector<Item>): AsyncIterable<Item> {
  for await (const line of reader.merge(sources)) {
    context.io.signal.throwIfAborted();
    // `yield*` would wait once more for every line, even for one that completes nothing.
    for (const item of history.read(line)) yield item;
  }
  yield* history.finish();
}

function describeEnding({ reader, journals }: Reading, history: Collector<unknown>): Omit<HistoryEnding, 'outcome'> {
  return {
    exitCode: reader.isIncomplete ? 1 : 0,
    journals,
    notes: [...reader.notes, ...history.listUnfinishedNotes()],
  };
}

function parseSince(since: string): number {
  if (!/^\d{4}-\d\d-\d\d/.test(since)) return Date.now() - parseDuration(since, '--since');
  const start = Date.parse(since);
  if (Number.isNaN(start))
    throw new UsageError(`--since ${since} is not a valid date. Give a date like 2030-01-31, or a duration like 7d`);
  return start;
}

/**
 * Lists the journals to read. Commands that ran without the config wrote to the default journal, so that one is read as
 * well as the config's.
 */
async function findJournals(context: Context, flags: Flags, reader: JournalReader): Promise<string[]> {
  const { journal: named } = flags;
  const found = await findConfig(context, flags);
  // --journal says what to read, and a config from the current folder is not allowed to name a journal.
  const config = await openConfig(context, flags, named || found?.source === 'current-folder' ? undefined : found);
  if (config && resolveSweepJournalFile(context, config) === undefined && !named) {
    reader.notes.push(
      "the sweeps of this config write their journal to the pod's log. Pass that log with --journal to include them",
    );
    reader.isIncomplete = true;
  }
  const usual = [
    ...(config ? [resolveJournalFile(context, config)] : []),
    ...(named ? [] : [resolveJournalFile(context)]),
  ];
  const paths = [
    ...(named ?? []).map((path) =>
      path === '-' ? Promise.resolve(path) : resolveJournalPath(resolvePath(path, context), false),
    ),
    ...usual.map((path) => resolveJournalPath(path, true)),
  ];
  return [...new Set(await Promise.all(paths))];
}

/** Checks that the path is not a folder, and resolves symlinks, so that a file with two names is read only once. */
async function resolveJournalPath(path: string, mayBeAbsent: boolean): Promise<string> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) throw new Error('it is a folder, not a file');
    return stats.isFile() ? await realpath(path) : path;
  } catch (error) {
    if (mayBeAbsent && hasCode(error, 'ENOENT')) return path;
    throw createReadError(path, error);
  }
}
