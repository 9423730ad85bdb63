import { expect, it } from 'vitest';
import { type HistoryRun, MAX_BUFFERED_REMOVALS, MAX_BUFFERED_RUNS, RunHistory } from '../../src/core/history-runs.ts';
import type { HistoryQuery, JournalLine } from '../../src/core/history.ts';

const target = { provider: 'memory', id: 'memory-1', label: 'memory' };
const line = (event: string, run: string, more: Partial<JournalLine> = {}): JournalLine => ({
  time: '2030-01-01T00:00:00.000Z',
  event,
  target,
  cluster: run,
  run,
  ...more,
});
const describeRun = ({ clusters, outcome = 'unfinished', removals }: HistoryRun) =>
  [...clusters, outcome, ...removals.map(({ state, key }) => `${state}:${key}`)].join(' ');

/** What is listed while the lines are read, and what only after the last. */
function read(lines: JournalLine[], query: HistoryQuery = {}) {
  const history = new RunHistory(query, true);
  const early = lines.flatMap((one) => [...history.read(one)]).map(describeRun);
  return { early, late: [...history.finish()].map(describeRun) };
}

const PARALLEL = [
  line('teardown-started', 'a'),
  line('teardown-started', 'b'),
  ...['1', '2'].flatMap((key) =>
    ['deleting', 'deleted'].flatMap((event) => ['b', 'a'].map((run) => line(event, run, { key: run + key }))),
  ),
  line('teardown-ended', 'b', { outcome: 'destroyed' }),
  line('teardown-ended', 'a', { outcome: 'blocked' }),
];

it('lists parallel teardowns one after the other, in the order in which they began', () => {
  expect(read(PARALLEL).early).toEqual(['a blocked deleted:a1 deleted:a2', 'b destroyed deleted:b1 deleted:b2']);
});

it('lists only the run and the resource that were asked for', () => {
  expect(read(PARALLEL, { resource: 'B2' }).early).toEqual(['b destroyed deleted:b2']);
  expect(read(PARALLEL, { cluster: 'a' }).early).toEqual(['a blocked deleted:a1 deleted:a2']);
});

it('shows the open delete of a killed run, and not one that was refused', () => {
  const lines = [line('teardown-started', 'a'), ...['1', '2'].map((key) => line('deleting', 'a', { key }))];
  lines.push(line('not-deleted', 'a', { key: '1' }));
  expect(read(lines).late).toEqual(['a unfinished unconfirmed:2']);
  lines.push(line('marked', 'b', { time: '2030-01-02T00:00:01.000Z' }));
  expect(read(lines)).toEqual({ early: ['a unfinished unconfirmed:2'], late: [] });
});

it('shows a prune of several clusters by an earlier release as one run', () => {
  const old = { run: undefined, command: 'prune' };
  const lines = [line('prune-started', '', old), line('deleted', 'a', { ...old, key: '1' })];
  lines.push(line('deleted', 'b', { ...old, key: '2' }), line('prune-ended', '', { ...old, outcome: 'pruned' }));
  expect(read(lines)).toEqual({ early: ['a b pruned deleted:1 deleted:2'], late: [] });
});

it('keeps waiting for a slow run, and buffers only so many runs behind it', () => {
  const quick = Array.from({ length: MAX_BUFFERED_RUNS }, (_, run) =>
    ['teardown-started', 'teardown-ended'].map((event) => line(event, `${run}`, { outcome: 'destroyed' })),
  );
  const { early } = read([
    line('teardown-started', 'slow'),
    ...quick.flat(),
    line('teardown-ended', 'slow', { outcome: 'blocked' }),
  ]);
  expect(early.indexOf('slow blocked')).toBe(MAX_BUFFERED_RUNS - 1);
  expect(early).toHaveLength(MAX_BUFFERED_RUNS + 1);
});

it('lists a huge run in parts, and loses none of its resources', () => {
  const length = MAX_BUFFERED_REMOVALS + 10;
  const { early, late } = read(Array.from({ length }, (_, key) => line('deleted', 'a', { key: `${key}` })));
  expect([early.length, [...early, ...late].join().match(/deleted:/g).length]).toEqual([1, length]);
});
