/** Doubles with each try, up to `maxMs`. The jitter keeps parallel retries apart. */
export function backoffMs(tries: number, firstMs: number, maxMs = 10_000): number {
  return Math.min(maxMs, firstMs * 2 ** tries) * (0.5 + Math.random() / 2);
}
