import { setMaxListeners } from 'node:events';
import { formatDuration } from './duration.ts';

/** The longest delay that `setTimeout` supports. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Lifetime {
  signal: AbortSignal;
  /** Aborts the signal, which cancels all work that was started with it. */
  end(reason?: Error): void;
}

/** A signal that aborts with its parent, at a time limit, or when it is ended. */
export function startLifetime(parent?: AbortSignal, timeoutMs?: number): Lifetime {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const end = (reason: unknown = new Error('the run has ended')): void => {
    clearTimeout(timer);
    parent?.removeEventListener('abort', forward);
    controller.abort(reason);
  };
  const forward = (): void => end(parent?.reason);
  const timer =
    timeoutMs === undefined
      ? undefined
      : setTimeout(
          () => end(new Error(`the time limit of ${formatDuration(timeoutMs)} was reached`)),
          Math.min(timeoutMs, LONGEST_TIMER_MS),
        );
  if (parent?.aborted) forward();
  else parent?.addEventListener('abort', forward);
  return { signal: controller.signal, end };
}

/** Runs `work` with a signal that aborts with its parent, at the timeout, or when the work has finished. */
export async function withLifetime<Result>(
  parent: AbortSignal | undefined,
  timeoutMs: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { signal, end } = startLifetime(parent, timeoutMs);
  try {
    return await work(signal);
  } finally {
    end();
  }
}

/** Stops waiting when the signal aborts. The work itself goes on, as others may share it. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Rejects with the signal's reason. It uses the global timer, so that a test can run it on a virtual clock. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(
      () => {
        signal.removeEventListener('abort', abort);
        resolve();
      },
      Math.min(ms, LONGEST_TIMER_MS),
    );
    signal.addEventListener('abort', abort, { once: true });
  });
}
