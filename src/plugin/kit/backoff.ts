/** Doubles with each try, up to `mostMs`. The jitter keeps parallel retries apart. */
export function backoffMs(tries: number, firstMs: number, mostMs = 10_000): number {
  return Math.min(mostMs, firstMs * 2 ** tries) * (0.5 + Math.random() / 2);
}
