import { describe, expect, it } from 'vitest';
import type { Relation } from '../../src/plugin/index.ts';
import { thing, uses } from '../support/memory-cloud.ts';
import { A, B, type Conditions, decide, heirOf, KEEP, link, planOf } from './facts.ts';

const LOCK = { reason: 'is locked', remedy: 'unlock it' };
const machine = (facts = {}) => [
  thing('server/s', { of: A, links: link('keeps', 'port/p'), ...facts }),
  thing('port/p', { of: A, links: [...uses('network/n'), ...link('precedes', 'server/s')] }),
  thing('network/n', { of: A }),
  thing('volume/v', { of: A, holdsData: true }),
];

describe('what stays', () => {
  it.each<[Relation, string]>([
    ['uses', 'blocked'],
    ['keeps', 'blocked'],
    ['dies-with', 'blocked'],
    ['precedes', 'planned'],
  ])('and %s an owned resource leaves it %s', (relation, state) => {
    for (const facts of [{}, { of: B }, { of: A, labels: KEEP }]) {
      const holder = thing('port/p', { ...facts, links: link(relation, 'network/n') });
      expect(decide([thing('network/n', { of: A }), holder]).states['network/n']).toBe(state);
    }
  });

  it.each([
    ['a keep mark', { labels: KEEP }, 'cloudreap-keep'],
    ['a lock', { protection: LOCK }, 'unlock it'],
  ])('by %s keeps all that it needs, and says what would lift that', (_what, facts, remedy) => {
    const { going, exitCode, entry } = decide(machine(facts));
    expect([going, exitCode]).toEqual([['volume/v'], 3]);
    expect(entry('network/n')).toMatchObject({ heldBy: ['port/p'], remedy: expect.stringContaining(remedy) });
  });

  it.each<[string, object, Conditions, number]>([
    ['a keep mark', { labels: KEEP }, {}, 0],
    ['another cleaner’s mark', { keepMark: 'shiftstack-prune=keep' }, {}, 0],
    ['a keep rule', {}, { keep: [{ kind: 'vol*' }] }, 0],
    ['--keep-data', { holdsData: true }, { keepData: true }, 0],
    ['a lock', { protection: LOCK }, {}, 3],
    ['a lock and a keep mark', { protection: LOCK, labels: KEEP }, {}, 0],
  ])('by %s and blocks nothing has its exit code', (_what, facts, conditions, code) => {
    const { going, exitCode, entry } = decide([thing('volume/v', { of: A, ...facts })], conditions);
    expect([going, entry('volume/v')?.verdict, exitCode]).toEqual([[], 'kept', code]);
  });

  it('and uses what the cloud made for a carrier blocks that carrier', () => {
    const resources = [
      thing('balancer/b', { of: A }),
      thing('port/vip', { automatic: true, links: link('dies-with', 'balancer/b') }),
    ];
    expect(decide(resources).going).toEqual(['balancer/b', 'port/vip']);
    expect(decide([...resources, thing('address/a', { links: uses('port/vip') })]).going).toEqual([]);
  });

  it('for now keeps the parent that proves whose it is', () => {
    const heir = thing('snapshot/s', { inherits: heirOf(['volume/v']), protection: LOCK });
    expect(decide([thing('volume/v', { of: A }), heir]).going).toEqual([]);
  });
});

describe('a gap', () => {
  it('holds back what needs it and what that needs, and nothing else', () => {
    const { going, exitCode, entry } = decide(machine({ needs: ['volumes'] }), { gaps: ['volumes'] });
    expect([going, exitCode]).toEqual([['volume/v'], 1]);
    expect(entry('network/n')).toMatchObject({ state: 'held', remedy: expect.stringContaining('--skip storage') });
    expect(decide(machine({ needs: ['volumes'] }), { gaps: ['images'] }).going).toHaveLength(4);
  });

  it('outranks a block', () => {
    const resources = [thing('image/i', { of: A, protection: LOCK }), thing('server/s', { of: A, needs: ['volumes'] })];
    expect(decide(resources, { gaps: ['volumes'] }).exitCode).toBe(1);
  });
});

