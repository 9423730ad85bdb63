// The journal records the start and the end of a request on separate lines, and a killed run never writes the second.
// This queue delays entries until their outcome is known, so that the history stays in order.

/** No run waits this long for one request, so the outcome of an older request will never be recorded. */
export const MAX_WAIT_MS = 24 * 3_600_000;
/** Limits memory use. If more entries are waiting, they are listed ahead of the open entry that delays them. */
export const MAX_BUFFERED = 2000;
/** Limits memory use. If more entries are open, the oldest is listed without waiting for its outcome. */
export const MAX_OPEN = 50_000;

interface Queued<Entry> {
  entry: Entry;
  position: number;
  /** In milliseconds since 1970. */
  time: number;
}

/** Keeps entries in the journal's order while some of them wait for the line that says how they ended. */
export class HistoryQueue<Entry extends { time: string }> {
  readonly #open = new Map<string, Queued<Entry>>();
  /** Finished entries, which wait only because an older entry is still open. */
  readonly #held: Omit<Queued<Entry>, 'time'>[] = [];
  #position = 0;

  add(entry: Entry): void {
    this.#held.push({ entry, position: this.#position++ });
  }

  /** Adds an entry whose outcome is not known yet. It is listed later, unless `withdraw` removes it first. */
  addOpen(id: string, entry: Entry): void {
    if (!this.#open.has(id)) this.#open.set(id, { entry, position: this.#position++, time: Date.parse(entry.time) });
  }

  withdraw(id: string): void {
    this.#open.delete(id);
  }

  /**
   * Removes and yields the entries that are ready once the journal has been read up to `now`. `Infinity` yields all.
   */
  *release(now: number): Iterable<Entry> {
    for (const [id, { entry, position, time }] of this.#open) {
      yield* this.#releaseHeld(position);
      if (now - time < MAX_WAIT_MS && this.#open.size <= MAX_OPEN) return;
      this.#open.delete(id);
      yield entry;
    }
    yield* this.#releaseHeld(this.#position);
  }

  *#releaseHeld(before: number): Iterable<Entry> {
    let first = this.#held[0];
    while (first && (first.position < before || this.#held.length > MAX_BUFFERED)) {
      this.#held.shift();
      yield first.entry;
      first = this.#held[0];
    }
  }
}
