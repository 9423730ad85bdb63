import { UsageError } from '../errors.ts';

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const PART = /(\d+(?:\.\d+)?)(ms|[smhdw])/g;
const MAX_TEXT_LENGTH = 64;

/** Reads `90s`, `30m` or `1h30m` as milliseconds. A bare number other than 0 is refused, since its unit is a guess. */
export function parseDuration(text: string, what = 'duration'): number {
  if (text === '0') return 0;
  if (text === '' || text.length > MAX_TEXT_LENGTH || text.replace(PART, '') !== '') {
    const shown = JSON.stringify(text.slice(0, MAX_TEXT_LENGTH));
    throw new UsageError(`${what} ${shown} is not a valid duration. Use a value such as 90s, 30m, 1h30m or 7d`);
  }
  const parts = [...text.matchAll(PART)].map(([, count, unit = '']) => Number(count) * (UNIT_MS[unit] ?? 0));
  return Math.round(parts.reduce((sum, part) => sum + part));
}

/** Formats a duration for display, rounded down to its two largest units. */
export function formatDuration(ms: number): string {
  if (ms < 60_000) return `${Math.max(0, Math.floor(ms / 100) / 10)}s`;
  const [large, small] = ms < 36e5 ? ['m', 's'] : ms < 864e5 ? ['h', 'm'] : ['d', 'h'];
  const largeMs = UNIT_MS[large] ?? 1;
  const smallMs = UNIT_MS[small] ?? 1;
  const rest = Math.floor((ms % largeMs) / smallMs);
  return `${Math.floor(ms / largeMs)}${large}${rest ? `${rest}${small}` : ''}`;
}
