import { CloudError } from '../errors.ts';
import { sleep, untilAborted } from './signals.ts';

const MAX_FAILED_POLLS = 3;

export interface Polling<Item, Ending> {
  /**
   * Checks many items at once, and returns their results in the same order. Undefined means that an item is still in
   * progress.
   */
  look(items: Item[]): Promise<(Ending | undefined)[]>;
  /** The shortest and the longest interval between polls. */
  shortestMs: number;
  longestMs: number;
  /**
   * The interval as a fraction of how long the newest item has been watched. With 0.1, an item that takes 20 s is
   * noticed at most 2 s late.
   */
  share: number;
  /** Set this to poll immediately, for operations that have often finished by the time they are watched. */
  looksAtOnce?: boolean;
}

interface Watch<Item, Ending> {
  item: Item;
  since: number;
  signal: AbortSignal;
  resolve(ending: Ending): void;
  reject(error: unknown): void;
}

export function isWorthPollingAgain(error: unknown, failures: number): boolean {
  return (
    error instanceof CloudError && error.kind !== 'denied' && error.kind !== 'fatal' && failures < MAX_FAILED_POLLS
  );
}

/** Waits for many operations to finish. They share their polls, and only one poll is in flight at a time. */
export class Poller<Item, Ending> {
  readonly #polling: Polling<Item, Ending>;
  readonly #signal: AbortSignal;
  readonly #watches = new Set<Watch<Item, Ending>>();
  #running = false;

  constructor(polling: Polling<Item, Ending>, signal: AbortSignal) {
    this.#polling = polling;
    this.#signal = signal;
  }

  watch(item: Item, signal: AbortSignal): Promise<Ending> {
    const ending = new Promise<Ending>((resolve, reject) => {
      this.#watches.add({ item, since: performance.now(), signal, resolve, reject });
    });
    if (!this.#running) void this.#run();
    return untilAborted(ending, signal);
  }

  async #run(): Promise<void> {
    this.#running = true;
    let lastPoll = this.#polling.looksAtOnce ? undefined : performance.now();
    for (let failures = 0; this.#watches.size; ) {
      try {
        await (lastPoll === undefined ? sleep(0, this.#signal) : this.#waitUntilDue(lastPoll));
        lastPoll = performance.now();
        await this.#poll();
        failures = 0;
      } catch (error) {
        if (isWorthPollingAgain(error, ++failures)) continue;
        for (const watch of this.#watches) watch.reject(error);
        this.#watches.clear();
      }
    }
    this.#running = false;
  }

  /**
   * The newest item sets the interval, even if it is added during the wait, so that a slow item does not delay the
   * others.
   */
  async #waitUntilDue(lastPoll: number): Promise<void> {
    const { shortestMs, longestMs, share } = this.#polling;
    // The time that a poll takes counts towards the interval, but there is always a pause between two polls.
    let left = Math.max(shortestMs / 2, lastPoll + shortestMs - performance.now());
    do {
      await sleep(Math.min(left, shortestMs), this.#signal);
      const age = lastPoll - ([...this.#watches].at(-1)?.since ?? lastPoll);
      left = lastPoll + Math.min(longestMs, age * share) - performance.now();
    } while (left >= 1);
  }

  async #poll(): Promise<void> {
    for (const watch of this.#watches) if (watch.signal.aborted) this.#watches.delete(watch);
    const watches = [...this.#watches];
    const endings = watches.length ? await this.#polling.look(watches.map(({ item }) => item)) : [];
    for (const [index, watch] of watches.entries()) {
      const ending = endings[index];
      if (ending === undefined) continue;
      this.#watches.delete(watch);
      watch.resolve(ending);
    }
  }
}
