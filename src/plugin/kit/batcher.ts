import { sleep } from './signals.ts';

const MAX_BATCH_SIZE = 500;

export function chunks<Item>(items: readonly Item[], size = MAX_BATCH_SIZE): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/**
 * Combines concurrent reads into one request. A result is never stale: it always comes from a request that was sent
 * after `ask` was called.
 */
export class Batcher<Item, Answer> {
  readonly #read: (items: Item[]) => Promise<Answer>;
  readonly #signal: AbortSignal;
  readonly #size: number;
  #last: Promise<unknown> = Promise.resolve();
  #open: { items: Item[]; answer: Promise<Answer> } | undefined;

  constructor(read: (items: Item[]) => Promise<Answer>, signal: AbortSignal, size = MAX_BATCH_SIZE) {
    this.#size = size;
    this.#read = read;
    this.#signal = signal;
  }

  /** Adds `item` to the next batch, and returns the result for that whole batch. */
  ask(item: Item): Promise<Answer> {
    if (!this.#open || this.#open.items.length === this.#size) {
      const items: Item[] = [];
      const answer = this.#last.then(async () => {
        await sleep(0, this.#signal);
        if (this.#open?.items === items) this.#open = undefined;
        return this.#read(items);
      });
      this.#last = answer.catch(() => {});
      this.#open = { items, answer };
    }
    this.#open.items.push(item);
    return this.#open.answer;
  }
}
