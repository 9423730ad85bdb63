import { CloudError } from '../errors.ts';
import { sleep, untilAborted } from './signals.ts';

const MAX_FAILED_POLLS = 3;

export interface Polling<Item, Ending> {
  /** Looks at many at once, and answers in their order. Undefined means that one is still under way. */
  look(items: Item[]): Promise<(Ending | undefined)[]>;
  shortestMs: number;
  longestMs: number;
  /** An ending is seen within this share of the time that it took. */
  share: number;
  /** For what has often ended by the time that it is watched. */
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

/** Waits for many things with one poll at a time. */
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

  /** The youngest sets the pace, even if it joins meanwhile, so that a slow one delays no other. */
  async #waitUntilDue(lastPoll: number): Promise<void> {
    const { shortestMs, longestMs, share } = this.#polling;
    // A slow poll counts towards the interval, but the cloud always gets a rest.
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
