import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { formatKind, joinWithAnd, pluralize, toSentence } from '../../src/core/words.ts';
import { layOut } from '../../src/report/layout.ts';

const linesOf = (parts, layout = {}) => layOut(parts, layout).trimEnd().split('\n');
const head = ['Kind', 'Name', 'Reason'];

describe('a table', () => {
  it('has a head, lines up, and drops a column that is empty', () => {
    const rows = [
      ['port', '本番-0', ''],
      ['load-balancer', 'a', ''],
    ];
    expect(linesOf([{ head, rows }])).toEqual([
      '  KIND           NAME',
      '  port           本番-0',
      '  load-balancer  a',
    ]);
  });

  it('wraps its last column to the terminal, and not for a pipe', () => {
    const table = { head, rows: [['port', 'a', 'it is attached to a server that belongs to another cluster']] };
    expect(linesOf([table])).toHaveLength(2);
    expect(linesOf([table], { width: 48 })).toEqual([
      '  KIND  NAME  REASON',
      '  port  a     it is attached to a server that',
      '              belongs to another cluster',
    ]);
  });

  it('shortens a long name in the middle, unless it is verbose', () => {
    const name = `${'x'.repeat(80)}-worker-1`;
    const table = { head, rows: [['port', name, 'tag']], clips: 'Name' };
    expect(layOut([table], { width: 60 })).toMatch(/x…x+-worker-1 {2}tag/);
    expect(layOut([table], { width: 60, verbose: true })).toContain(name);
  });

  it('is cut after 40 rows, unless it is verbose or must be complete', () => {
    const table = { head, rows: Array.from({ length: 42 }, (_, index) => ['port', `p${index}`, '']) };
    expect(linesOf([table]).at(-1)).toBe('  ... and 2 more rows. Use --verbose to list them.');
    expect(linesOf([table], { verbose: true })).toHaveLength(43);
    expect(linesOf([{ ...table, isComplete: true }])).toHaveLength(43);
  });

  it('fits any terminal that its words fit, and loses none of them', () => {
    const word = fc.stringMatching(/^[a-z本]{1,8}$/u);
    const cell = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(' '));
    const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 4 });
    const property = fc.property(rows, fc.integer({ min: 30, max: 160 }), (cells, width) => {
      const lines = linesOf([{ rows: cells }], { width });
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
      expect(lines.join(' ').trim().split(/ +/)).toEqual(cells.flat().join(' ').split(' '));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

it('wraps a paragraph at its indentation, but never a command', () => {
  const command = '  cloudreap destroy ci-a-x7k2p --dry-run';
  expect(linesOf(['  one two three four', { command }], { width: 12 })).toEqual(['  one two', '  three four', command]);
});

it('lets no control character through', () => {
  const text = 'a\u001b[2J\nb';
  expect(linesOf([text, { command: text }, { rows: [[text]], indent: 0 }], { width: 80 })).toEqual(
    Array(3).fill('a\\u001b[2J\\u000ab'),
  );
});

it.each([
  [pluralize(1, formatKind('floating-ip')), '1 floating IP'],
  [pluralize(8, formatKind('floating-ip')), '8 floating IPs'],
  [pluralize(2, formatKind('storage-policy')), '2 storage policies'],
  [pluralize(0, 'address'), '0 addresses'],
  [pluralize(2, formatKind('nat-gateway')), '2 NAT gateways'],
  [joinWithAnd(['a', false, 'b', 'c']), 'a, b and c'],
  [toSentence('it holds data'), 'It holds data.'],
  [toSentence('ci-a-x7k2p is kept.'), 'ci-a-x7k2p is kept.'],
  [toSentence('cloudreap could not list volumes'), 'cloudreap could not list volumes.'],
])('%s is plain English', (actual, expected) => {
  expect(actual).toBe(expected);
});
