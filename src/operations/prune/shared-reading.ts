import { MAX_READ_AGE_MS } from '../../engine/execute/fresh-check.ts';

/**
 * A reading that takes longer than this is also used by steps that become ready later. For each further second, it
 * stays valid for `SLOW_READING_REUSE_FACTOR` seconds, so that listing takes a bounded fraction of the run.
 */
const SLOW_READING_MS = 1000;
const SLOW_READING_REUSE_FACTOR = 4;

interface Reading<Value> {
  /** The sequence number of the last step that was ready when the reading began. */
  moment: number;
  value: Promise<Value>;
  /**
   * When the reading expires: `ready` for the steps that were ready when it began, and `any` for all others. This is
   * absent while the reading is in progress.
   */
  goodUntil?: { ready: number; any: number };
}

/**
 * Shares a costly listing between steps. Only one reading runs at a time, and every step that was ready before it began
 * uses it.
 */
export class SharedReading<Value> {
  readonly #read: () => Promise<Value>;
  readonly #getMoment: () => number;
  #latest: Reading<Value> | undefined;

  /** `getMoment` returns the sequence number of the last step that became ready. */
  constructor(read: () => Promise<Value>, getMoment: () => number) {
    this.#read = read;
    this.#getMoment = getMoment;
  }

  /** Returns a reading that is fresh enough for the step with this sequence number. */
  async get(ready: number): Promise<Value> {
    while (this.#latest) {
      const { moment, value, goodUntil } = this.#latest;
      const beganAfterStep = moment >= ready;
      if (goodUntil) {
        const expiry = beganAfterStep ? goodUntil.ready : goodUntil.any;
        if (performance.now() < expiry) return value;
        break;
      }
      if (beganAfterStep) return value;
      await value;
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
