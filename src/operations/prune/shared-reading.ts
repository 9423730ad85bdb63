import { MAX_READ_AGE_MS } from '../../engine/execute/fresh-check.ts';

/** Beyond this, a reading serves later steps too, so that listing takes a bounded share of the run. */
const SLOW_READING_MS = 1000;
const SLOW_READING_REUSE_FACTOR = 4;

interface Reading<Value> {
  /** The last step that was ready when it began. */
  moment: number;
  value: Promise<Value>;
  /** Until when it serves the steps that were ready, and until when any other. Absent while it is under way. */
  goodUntil?: { ready: number; any: number };
}

/** A costly listing. One reading is under way at a time, and serves every step that was ready before it began. */
export class SharedReading<Value> {
  readonly #read: () => Promise<Value>;
  readonly #getMoment: () => number;
  #latest: Reading<Value> | undefined;

  /** `getMoment` gives the number of the last step that became ready. */
  constructor(read: () => Promise<Value>, getMoment: () => number) {
    this.#read = read;
    this.#getMoment = getMoment;
  }

  /** Gives a reading for the step with this number. */
  async get(ready: number): Promise<Value> {
    for (let latest = this.#latest; latest; latest = this.#latest) {
      const { moment, value, goodUntil } = latest;
      if (!goodUntil && moment >= ready) return value;
      if (!goodUntil) await value;
      else if (performance.now() < (moment >= ready ? goodUntil.ready : goodUntil.any)) return value;
      else break;
    }
    const started = performance.now();
    const value = this.#read().finally(() => {
      const ended = performance.now();
      const any = ended + SLOW_READING_REUSE_FACTOR * (ended - started - SLOW_READING_MS);
      reading.goodUntil = { ready: Math.max(any, ended + MAX_READ_AGE_MS), any };
    });
    const reading: Reading<Value> = { moment: this.#getMoment(), value };
    this.#latest = reading;
    return value;
  }
}
