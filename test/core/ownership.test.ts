import { describe, expect, it } from 'vitest';
import { claimsByName } from '../../src/plugin/index.ts';
import { thing, uses } from '../support/memory-cloud.ts';
import { A, B, claim, decide, heirOf, KEEP, link } from './facts.ts';

const named = (name: string) =>
  thing(`group/${name}`, { claims: claimsByName(name, (rest) => /^(master|worker(-.+)?)$/.test(rest)) });

describe('a mark', () => {
  it.each([
    ['the id', A, true],
    ['a longer id', `${A}-b2c4d`, false],
    ['the id with a letter added', `${A}2`, false],
    ['the start of the id', 'ci-a', false],
    ['the end of the id', A.slice(1), false],
    ['the id in upper case', A.toUpperCase(), false],
    ['the id with a space after it', `${A} `, false],
  ])('of %s (%j) is the cluster’s: %s', (_what, of, goes) => {
    expect(decide([thing('port/p', { of })]).going).toEqual(goes ? ['port/p'] : []);
  });

  it.each(['kubernetes', ''])('of %j names nobody, and contests nothing', (nobody) => {
    const both = thing('port/both', { claims: [claim(A), claim(nobody)] });
    const { going, plan } = decide([both, thing('port/alone', { claims: [claim(nobody)] })]);
    expect([going, plan.ownership.clusters()]).toEqual([['port/both'], [A]]);
  });

  it('outranks a name, either way round', () => {
    const { going } = decide([
      thing('port/ours', { claims: [claim(A), claim(B, 'name')] }),
      thing('port/theirs', { claims: [claim(B), claim(A, 'name')] }),
    ]);
    expect(going).toEqual(['port/ours']);
  });

  it('blocks what two clusters claim, unless the other is an alias', () => {
    const resources = [thing('volume/v', { claims: [claim(A), claim('work', 'mark', { nameKind: 'controller' })] })];
    const { exitCode, entry } = decide(resources);
    expect([exitCode, entry('volume/v')?.remedy]).toEqual([3, expect.stringContaining('--alias work')]);
    expect(decide(resources, { aliases: ['work'] }).going).toEqual(['volume/v']);
  });

  it('that two networks bear, where only one can, refuses everything', () => {
    const claims = [claim(A, 'mark', { unique: true })];
    const { going, exitCode, refusal } = decide([
      thing('network/1', { claims }),
      thing('network/2', { claims }),
      thing('port/p', { of: A }),
    ]);
    expect([going, exitCode, refusal]).toEqual([[], 3, expect.stringContaining('may match more than one cluster')]);
  });
});

describe('a name', () => {
  it('counts when the whole pattern fits', () => {
    const { going, entry } = decide([named(`${A}-master`), named(`${A}-master-backup`), named(`x${A}-master`)]);
    expect(going).toEqual([`group/${A}-master`]);
    expect(entry(`group/${A}-master-backup`)).toMatchObject({ verdict: 'suspected', state: 'stays' });
  });

  it('goes to the longer of two ids that fit, once the scan shows that one', () => {
    const group = named('ci-worker-x-master');
    expect(decide([group], { cluster: 'ci' }).going).toEqual([group.key]);
    expect(decide([group, thing('port/p', { of: 'ci-worker-x' })], { cluster: 'ci' }).going).toEqual([]);
  });

  it('makes no cluster of an ordinary word', () => {
    expect(decide([named('jenkins-master')]).plan.ownership.clusters()).toEqual([]);
  });
});

describe('a suspected or foreign resource', () => {
  const resources = [thing('volume/hinted', { claims: [claim(A, 'hint')] }), thing('volume/plain')];

  it('stays, and does not spoil the exit code', () => {
    const { going, exitCode, entry } = decide(resources);
    expect([going, exitCode, entry('volume/hinted')?.verdict]).toEqual([[], 0, 'suspected']);
  });

  it('goes when a person names it, and only it', () => {
    const { going, entry } = decide(resources, { include: new Set(['volume/plain']) });
    expect([going, entry('volume/plain')?.evidence]).toEqual([['volume/plain'], ['you included it by name or id']]);
  });

  it('stays when named if it is kept', () => {
    expect(decide([thing('volume/v', { labels: KEEP })], { include: new Set(['volume/v']) }).going).toEqual([]);
  });
});

describe('inheritance', () => {
  const parents = [
    thing('port/a', { of: A }),
    thing('port/a2', { of: A }),
    thing('port/b', { of: B }),
    thing('port/x'),
  ];

  it.each([
    [['port/a'], true],
    [['port/a', 'port/a2'], true],
    [['port/a', 'port/b'], false],
    [['port/a', 'port/x'], false],
    [['port/a', 'port/unseen'], false],
    [[], false],
  ])('from %j holds: %s', (from, goes) => {
    expect(decide([...parents, thing('group/g', { inherits: heirOf(from) })]).going.includes('group/g')).toBe(goes);
  });

  it.each([
    ['bears another cluster’s mark', { of: B, inherits: heirOf(['port/a']) }],
    ['inherits only for another cluster', { inherits: heirOf(['port/a'], { only: B }) }],
  ])('does not reach what %s', (_what, facts) => {
    expect(decide([...parents, thing('group/g', facts)]).going).not.toContain('group/g');
  });

  it('cannot prove itself in a loop', () => {
    const loop = [thing('port/1', { inherits: heirOf(['port/2']) }), thing('port/2', { inherits: heirOf(['port/1']) })];
    expect(decide([...loop, thing('network/n', { of: A })]).going).toEqual(['network/n']);
  });

  it('passes a keep mark down', () => {
    const { going, exitCode } = decide([
      thing('volume/v', { of: A, labels: KEEP }),
      thing('snapshot/s', { inherits: heirOf(['volume/v']), links: uses('volume/v') }),
    ]);
    expect([going, exitCode]).toEqual([[], 0]);
  });

  describe('from a network', () => {
    const links = uses('network/n');
    const stray = thing('port/stray', { links, inherits: heirOf(['network/n'], { unlessShared: true }) });

    it.each([
      ['nothing else', [], 'inherited'],
      ['its own server', [thing('server/s', { of: A, occupant: true, links })], 'inherited'],
      ['a foreign server', [thing('server/s', { occupant: true, links })], 'suspected'],
      ['another cluster’s port', [thing('port/p', { of: B, links })], 'suspected'],
    ])('that carries %s', (_what, others, verdict) => {
      expect(decide([thing('network/n', { of: A }), stray, ...others]).entry('port/stray')?.verdict).toBe(verdict);
    });

    it('that is borrowed proves nothing', () => {
      const { going, entry } = decide([thing('network/n'), stray, thing('port/p', { of: A, links })]);
      expect([going, entry('network/n')?.verdict]).toEqual([['port/p'], 'borrowed']);
    });

    it('that only --include names proves nothing', () => {
      expect(decide([thing('network/n'), stray], { include: new Set(['network/n']) }).going).toEqual([]);
    });
  });

  it('gives what the cloud made to its carrier, whatever marks it bears', () => {
    const made = thing('port/vip', { of: A, automatic: true, links: link('dies-with', 'balancer/b') });
    expect(decide([thing('balancer/b', { of: B }), made]).going).toEqual([]);
  });
});
