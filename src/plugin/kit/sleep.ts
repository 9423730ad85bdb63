/** A timer that is set for longer fires at once. */
const LONGEST_MS = 2 ** 31 - 1;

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
      Math.min(ms, LONGEST_MS),
    );
    signal.addEventListener('abort', abort, { once: true });
  });
}
