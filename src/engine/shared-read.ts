/**
 * Wraps a read so that many callers can share it. Each call gets the result of a read that starts after the call, so no
 * caller gets stale data. Only one read runs at a time, and the callers that arrive during it share the next one, which
 * uses the arguments of the first of them.
 */
export function shareRead<Args extends unknown[], Value>(
  read: (...args: Args) => Promise<Value>,
): (...args: Args) => Promise<Value> {
  let latest: Promise<unknown> = Promise.resolve();
  let next: Promise<Value> | undefined;
  return (...args) => {
    if (next) return next;
    next = latest.then(() => {
      next = undefined;
      return read(...args);
    });
    latest = next.then(ignore, ignore);
    return next;
  };
}

function ignore(): void {}
