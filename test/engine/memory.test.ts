import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Compactor, type Resource } from '../../src/plugin/index.ts';
import { jsonPieces, toJson } from '../../src/report/plain.ts';
import { thing } from '../support/memory-cloud.ts';

it('compacts a resource without changing a fact, and stores equal claims once', () => {
  const facts: Partial<Resource> = {
    inherits: [{ from: ['server/s'], evidence: 'on', only: 'a', unlessShared: true, outlives: true }],
    links: [
      { relation: 'uses', to: 'network/n' },
      { relation: 'keeps', to: 'network/n', sameCluster: true },
      { relation: 'precedes', from: 'server/s', to: 'port/p', when: 'q' },
      { relation: 'precedes', to: 'server/s', unless: 'q' },
    ],
    labels: ['cloudreap-keep', '\ud800'],
    protection: { reason: 'is locked', remedy: 'unlock it' },
    needs: ['server'],
    usage: { cores: 2 },
  };
  const originals = ['a', 'a', 'b'].map((of, index) => thing(`port/${index}`, { of, ...facts }));
  const compactor = new Compactor();
  const copies = originals.map((resource) => compactor.resource(resource));
  expect(copies).toEqual(originals);
  expect(copies[0].claims).toBe(copies[1].claims);
});

it('shares links, rules and needs only where they are equal', () => {
  const key = fc.constantFrom('a', 'b');
  const flag = fc.boolean();
  const relation = fc.constantFrom('uses', 'keeps');
  const link = fc.record(
    { relation, to: key, from: key, sameCluster: flag, optional: flag, when: key, unless: key },
    { requiredKeys: ['relation', 'to'] },
  );
  const keys = fc.array(key, { maxLength: 2 });
  const rule = fc.record(
    { from: keys, evidence: key, only: key, unlessShared: flag, anyMarked: flag, onlySuspects: flag, outlives: flag },
    { requiredKeys: ['from', 'evidence'] },
  );
  // Each comes again with one part of another, so that most neighbours differ in little.
  const alike = <Value extends object>(values: fc.Arbitrary<Value>) =>
    fc
      .tuple(values, values)
      .map(([one, other]) => [
        one,
        ...Object.entries(other).flatMap(([name, value]) => [{ ...one, [name]: value }, one]),
      ]);
  const facts = fc.record({ links: alike(link), inherits: alike(rule), needs: keys });
  const property = fc.property(fc.array(facts), (all) => {
    const originals = all.map((one, index) => thing(`port/${index}`, one));
    const compactor = new Compactor();
    expect(originals.map((resource) => compactor.resource(resource))).toEqual(originals);
  });
  fc.assert(property, { seed: 1 });
});

it('writes JSON in pieces that join up to the whole', () => {
  const value = fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), fc.array(fc.jsonValue()), fc.constant(undefined));
  const property = fc.property(fc.dictionary(fc.string(), value), (report) => {
    expect([...jsonPieces(report)].join('')).toBe(toJson(report));
  });
  fc.assert(property, { seed: 1 });
});
