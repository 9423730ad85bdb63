import type { JournalEntry } from '../engine/journal.ts';
import { messageOf } from '../plugin/index.ts';
import { formatJournalLine } from './append.ts';

export type WriteText = (text: string, onWritten?: (error?: Error | null) => void) => void;

/**
 * Writes the journal to stderr. Node buffers writes to a full pipe, and reports a closed pipe only later, so an entry
 * is known to be written only after `flush`.
 */
export class StderrJournal {
  readonly #write: WriteText;
  #lastWrite: Promise<Error | undefined> = Promise.resolve(undefined);
  /**
   * The first error of the current run of failures. It names the cause, while later ones only say that the stream is
   * closed.
   */
  #failure: Error | undefined;

  constructor(write: WriteText) {
    this.#write = write;
  }

  append(entry: JournalEntry): void {
    const line = formatJournalLine(entry);
    this.#lastWrite = new Promise((resolve) => {
      this.#write(line, (error) => {
        this.#failure = error ? (this.#failure ?? error) : undefined;
        resolve(this.#failure);
      });
    });
  }

  /** Waits until all entries are written. A stream writes in order, so it is enough to wait for the last one. */
  async flush(): Promise<void> {
    const error = await this.#lastWrite;
    if (error) throw new Error(`cannot write the journal to stderr: ${messageOf(error)}`);
  }
}
