import { createReadStream, existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import type { Config } from '../../../config/config.ts';
import { History, type HistoryEnding, type HistoryEntry, isRemoval } from '../../../core/history.ts';
import { stripNamespace } from '../../../core/names/cluster-id.ts';
import { resolvePath } from '../../../files/paths.ts';
import { createReadError } from '../../../files/text.ts';
import { resolveJournalFile, resolveSweepJournalFile } from '../../../journal/location.ts';
import { JournalReader, type Source } from '../../../journal/read.ts';
import { checkSingleId } from '../../../operations/input.ts';
import { hasCode, parseDuration, UsageError } from '../../../plugin/index.ts';
import { HISTORY_FORMATS, MAX_JSON_PROTECTION_CHANGES } from '../../../report/history.ts';
import type { OutputFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';

export interface Flags extends OutputFlags<'text' | 'json' | 'csv'> {
  since?: string;
  clusterId?: string;
  config?: string;
  journal?: string[];
}

export async function run(context: Context, flags: Flags, [resource]: string[]): Promise<number> {
  if (resource === '' || flags.clusterId === '') throw new UsageError('an id is empty; is a shell variable unset?');
  const cluster = flags.clusterId && stripNamespace(checkSingleId(flags.clusterId));
  const history = new History({
    cluster,
    resource,
    since: flags.since === undefined ? undefined : parseSince(flags.since),
  });
  const reader = new JournalReader();
  const journals = await findJournals(context, flags, reader);
  await checkResultFiles(context, flags, Object.fromEntries(journals.map((path) => [`the journal ${path}`, path])));
  const sources = journals.flatMap((name): Source[] => {
    if (name === '-') return [{ name: 'stdin', bytes: context.io.stdin, isPipe: true }];
    return existsSync(name) ? [{ name, bytes: createReadStream(name) }] : [];
  });

  const counts = { removals: 0, protectionChanges: 0 };
  const maxChanges = flags.format === 'json' ? MAX_JSON_PROTECTION_CHANGES : Number.POSITIVE_INFINITY;
  function countAndAdmit(entry: HistoryEntry): boolean {
    if (isRemoval(entry)) counts.removals++;
    else counts.protectionChanges++;
    return isRemoval(entry) || counts.protectionChanges <= maxChanges;
  }
  async function* readEntries(): AsyncIterable<HistoryEntry> {
    for await (const line of reader.merge(sources)) {
      context.io.signal.throwIfAborted();
      for (const entry of history.read(line)) {
        if (countAndAdmit(entry)) yield entry;
      }
    }
    for (const entry of history.finish()) {
      if (countAndAdmit(entry)) yield entry;
    }
    if (counts.protectionChanges <= maxChanges) return;
    reader.notes.push(`JSON lists only the first ${maxChanges} changes of protection; pass --since, or --format csv`);
    reader.isIncomplete = true;
  }
  function chooseOutcome(): HistoryEnding['outcome'] {
    if (reader.isIncomplete) return 'incomplete';
    return counts.removals ? 'found' : 'nothing-found';
  }
  const getEnding = (): HistoryEnding => ({
    outcome: chooseOutcome(),
    exitCode: reader.isIncomplete ? 1 : 0,
    journals,
    notes: [...reader.notes, ...history.listUnfinishedNotes()],
  });
  await context.emit(HISTORY_FORMATS[flags.format](readEntries(), getEnding), flags.out);
  const { notes, exitCode } = getEnding();
  // CSV has no room for notes, so they go to stderr.
  if (flags.format === 'csv') {
    for (const note of notes) context.say(`Note: ${note}`);
  }
  return exitCode;
}

function parseSince(since: string): number {
  if (!/^\d{4}-\d\d-\d\d/.test(since)) return Date.now() - parseDuration(since, '--since');
  const start = Date.parse(since);
  if (Number.isNaN(start)) throw new UsageError(`--since ${since} is neither a duration nor a date`);
  return start;
}

/**
 * Lists the journals to read. Commands that ran without the config wrote to the default journal, so that one is read as
 * well as the config's.
 */
async function findJournals(
  context: Context,
  { journal: named, config: file }: Flags,
  reader: JournalReader,
): Promise<string[]> {
  let config: Config | undefined;
  if (file !== undefined) {
    const { loadConfig } = await import('../../../config/config.ts');
    config = await loadConfig(file, context);
  }
  if (config && resolveSweepJournalFile(context, config) === undefined && !named) {
    reader.notes.push("the sweeps of this config write their journal to the pod's log; pass that with --journal");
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