describe('the index to a cluster', () => {
  const index = thing('tag/t', { of: A, last: true });
  const cycle = [thing('port/a', { of: A, links: uses('port/b') }), thing('port/b', { of: A, links: uses('port/a') })];

  it.each([
    ['any gap', [], { gaps: ['images'] }],
    ['a block', [thing('server/s', { of: A, protection: LOCK })], {}],
    ['a cycle', cycle, {}],
  ])('stays during %s', (_what, others, conditions) => {
    expect(decide([index, ...others], conditions).going).toEqual([]);
  });
});

describe('a saved plan', () => {
  it('holds what it does not list, and what that needs', () => {
    const approved = new Set(['network/n', 'server/s', 'volume/v', 'volume/gone']);
    expect(decide(machine(), { approved }).going).toEqual(['server/s', 'volume/v']);
  });

  it('holds a carrier that would take something unlisted along', () => {
    const disk = thing('volume/v', { of: A, links: link('dies-with', 'server/s') });
    expect(decide([thing('server/s', { of: A }), disk], { approved: new Set(['server/s']) }).going).toEqual([]);
  });
});

describe('steps', () => {
  const waits = (...args: Parameters<typeof planOf>) =>
    Object.fromEntries(planOf(...args).steps.map(({ id, after }) => [id, after.toSorted()]));

  it('wait only for their own dependencies', () => {
    expect(waits(machine())).toEqual({ 'port/p': [], 'volume/v': [], 'server/s': ['port/p'], 'network/n': ['port/p'] });
  });

  it('pass the order of what dies with a carrier to that carrier', () => {
    expect(
      waits([
        thing('address/a', { of: A, links: uses('port/vip') }),
        thing('port/vip', { automatic: true, links: [...link('dies-with', 'balancer/b'), ...uses('network/n')] }),
        thing('balancer/b', { of: A }),
        thing('network/n', { of: A }),
      ]),
    ).toEqual({ 'address/a': [], 'balancer/b': ['address/a'], 'network/n': ['balancer/b'] });
  });

  it('take an heir before its parent, with no link between them', () => {
    const resources = [thing('server/s', { of: A }), thing('port/egress', { inherits: heirOf(['server/s']) })];
    expect(waits(resources)).toEqual({ 'port/egress': [], 'server/s': ['port/egress'] });
  });

  describe('for an heir that outlives its parents', () => {
    const ports = ['port/1', 'port/2'].map((key) => thing(key, { of: A, links: link('precedes', 'server/s') }));
    const inherits = heirOf(['port/1', 'port/2'], { outlives: true });

    it('stamp it before any of them goes', () => {
      expect(waits([...ports, thing('server/s', { inherits })])).toMatchObject({
        'stamp:server/s': [],
        'port/1': ['stamp:server/s'],
        'port/2': ['stamp:server/s'],
      });
    });

    it.each([{ labels: KEEP }, { protection: LOCK }, { of: A }])('do not stamp it if it is %j', (facts) => {
      expect(waits([...ports, thing('server/s', { inherits, ...facts })])).not.toHaveProperty(['stamp:server/s']);
    });
  });

  it('are planned for a chain of 100,000, and a block passes down all of it', () => {
    const chain = Array.from({ length: 100_000 }, (_, at) =>
      thing(`port/${at}`, { of: A, links: uses(`port/${at - 1}`) }),
    );
    const { steps } = planOf(chain);
    expect([steps.length, steps[0].id, steps.at(-1)?.id]).toEqual([100_000, 'port/99999', 'port/0']);
    expect(planOf([...chain, thing('port/theirs', { links: uses('port/99999') })]).blocks.size).toBe(100_000);
  });
});
