// The journal says that something begins before it says how that ended, and a killed run never says how.

/** No run follows one request for this long, so its end will not come. */
const MAX_WAIT_MS = 24 * 3_600_000;
/** These two bound the memory. Past the first, an open entry is listed late. Past the second, it is listed as it is. */
export const MAX_HELD = 2000;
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
  /** These wait only because an older entry is open. */
  readonly #held: Omit<Queued<Entry>, 'time'>[] = [];
  #position = 0;

  add(entry: Entry): void {
    this.#held.push({ entry, position: this.#position++ });
  }

  /** Adds an entry that is listed unless it is withdrawn. */
  addOpen(id: string, entry: Entry): void {
    if (!this.#open.has(id)) this.#open.set(id, { entry, position: this.#position++, time: Date.parse(entry.time) });
  }

  withdraw(id: string): void {
    this.#open.delete(id);
  }

  /** Takes out what can be listed once the journal has been read up to `now`. Infinity takes everything. */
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
    for (
      let [first] = this.#held;
      first && (first.position < before || this.#held.length > MAX_HELD);
      [first] = this.#held
    ) {
      this.#held.shift();
      yield first.entry;
    }
  }
}
