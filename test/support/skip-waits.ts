// Lets the unit tests skip the time in which a command only waits, such as between two polls or for its rate limit.
//
// Unlike on the virtual clock, the timers stay real, so sockets and child processes work as usual. Whenever nothing but
// timers is pending, the clock jumps to the next one. `Date` and `performance.now()` include the skipped time, so the
// command sees a full wait.
import { subscribe } from 'node:diagnostics_channel';
import type { Io } from '../../src/cli/io.ts';
import { runCli } from '../../src/cli/program.ts';
import { createDate } from './virtual-clock.ts';

/** A timer that is further off is a deadline, which a test should reach only on the virtual clock. */
const MAX_SKIP_MS = 9000;
/** What `process.getActiveResourcesInfo()` calls the work that ends without any timer. */
const PENDING_WORK = /Req|^(Process|Connect|Write|Shutdown)Wrap/;
const RESIDENT_COMMANDS = ['daemon', 'controller'];

/** The benchmark shares the helpers that call this file, so the test runner's part is passed in. */
interface Runner {
  /** Resolves after one turn of the event loop or more, once no module is being loaded. */
  waitForImports(): Promise<void>;
  onSkip(ms: number): void;
}

interface Wait {
  dueAt: number;
  fire(): void;
}

const real = { setTimeout, clearTimeout, Date, now: performance.now.bind(performance) };
const waits = new Map<NodeJS.Timeout, Wait>();
const requests = new Set<unknown>();
let runner: Runner;
let commands = 0;
let skippedMs = 0;
let skippedBeforeTestMs = 0;
let isWatching = false;

const readClock = () => real.now() + skippedMs;

function isIdle(): boolean {
  return !requests.size && !process.getActiveResourcesInfo().some((name) => PENDING_WORK.test(name));
}

async function watchWaits(): Promise<void> {
  if (isWatching) return;
  isWatching = true;
  while (commands && waits.size) {
    await runner.waitForImports();
    const [next] = [...waits.values()].sort((a, b) => a.dueAt - b.dueAt);
    const leftMs = next ? Math.ceil(next.dueAt - readClock()) : Infinity;
    if (leftMs > MAX_SKIP_MS) break;
    if (leftMs > 0 && !(commands && isIdle())) continue;
    if (leftMs > 0) {
      skippedMs += leftMs;
      runner.onSkip(leftMs);
    }
    next.fire();
  }
  isWatching = false;
}

function setSkippableTimeout(callback, ms = 0, ...args) {
  const fire = () => {
    clearSkippableTimeout(timer);
    callback(...args);
  };
  const timer = real.setTimeout(fire, ms);
  if (commands) waits.set(timer, { dueAt: readClock() + ms, fire });
  if (ms <= MAX_SKIP_MS) void watchWaits();
  return timer;
}

function clearSkippableTimeout(timer): void {
  waits.delete(timer);
  real.clearTimeout(timer);
}

/** Only the unit tests call this. A real service does not get any faster, so its tests wait in full. */
export function installSkippingClock(testRunner: Runner): void {
  if (runner) return;
  runner = testRunner;
  Object.assign(globalThis, {
    setTimeout: setSkippableTimeout,
    clearTimeout: clearSkippableTimeout,
    Date: createDate(real.Date, () => real.Date.now() + skippedMs - skippedBeforeTestMs),
  });
  performance.now = readClock;
  subscribe('undici:request:create', ({ request }) => requests.add(request));
  for (const end of ['trailers', 'error'])
    subscribe(`undici:request:${end}`, ({ request }) => requests.delete(request));
}

/** Brings `Date` back to the real time, which files and child processes still have. */
export function forgetSkippedTime(): void {
  if (commands) return;
  skippedBeforeTestMs = skippedMs;
  waits.clear();
  requests.clear();
}

export async function skipWaits<Value>(work: () => Promise<Value>): Promise<Value> {
  commands++;
  try {
    return await work();
  } finally {
    commands--;
  }
}

/** Runs a command line, and skips its waits. */
export function runSkippingWaits(argv: readonly string[], io: Io): Promise<number> {
  const run = () => runCli(argv, io);
  // A resident command always has a timer to jump to, so its clock would run away.
  return RESIDENT_COMMANDS.some((name) => argv.includes(name)) ? run() : skipWaits(run);
}
