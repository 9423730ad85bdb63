import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkClusterId } from '../../src/core/names/cluster-id.ts';
import { claimsByName, formatDuration, looksGenerated, parseDuration, UsageError } from '../../src/plugin/index.ts';

const options = { seed: 1, numRuns: 2000 };
const madeOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });

function valueOrRefusal<Value>(parse: () => Value) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

describe('a duration', () => {
  const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

  it.each(['', '30', '-5m', '5 m', ' 5m', '5m\n', '5M', '1e3s', '.5h', '1.h', '1h30', 'm', '5mss', '1,5h', '٣s'])(
    '%j is refused',
    (text) => expect(() => parseDuration(text, '--timeout')).toThrow(/^--timeout .* is not a valid duration/),
  );

  it('is the sum of its parts', () => {
    const parts = fc.array(fc.tuple(fc.nat(4000), fc.constantFrom(...Object.keys(UNITS))), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.property(parts, (quarters) => {
      const text = quarters.map(([count, unit]) => `${count / 4}${unit}`).join('');
      return (
        parseDuration(text) === Math.round(quarters.reduce((sum, [count, unit]) => sum + (count / 4) * UNITS[unit], 0))
      );
    });
    fc.assert(property, options);
  });

  it('is read from any text as a whole number or refused, by the grammar alone', () => {
    const texts = fc.oneof(fc.string({ unit: 'binary' }), madeOf('0', '1', '9', '.', 'm', 's', 'h', '-', ' ', 'e'));
    const property = fc.property(texts, (text) => {
      const ms = valueOrRefusal(() => parseDuration(text));
      return /^(0|(\d+(\.\d+)?(ms|s|m|h|d|w))+)$/.test(text) ? Number.isInteger(ms) : ms === undefined;
    });
    fc.assert(property, options);
  });

  it('is printed in a form that reads back, a little short at most', () => {
    const property = fc.property(fc.oneof(fc.nat(200_000), fc.nat()), (ms) => {
      const lost = ms - parseDuration(formatDuration(ms));
      return lost >= 0 && lost <= Math.max(100, ms / 24);
    });
    fc.assert(property, options);
  });
});

describe('a cluster id', () => {
  it.each(['', ' ', 'kubernetes', '--yes', '-x', 'a b', 'a\n', 'a\u001b[0m', 'a\u00a0', 'x'.repeat(300)])(
    '%j is refused',
    (id) => expect(() => checkClusterId(id)).toThrow(UsageError),
  );

  it.each(['ci-a-x7k2p', 'Prod', 'default-my.cluster', 'kubernetes-x7k2p', '0'])('%j is accepted', (id) => {
    expect(checkClusterId(id)).toBe(id);
  });

  it('is never altered to make it fit', () => {
    const property = fc.property(
      fc.string({ unit: 'binary' }),
      (id) => (valueOrRefusal(() => checkClusterId(id)) ?? id) === id,
    );
    fc.assert(property, options);
  });

  it.each([
    ['ci-example-x7k2p', true],
    ['abcdefghij-klmnopqrst-x7k2p', true],
    ['abcdefghij-klmnopqrstu-x7k2p', false],
    ['ci-x7k2a', false],
    ['ci-x7k2p\n', false],
    ['x7k2p', false],
  ])('%j looks generated: %s', (id, generated) => expect(looksGenerated(id)).toBe(generated));
});

describe('a name pattern', () => {
  it('gives just the ids that, with a rest that fits, make up the whole name', () => {
    const fits = (rest: string) => /^(master|worker(-.+)?)$/.test(rest);
    const property = fc.property(madeOf('ci', '-', '-master', '-worker', '-x7k2p', 'X', ' '), (name) => {
      const starts = Array.from(name, (_, length) => name.slice(0, length));
      const ids = starts.filter((id) => id && name[id.length] === '-' && fits(name.slice(id.length + 1)));
      expect(claimsByName(name, fits).map(({ cluster }) => cluster)).toEqual(ids);
    });
    fc.assert(property, options);
  });
});
