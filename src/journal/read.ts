import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import type { JournalLine } from '../core/history.ts';
import { target, texts } from '../core/reports/fields.ts';
import { MB } from '../files/text.ts';
import { isRecord, messageOf, parseJson } from '../plugin/index.ts';
import { pluralize } from '../core/words.ts';

/** The longest lines list a teardown's planned keys. */
const MAX_LINE_MB = 64;

const optional = z.string().optional();
const journalLine = z.object({
  time: z.iso.datetime({ offset: true }),
  event: z.string(),
  target,
  cluster: z.string(),
  command: optional,
  run: optional,
  rule: optional,
  reason: optional,
  user: optional,
  tags: texts.optional(),
  key: optional,
  kind: optional,
  id: optional,
  name: optional,
  verdict: optional,
  evidence: texts.optional(),
  withHost: z.boolean().optional(),
  until: optional,
  mode: optional,
  outcome: optional,
}) satisfies z.ZodType<JournalLine>;

export interface Source {
  name: string;
  bytes: AsyncIterable<Buffer>;
  /** An empty pipe usually means that the command before it failed. */
  isPipe?: boolean;
}

/** Reads journals line by line. It also accepts a pod's log, because it skips lines that are not journal entries. */
export class JournalReader {
  readonly notes: string[] = [];
  /** Whether something that may record a deletion could not be read. A line that a crash cut short does not count. */
  isIncomplete = false;

  /** Merges the sources by time, oldest first. It assumes that each source is already in that order. */
  async *merge(sources: readonly Source[]): AsyncIterable<JournalLine> {
    const readers = sources.map((source) => this.#read(source));
    const heads = await Promise.all(readers.map(async (reader) => (await reader.next()).value));
    for (;;) {
      let index = 0;
      let oldest: JournalLine | undefined;
      for (const [at, head] of heads.entries()) {
        if (!head || (oldest && oldest.time <= head.time)) continue;
        index = at;
        oldest = head;
      }
      if (!oldest) return;
      yield oldest;
      heads[index] = (await readers[index]?.next())?.value;
    }
  }

  async *#read({ name, bytes, isPipe }: Source): AsyncGenerator<JournalLine, undefined> {
    const seen = { valid: 0, unrelated: 0, truncated: 0, corrupt: 0, newerVersion: 0 };
    try {
      for await (const texts of splitLines(bytes)) {
        for (const text of texts) {
          const line = parseLine(text);
          if (typeof line === 'string') {
            seen[line]++;
          } else {
            seen.valid++;
            yield line;
          }
        }
      }
      if (seen.newerVersion)
        throw new Error(
          `it has ${pluralize(seen.newerVersion, 'line')} from a newer cloudreap. Upgrade cloudreap to read them`,
        );
      if (seen.corrupt) throw new Error(`it has ${pluralize(seen.corrupt, 'corrupt line')}`);
      if (isPipe && !Object.values(seen).some(Boolean))
        throw new Error('it is empty. Check whether the command before the pipe failed');
      if (seen.unrelated && !seen.valid)
        throw new Error('it contains no journal lines. If it is compressed, unpack it first');
    } catch (error) {
      this.isIncomplete = true;
      this.notes.push(`cannot read all of ${name}: ${messageOf(error)}`);
    }
    if (seen.truncated) this.notes.push(`skipped ${pluralize(seen.truncated, 'damaged line')} in ${name}`);
  }
}

/** Returns the journal entry, or the reason why the line is not one. */
function parseLine(text: string): JournalLine | 'unrelated' | 'truncated' | 'corrupt' | 'newerVersion' {
  // `kubectl logs` can put a time or a pod's name in front.
  const value = parseJson(text.slice(Math.max(0, text.indexOf('{'))));
  if (!isRecord(value)) {
    if (!text.includes('{"version"')) return 'unrelated';
    // If a crash cuts a line short, its delete was never sent. Any other damage may hide a delete that was sent.
    return text.trimEnd().endsWith('}') ? 'corrupt' : 'truncated';
  }
  if (value.type !== 'journal') return 'unrelated';
  if (value.version !== 1) return 'newerVersion';
  return journalLine.safeParse(value).data ?? 'corrupt';
}

/** Yields the lines that are not blank, in one batch for each chunk of input. */
async function* splitLines(bytes: AsyncIterable<Buffer>): AsyncIterable<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  for await (const chunk of bytes) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    const lines = decoder.decode(chunk, { stream: true }).split(/[\r\n]/);
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_MB * MB) throw new Error(`a line is longer than the limit of ${MAX_LINE_MB} MB`);
    yield lines.filter((line) => line.trim());
  }
  if (rest.trim()) yield [rest];
}
