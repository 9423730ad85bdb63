import { appendFileSync, closeSync, fstatSync, fsyncSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { JournalEntry } from '../engine/journal.ts';
import { messageOf } from '../plugin/index.ts';
import { sanitizeLine } from '../report/plain.ts';

export function formatJournalLine(entry: JournalEntry): string {
  return `${sanitizeLine(JSON.stringify({ version: 1, type: 'journal', time: new Date().toISOString(), ...entry }))}\n`;
}

/**
 * Only some entries are synced to disk, because an fsync before every delete would slow a run down. After a power loss,
 * a start entry without an end entry shows that lines may be missing.
 */
function mustSurvivePowerLoss({ event, holdsData }: JournalEntry): boolean {
  return event === 'deleting' ? holdsData === true : /-(started|ended)$|^protection-/.test(event);
}

/** Opens the file for each line, so that it can be rotated, and returns only when the line is written. */
export function appendToJournal(path: string, entry: JournalEntry): void {
  let file: number | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    file = openSync(path, 'a+');
    const stats = fstatSync(file);
    const last = Buffer.from('\n');
    if (stats.size) readSync(file, last, 0, 1, stats.size - 1);
    // A crash may have cut the last line short.
    appendFileSync(file, `${last.toString() === '\n' ? '' : '\n'}${formatJournalLine(entry)}`);
    if (stats.isFile() && mustSurvivePowerLoss(entry)) fsyncSync(file);
  } catch (error) {
    throw new Error(`cannot write the journal ${path}: ${messageOf(error)}`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
