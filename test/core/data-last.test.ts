import { describe, expect, it } from 'vitest';
import { findReachable } from '../../src/core/plan/graph.ts';
import type { Plan } from '../../src/core/plan/plan.ts';
import type { Resource } from '../../src/plugin/index.ts';
import { thing, uses } from '../support/memory-cloud.ts';
import { A, decide, heirOf, KEEP, link, planOf } from './facts.ts';

const server = (name: string, facts: Partial<Resource> = {}) =>
  thing(`server/${name}`, { of: A, role: 'machine', running: true, ...facts });
const volume = (name: string, facts: Partial<Resource> = {}) =>
  thing(`volume/${name}`, { of: A, holdsData: true, ...facts });
const LOCK = { reason: 'is locked', remedy: 'unlock it' };

/** The steps that must end before this one starts, by any path. */
function stepsBefore({ steps }: Plan, id: string) {
  const earlier = (one: string) => steps.find((step) => step.id === one).after;
  return [...findReachable(earlier(id), earlier)].filter((one) => !one.startsWith('wait:')).sort();
}

describe('data', () => {
  it('waits for every machine, and nothing else has to', () => {
    const { plan, entry } = decide([server('a'), server('b'), volume('idle'), thing('image/i', { of: A })]);
    expect(stepsBefore(plan, 'volume/idle')).toEqual(['server/a', 'server/b']);
    expect(stepsBefore(plan, 'image/i')).toEqual([]);
    expect(entry('volume/idle')).toMatchObject({ waitsFor: [], waitsForMachines: true });
  });

  it('costs one edge for each machine and each volume', () => {
    const many = Array.from({ length: 300 }, (_, index) => [server(`${index}`), volume(`${index}`)]).flat();
    expect(planOf(many).steps.flatMap(({ after }) => after)).toHaveLength(600);
  });

  it('in a container waits for the machines of that container, which go by themselves', () => {
    const inGroup = { links: link('dies-with', 'group/g', { optional: true }) };
    const group = thing('group/g', { of: A });
    const { plan, entry } = decide([group, server('a', inGroup), volume('v', inGroup)]);
    expect(stepsBefore(plan, 'group/g')).toEqual(['server/a']);
    expect(entry('volume/v').goesWith).toBe('group/g');
    expect(decide([group, server('a', inGroup)]).entry('server/a').goesWith).toBe('group/g');
  });

  it.each([
    ['dies with a machine', { links: link('dies-with', 'server/a') }, []],
    ['the cloud would delete with a machine', { links: link('keeps', 'server/a') }, []],
    ['must go before a machine', { links: link('precedes', 'server/a') }, ['volume/v']],
  ])('that %s waits for the other machines, and makes no cycle', (_how, facts, more) => {
    const { plan, going } = decide([server('a'), server('b'), volume('v', facts)]);
    expect(going).toEqual(['server/a', 'server/b', 'volume/v']);
    expect(stepsBefore(plan, 'server/a')).toEqual(['server/b', ...more]);
  });

  it('does not hold up the control-plane machine that it dies with', () => {
    const plan = planOf([
      server('a', { urgent: true }),
      server('b'),
      volume('v', { links: link('keeps', 'server/a') }),
    ]);
    expect(stepsBefore(plan, 'server/a')).toEqual([]);
  });

  it('that is known only through a machine is tagged before that machine goes', () => {
    const inherited = volume('v', { claims: [], inherits: heirOf(['server/a'], { outlives: true }) });
    const plan = planOf([server('a', { links: uses('volume/v') }), server('b'), inherited]);
    expect(stepsBefore(plan, 'server/a')).toEqual(['stamp:volume/v']);
    expect(stepsBefore(plan, 'volume/v')).toEqual(['server/a', 'server/b', 'stamp:volume/v']);
  });

  it('is blocked while a locked machine runs on', () => {
    const { going, entry, exitCode } = decide([server('a', { protection: LOCK }), server('b'), volume('idle')]);
    expect([going, exitCode]).toEqual([['server/b'], 3]);
    expect(entry('volume/idle')).toMatchObject({ state: 'blocked', heldBy: ['server/a'], remedy: 'unlock it' });
  });

  it.each([
    ['a locked machine that is stopped', { protection: LOCK, running: false }],
    ['a machine that the user keeps', { labels: KEEP }],
  ])('is not blocked by %s', (_what, facts) => {
    expect(decide([server('a', facts), volume('idle')]).going).toEqual(['volume/idle']);
  });
});
