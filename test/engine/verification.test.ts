// Exit 0 means seen to be gone, and nothing hangs: the engine against a cloud that misbehaves.
import { describe, expect, it } from 'vitest';
import { CloudError } from '../../src/plugin/index.ts';
import { A, heirOf, KEEP, link } from '../core/facts.ts';
import { runCommand } from '../support/in-process.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

function destroy(cloud: MemoryCloud) {
  return onVirtualClock(async () => {
    const argv = ['destroy', '--cluster-id', A, '--yes', '--format', 'json'];
    const { code, stdout } = await runCommand(argv, { providers: [cloud.entry] });
    const { resources, notes } = JSON.parse(stdout);
    return { code, notes, states: Object.fromEntries(resources.map(({ key, state }) => [key, state])) };
  });
}

/** Does something more whenever a resource of this kind has been removed. */
function afterRemoving(cloud: MemoryCloud, kind: string, effect: () => unknown) {
  cloud.behaviour[kind] = {
    async remove({ key }) {
      cloud.resources.delete(key);
      effect();
      return 'gone';
    },
  };
}

describe('what should die with its carrier', () => {
  const rooted = () =>
    new MemoryCloud([
      thing('server/s', { of: A }),
      thing('volume/root', { inherits: heirOf(['server/s']), links: link('dies-with', 'server/s') }),
    ]);

  it('and survives it is removed or reported, never passed over', async () => {
    const cloud = rooted();
    afterRemoving(cloud, 'server', () => {});
    const { code } = await destroy(cloud);
    expect(code).toBe(cloud.keys().length ? 1 : 0);
  });

  it('and lags a moment behind is waited for', async () => {
    const cloud = rooted();
    afterRemoving(cloud, 'server', () => setTimeout(() => cloud.resources.delete('volume/root'), 1500));
    const { code, states } = await destroy(cloud);
    expect([code, states['volume/root'], cloud.keys()]).toEqual([0, 'deleted', []]);
  });
});

describe('the verifying scan', () => {
  it('gives no success when it has a gap', async () => {
    const cloud = new MemoryCloud([thing('server/s', { of: A })]);
    afterRemoving(cloud, 'server', () => cloud.unreadable.add('volume'));
    expect((await destroy(cloud)).code).toBe(1);
  });

  it('does not call deleted what a gap merely hides', async () => {
    const cloud = new MemoryCloud([thing('volume/v', { of: A })]);
    cloud.behaviour.volume = {
      async remove() {
        cloud.unreadable.add('volume');
        throw new CloudError('transient', 'HTTP 500');
      },
    };
    const { code, states } = await destroy(cloud);
    expect([code, states['volume/v']]).toEqual([1, 'unconfirmed']);
  });

  it('gives no success when something outlasts its delete and loses its mark', async () => {
    const cloud = new MemoryCloud([thing('server/s', { of: A })]);
    afterRemoving(cloud, 'server', () => cloud.resources.set('server/s', thing('server/s')));
    expect(await destroy(cloud)).toMatchObject({ code: 1, states: { 'server/s': 'failed' } });
  });

  it('spares what was marked to be kept since the last round', async () => {
    const cloud = new MemoryCloud([thing('volume/v', { of: A })]);
    let asked = 0;
    cloud.behaviour.volume = {
      async remove() {
        asked++;
        cloud.resources.set('volume/v', thing('volume/v', { of: A, labels: KEEP }));
        throw new CloudError('changed', 'it has changed');
      },
    };
    expect([(await destroy(cloud)).code, asked]).toEqual([0, 1]);
  });
});

describe('evidence', () => {
  it('stays when the stamp that would replace it fails', async () => {
    const inherits = heirOf(['port/p'], { outlives: true });
    const cloud = new MemoryCloud([thing('port/p', { of: A, links: uses('group/g') }), thing('group/g', { inherits })]);
    cloud.behaviour.group = { stamp: () => Promise.reject(new CloudError('denied', 'no tags for you')) };
    expect([(await destroy(cloud)).code, cloud.keys()]).toEqual([1, ['group/g', 'port/p']]);
  });

  it('in an index stays while anything else has failed', async () => {
    const cloud = new MemoryCloud([thing('tag/t', { of: A, last: true }), thing('server/s', { of: A })]);
    cloud.behaviour.server = { remove: () => Promise.reject(new CloudError('denied', 'no')) };
    expect([(await destroy(cloud)).code, cloud.keys()]).toEqual([1, ['server/s', 'tag/t']]);
  });
});

describe('a run ends before its time limit, with the rest removed,', () => {
  const refuse = (kind, details?) => () => Promise.reject(new CloudError(kind, 'refused', details));
  const accepted = async () => 'accepted' as const;
  const answer = (progress) => async () => new Map([['port/p', progress]]);

  it.each([
    ['is always in use', { remove: refuse('conflict') }],
    ['stays in use past its patience', { remove: refuse('conflict', { patienceMs: 60_000 }) }],
    ['always fails', { remove: refuse('transient') }],
    ['has always changed', { remove: refuse('changed') }],
    ['makes the provider throw', { remove: () => Promise.reject(new TypeError('a bug')) }],
    ['keeps coming back', { remove: accepted, poll: answer('back') }],
    ['is stuck', { remove: accepted, poll: answer({ stuck: 'in error' }) }],
    ['is being deleted for ever', { remove: accepted, poll: answer('pending') }],
    ['cannot be polled', { remove: accepted, poll: refuse('transient') }],
  ])('when a resource %s', async (_what, behaviour) => {
    const cloud = new MemoryCloud([
      thing('port/p', { of: A, links: uses('network/n') }),
      thing('network/n', { of: A }),
      thing('volume/v', { of: A }),
    ]);
    cloud.behaviour.port = behaviour;
    const states = { 'port/p': 'failed', 'network/n': 'left', 'volume/v': 'deleted' };
    expect(await destroy(cloud)).toEqual({ code: 1, notes: [], states });
  });
});
