import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hasKeepTag, type KeepRule, matchesGlob, matchesRule } from '../../src/core/keep.ts';
import { labelsOf } from '../../src/plugin/index.ts';
import { thing } from '../support/memory-cloud.ts';
import { A } from './facts.ts';

describe('the keep mark', () => {
  it.each([
    [['cloudreap-keep'], true],
    [['cloudreap-keep='], true],
    [['cloudreap-keep=0'], true],
    [['cloudreap-keep=no'], true],
    [['Cloudreap-Keep=true'], true],
    [['cloudreap-keep '], true],
    [['cloudreap-keep=false', 'cloudreap-keep'], true],
    [['cloudreap-keep=false'], false],
    [['cloudreap-keeper', 'x=cloudreap-keep', 'not-cloudreap-keep'], false],
  ])('in %j: %s', (labels, kept) => {
    expect(hasKeepTag(labels)).toBe(kept);
  });

  it('keeps with any value but false, among any other labels', () => {
    const values = fc.jsonValue().filter((value) => value !== false && value !== 'false');
    const property = fc.property(fc.dictionary(fc.string(), fc.string()), values, (others, value) =>
      hasKeepTag(labelsOf({ ...others, 'cloudreap-keep': value })),
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('a keep rule', () => {
  const volume = thing('volume/AB12', { name: 'db.data', labels: ['Team=Storage', 'legal-hold'] });

  it.each<[KeepRule, boolean]>([
    [{ id: 'ab12' }, true],
    [{ id: 'ab*' }, false],
    [{ name: 'db.*' }, true],
    [{ name: 'db' }, false],
    [{ name: 'd..data' }, false],
    [{ cluster: 'ci-?-*' }, true],
    [{ cluster: 'ci-a' }, false],
    [{ tag: 'team' }, true],
    [{ tag: 'team=stor*' }, true],
    [{ tag: 'team=net' }, false],
    [{ tag: 'legal-hold' }, true],
    [{ tag: 'legal' }, false],
    [{ kind: 'volume', tag: 'team' }, true],
    [{ kind: 'server', tag: 'team' }, false],
  ])('%j matches: %s', (rule, matches) => {
    expect(matchesRule(rule, volume, [A])).toBe(matches);
  });
});

describe('a glob', () => {
  it('agrees with the regular expression that it stands for', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', '.', '*', '?', '\n'), maxLength: 7 });
    const property = fc.property(text, text, (pattern, subject) => {
      const source = pattern.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
      return matchesGlob(pattern, subject) === new RegExp(`^${source}$`, 's').test(subject);
    });
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });

  it('ends on a pattern that would make a backtracking matcher hang', () => {
    expect(matchesGlob(`${'*a'.repeat(100)}b`, 'a'.repeat(10_000))).toBe(false);
  });
});
