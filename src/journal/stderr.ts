import type { JournalEntry } from '../engine/journal.ts';
import { messageOf } from '../plugin/index.ts';
import { formatJournalLine } from './append.ts';

/** A journal on stderr. Node queues what a full pipe cannot take and reports a closed one later, so a write alone proves nothing. */
export class StderrJournal {
  readonly #stderr: NodeJS.WritableStream;
  #lastWrite: Promise<Error | undefined> = Promise.resolve(undefined);
  /** The first of the latest failures in a row. It names the cause, and the others only say that the stream is closed. */
  #failure: Error | undefined;

  constructor(stderr: NodeJS.WritableStream) {
    this.#stderr = stderr;
  }

  append(entry: JournalEntry): void {
    const line = formatJournalLine(entry);
    this.#lastWrite = new Promise((resolve) => {
      this.#stderr.write(line, (error) => {
        this.#failure = error ? (this.#failure ?? error) : undefined;
        resolve(this.#failure);
      });
    });
  }

  /** A stream writes in order, so the last line stands for them all. */
  async flush(): Promise<void> {
    const error = await this.#lastWrite;
    if (error) throw new Error(`cannot write the journal to stderr: ${messageOf(error)}`);
  }
}
