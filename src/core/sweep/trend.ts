import type { AuditPart } from '../audit/types.ts';

/** How many leaks and orphans were left after one pass. */
export interface TrendPoint {
  /** ISO 8601. */
  time: string;
  leaks: number;
  orphans: number;
}

const LATEST_PASSES = 96;
const EARLIER_DAYS = 180;

/** Adds a point to the trend. It keeps every point of the latest passes, and the last point of each day before them. */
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
