// Runs code that waits on global timers without waiting. It needs no test runner, so the benchmark uses it too.
import { setTimeout as sleepInRealTime } from 'node:timers/promises';

const readGlobals = () => ({ setTimeout, clearTimeout, setInterval, clearInterval, Date });
const readRealMs = () => Number(process.hrtime.bigint()) / 1e6;
let isRunning = false;

export const EPOCH = Date.UTC(2026, 0, 15, 12);
/** A timer this far off is a deadline. Before one fires, real work that the clock cannot see gets time to end. */
const DEADLINE_MS = 20 * 60_000;
const FILE_WORK = /^(FSReq|CloseReq|FileHandleCloseReq)/;

export interface ClockOptions {
  /** Seeds `Math.random`, so that jitter replays. */
  seed?: number;
  /** What `Date.now()` gives at the start. */
  start?: number;
  /** Real time to allow, say for an import, before a deadline fires or the work is called hung. */
  graceMs?: number;
}

/** Mulberry32. */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

class Timer {
  at = 0;
  cleared = false;
  readonly callback: () => void;
  readonly everyMs?: number;

  constructor(callback: () => void, everyMs?: number) {
    this.callback = callback;
    this.everyMs = everyMs;
  }

  ref = () => this;
  unref = () => this;
}

class Timers {
  now = 0;
  /** The next to fire is last. */
  readonly #queue: Timer[] = [];

  add(timer: Timer, ms = 0) {
    timer.at = this.now + (ms >= 1 && ms < 2 ** 31 ? Math.trunc(ms) : 1);
    let [low, high] = [0, this.#queue.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#queue[middle].at > timer.at) low = middle + 1;
      else high = middle;
    }
    this.#queue.splice(low, 0, timer);
    return timer;
  }

  peek() {
    while (this.#queue.at(-1)?.cleared) this.#queue.pop();
    return this.#queue.at(-1);
  }

  fire(timer: Timer) {
    this.#queue.pop();
    this.now = timer.at;
    if (timer.everyMs !== undefined) this.add(timer, timer.everyMs);
    timer.callback();
  }
}

/** Returns a `Date` that takes the current time from `now`. */
export function createDate(base: DateConstructor, now: () => number): DateConstructor {
  return new Proxy(base, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    get: (target, key) => (key === 'now' ? now : target[key]),
  });
}

/** Returns the function that puts the previous clock back. */
function install(timers: Timers, { seed = 1, start = EPOCH }: ClockOptions): () => void {
  const real = readGlobals();
  const { random } = Math;
  const now = performance.now.bind(performance);
  const clear = (timer) => (timer instanceof Timer ? void (timer.cleared = true) : real.clearTimeout(timer));
  Object.assign(globalThis, {
    setTimeout: (callback, ms, ...args) => timers.add(new Timer(() => callback(...args)), ms),
    setInterval: (callback, ms = 0, ...args) => timers.add(new Timer(() => callback(...args), ms), ms),
    clearTimeout: clear,
    clearInterval: clear,
    Date: createDate(real.Date, () => start + timers.now),
  });
  performance.now = () => timers.now;
  Math.random = seededRandom(seed);
  isRunning = true;
  return () => {
    Object.assign(globalThis, real);
    performance.now = now;
    Math.random = random;
    isRunning = false;
  };
}

/**
 * Replaces the global timers, `Date`, `performance.now` and `Math.random` while `work` runs, and jumps to the next
 * timer whenever nothing else is left to do. One at a time, and not with sockets. Timers left at the end never fire.
 */
export async function onVirtualClock<Value>(work: () => Promise<Value>, options: ClockOptions = {}): Promise<Value> {
  if (isRunning) throw new Error('a virtual clock is already running');
  const timers = new Timers();
  const uninstall = install(timers, options);
  try {
    let ended = false;
    const result = work();
    const end = () => void (ended = true);
    result.then(end, end);
    for (let idleSince: number | undefined; ; ) {
      await new Promise(setImmediate);
      if (ended) return await result;
      if (process.getActiveResourcesInfo().some((name) => FILE_WORK.test(name))) continue;
      const next = timers.peek();
      if (!next || next.at - timers.now >= DEADLINE_MS) {
        idleSince ??= readRealMs();
        if (readRealMs() - idleSince < (options.graceMs ?? 30_000)) {
          await sleepInRealTime(1);
          continue;
        }
      }
      if (!next) throw new Error('the work hangs: it has not ended, and waits for no timer');
      idleSince = undefined;
      timers.fire(next);
    }
  } finally {
    uninstall();
  }
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
