/**
 * Wraps a read so that many callers can share it. Each call gets the result of a read that starts after the call, so no
 * caller gets stale data. Only one read runs at a time, and the callers that arrive during it share the next one, which
 * uses the arguments of the first of them.
 *
 * If callers had to wait for a read, `pause` is awaited between that read and theirs, so that more callers can join. It
 * gets the milliseconds that the read took.
 */
export function shareRead<Args extends unknown[], Value>(
  read: (...args: Args) => Promise<Value>,
  pause?: (readMs: number) => Promise<void>,
): (...args: Args) => Promise<Value> {
  /** Resolves to the duration of the read that is running, if there is one. */
  let running: Promise<number> | undefined;
  let next: Promise<Value> | undefined;
  const start = (args: Args): Promise<Value> => {
    next = undefined;
    const startedAt = performance.now();
    const finish = (): number => {
      running = undefined;
      return performance.now() - startedAt;
    };
    const result = read(...args);
    running = result.then(finish, finish);
    return result;
  };
  return (...args) => {
    const begin = (): Promise<Value> => start(args);
    next ??= Promise.resolve(running?.then(pause)).then(begin, begin);
    return next;
  };
}
