import { describe, expect, it } from 'vitest';
import { MAX_BUFFERED, MAX_OPEN } from '../../src/core/history-queue.ts';
import { History, type JournalLine, type Removal } from '../../src/core/history.ts';

const target = { provider: 'memory', id: 'memory-1', label: 'memory' };
const line = (event: string, key: string, run = 'first', time = '2030-01-01T00:00:00.000Z'): JournalLine => ({
  time,
  event,
  target,
  cluster: 'ci-a-x7k2p',
  run,
  key,
});
const many = (event: string, length: number) => Array.from({ length }, (_, index) => line(event, `port/${index}`));

/** What is listed while the lines are read, and what only after the last. */
function read(lines: JournalLine[]) {
  const history = new History({});
  const describeEntry = ({ state, key }: Removal) => `${state} ${key}`;
  const early = lines.flatMap((one) => [...history.read(one)]).map(describeEntry);
  return { early, late: [...history.finish()].map(describeEntry) };
}

describe('a delete with no end in the journal', () => {
  it('keeps its place among the removals', () => {
    const lines = [line('deleted', 'a'), line('deleting', 'b'), line('deleting', 'c'), line('deleted', 'c')];
    expect(read(lines)).toEqual({ early: ['deleted a'], late: ['unconfirmed b', 'deleted c'] });
  });

  it("is not taken back by another run's refusal", () => {
    const lines = [line('deleting', 'a'), line('deleting', 'a', 'second'), line('not-deleted', 'a', 'second')];
    expect(read(lines)).toEqual({ early: [], late: ['unconfirmed a'] });
  });

  it('holds nothing back after a day', () => {
    const lines = [line('deleting', 'a'), line('deleted', 'b', 'second', '2030-01-02T00:00:01.000Z')];
    expect(read(lines)).toEqual({ early: ['unconfirmed a', 'deleted b'], late: [] });
  });

  it('holds back only so many removals, and can still be taken back after them', () => {
    const lines = [line('deleting', 'a'), ...many('deleted', MAX_BUFFERED + 10)];
    expect(read(lines).early).toHaveLength(10);
    expect(read([...lines, line('not-deleted', 'a')])).toEqual({
      early: many('deleted', MAX_BUFFERED + 10).map(({ key }) => `deleted ${key}`),
      late: [],
    });
  });

  it('is listed early, not forgotten, when there are too many', () => {
    const { early, late } = read(many('deleting', MAX_OPEN + 2));
    expect([early, late.length]).toEqual([['unconfirmed port/0', 'unconfirmed port/1'], MAX_OPEN]);
  });
});
