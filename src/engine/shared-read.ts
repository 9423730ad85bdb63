/**
 * Makes a read that many callers can share. Each call gets the result of a read that starts after the call, so nobody
 * is served stale facts, and reads take turns, so that callers who arrive during one share the next.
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
