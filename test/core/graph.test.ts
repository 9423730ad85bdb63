import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findCycles, sortTopologically } from '../../src/core/plan/graph.ts';

const graphs = fc
  .array(fc.uniqueArray(fc.nat(11), { maxLength: 2 }), { minLength: 1, maxLength: 12 })
  .map((edges) =>
    edges.map((after, at) => ({ id: `${at}`, after: after.filter((to) => to < edges.length).map(String) })),
  );

describe('the graph', () => {
  it('sorts just the nodes that can ever start, each after its dependencies', () => {
    const property = fc.property(graphs, (nodes) => {
      const done = new Set<string>();
      for (const { id, after } of sortTopologically(nodes)) {
        expect(!done.has(id) && after.every((other) => done.has(other))).toBe(true);
        done.add(id);
      }
      expect(nodes.filter(({ id, after }) => !done.has(id) && after.every((other) => done.has(other)))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('names a true cycle for every other node', () => {
    const property = fc.property(graphs, (nodes) => {
      const sorted = sortTopologically(nodes);
      const cycles = findCycles(nodes.filter((node) => !sorted.includes(node)));
      expect(cycles.size).toBe(nodes.length - sorted.length);
      for (const cycle of cycles.values()) {
        expect(cycle.length && cycle.every(({ after }, at) => after.includes(cycle[(at + 1) % cycle.length].id))).toBe(
          true,
        );
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('leaves out what waits for an absent node', () => {
    expect(sortTopologically([{ id: 'a', after: ['absent'] }])).toEqual([]);
  });

  it('copes with a chain and a ring of 100,000', () => {
    const chain = Array.from({ length: 100_000 }, (_, at) => ({ id: `${at}`, after: at ? [`${at - 1}`] : [] }));
    expect(sortTopologically(chain.toReversed()).every((node, at) => node === chain[at])).toBe(true);
    chain[0].after.push('99999');
    expect([sortTopologically(chain).length, findCycles(chain).get(chain[5])?.length]).toEqual([0, 100_000]);
  });
});
