import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { layOut } from '../../src/report/layout.ts';
import { createWidthMeasurer, fitToWidth } from '../../src/report/text-width.ts';

const CAFE = 'cafe\u0301';

const alignColumns = (rows) =>
  layOut([{ rows, indent: 0 }])
    .trimEnd()
    .split('\n');

describe('columns', () => {
  test('line up after wide characters, combining accents and emoji', () => {
    const rows = ['web-01', '本番', CAFE, '👩‍💻'].map((name) => [name, 'port']);
    expect(alignColumns(rows)).toEqual(['web-01  port', '本番    port', `${CAFE}    port`, '👩‍💻      port']);
  });

  test('are at most 72 wide, and a wider cell shifts only its own row', () => {
    const wide = '本'.repeat(40);
    const rows = [wide, 'a'].map((name) => [name, 'port']);
    expect(alignColumns(rows)).toEqual([`${wide}  port`, `${'a'.padEnd(72)}  port`]);
  });

  test('measure a control character as the escape that is printed for it', () => {
    const rows = ['\u001b[1m', 'a'].map((name) => [name, 'port']);
    expect(alignColumns(rows)).toEqual(['\\u001b[1m  port', 'a          port']);
  });
});

test('a paragraph wraps by its width on the screen', () => {
  const lines = layOut([Array(6).fill('本'.repeat(15)).join(' ')], { width: 96 })
    .trimEnd()
    .split('\n');
  expect(lines.map((line) => stringWidth(line))).toEqual([92, 92]);
});

test.each([
  ['abc', 5, 'abc  '],
  ['abcdef', 4, 'abcd'],
  ['本番環境', 5, '本番 '],
  [`${CAFE}s`, 4, CAFE],
])('the progress line fits %s into %i columns', (text, width, fitted) => {
  expect(fitToWidth(text, width)).toBe(fitted);
});

test('measuring a cell in parts gives the same width as measuring it whole', () => {
  const unit = fc.constantFrom(
    'a',
    '1',
    '#',
    ' ',
    '本',
    'é',
    '\u0301',
    '\ufe0f',
    '\u20e3',
    '\u200d',
    '👩',
    '💻',
    '한',
    'ｶﾞ',
  );
  const measure = createWidthMeasurer();
  fc.assert(
    fc.property(fc.string({ unit }), (text) => measure(text) === stringWidth(text)),
    { numRuns: 2000 },
  );
});
