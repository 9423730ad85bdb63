// What the engine does for any provider, on plain facts.
import { describe, expect, it } from 'vitest';
import { A, KEEP, link } from '../../core/facts.ts';
import { afterScans } from '../../support/after-scans.ts';
import { runCommand } from '../../support/in-process.ts';
import { MemoryCloud, thing, uses } from '../../support/memory-cloud.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';

function destroy(cloud: MemoryCloud, afterFirstScan = () => {}, ...flags: string[]) {
  const provider = afterScans(cloud.entry, () => cloud.scans === 1 && afterFirstScan());
  const argv = ['destroy', '--cluster-id', A, '--yes', ...flags];
  return onVirtualClock(() => runCommand(argv, { providers: [provider] }));
}

describe.each([
  ['reads one resource again', true],
  ['only scans, as those for 0.1.0 do', false],
])('with a plugin that %s', (_what, rereads) => {
  function cluster() {
    const links = [...link('keeps', 'port/p'), { relation: 'precedes' as const, from: 'port/p', to: 'server/s' }];
    const cloud = new MemoryCloud([
      thing('server/s', { of: A, links }),
      thing('port/p', { of: A, links: uses('network/n') }),
      thing('network/n', { of: A }),
      thing('volume/v', { of: A }),
    ]);
    return Object.assign(cloud, { rereads });
  }

  it('a server that gains a keep mark keeps its port and network, and the rest goes', async () => {
    const cloud = cluster();
    const keep = () => cloud.resources.set('server/s', { ...cloud.resources.get('server/s'), labels: KEEP });
    expect([(await destroy(cloud, keep)).code, cloud.writes]).toEqual([3, ['remove volume/v']]);
  });

  it('nothing is sent for what a newcomer uses', async () => {
    const cloud = cluster();
    const arrive = () => cloud.resources.set('server/new', thing('server/new', { links: uses('volume/v') }));
    expect([(await destroy(cloud, arrive)).code, cloud.writes.includes('remove volume/v')]).toEqual([3, false]);
  });

  it('what cannot be read again stays, and the run fails', async () => {
    const cloud = cluster();
    if (rereads) cloud.behaviour.volume = { reread: () => Promise.reject(new Error('HTTP 500')) };
    const { code } = await destroy(cloud, () => rereads || cloud.unreadable.add('volume'));
    expect([code, cloud.keys()]).toEqual([1, ['volume/v']]);
  });
});

describe('a scope that a resource needs', () => {
  const needing = (scope: string) => new MemoryCloud([thing('network/n', { of: A, needs: [scope] })]);

  it.each([[[]], [['--skip', 'storage']]])('is an error if it is misspelt, and nothing goes (%j)', async (flags) => {
    const cloud = needing('volumes');
    const { code, stderr } = await destroy(cloud, undefined, ...flags);
    expect([code, cloud.writes]).toEqual([2, []]);
    expect(stderr).toMatch(/network n needs the scope "volumes", which is not one of its scopes \(.*\bvolume\b/);
  });

  it('is none if its service is skipped', async () => {
    expect((await destroy(needing('volume'), undefined, '--skip', 'storage')).code).toBe(0);
  });
});
