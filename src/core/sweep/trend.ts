import type { AuditPart } from '../audit/types.ts';

/** What one pass left. */
export interface TrendPoint {
  /** ISO 8601. */
  time: string;
  leaks: number;
  orphans: number;
}

const [LATEST_PASSES, EARLIER_DAYS] = [96, 180];

/** Keeps the latest passes, and before them the last of each day. */
export function addTrendPoint(
  trend: readonly TrendPoint[],
  { leaks, orphans }: Pick<AuditPart, 'leaks' | 'orphans'>,
  now: number,
): TrendPoint[] {
  const point = { time: new Date(now).toISOString(), leaks: leaks.length, orphans: orphans.length };
  // A clock that was wrong may have left points in the future.
  const all = [...trend.filter(({ time }) => Date.parse(time) < now), point];
  const days = new Map(all.slice(0, -LATEST_PASSES).map((one) => [one.time.slice(0, 10), one]));
  return [...[...days.values()].slice(-EARLIER_DAYS), ...all.slice(-LATEST_PASSES)];
}
