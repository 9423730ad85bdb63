import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toJsonChunks, toJson } from '../../src/report/plain.ts';

it('writes JSON in pieces that join up to the whole', () => {
  const value = fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), fc.array(fc.jsonValue()), fc.constant(undefined));
  const property = fc.property(fc.dictionary(fc.string(), value), (report) => {
    expect([...toJsonChunks(report)].join('')).toBe(toJson(report));
  });
  fc.assert(property, { seed: 1 });
});
