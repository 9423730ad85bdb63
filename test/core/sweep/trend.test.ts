import { expect, it } from 'vitest';
import { addTrendPoint } from '../../../src/core/sweep/trend.ts';

it('keeps the latest passes and one for each earlier day, however long it runs', () => {
  const [start, hour] = [Date.UTC(2030, 0, 1), 3_600_000];
  let trend = [];
  for (let pass = 0; pass < 400 * 24; pass++)
    trend = addTrendPoint(trend, { leaks: [], orphans: [] }, start + pass * hour);
  const steps = trend.slice(1).map(({ time }, index) => (Date.parse(time) - Date.parse(trend[index].time)) / hour);
  expect(steps).toEqual([...Array(179).fill(24), ...Array(96).fill(1)]);
});
