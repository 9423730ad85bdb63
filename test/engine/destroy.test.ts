import { describe, expect, it } from 'vitest';
import { CloudError, QuirkFound } from '../../src/plugin/index.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';

const A = 'ci-a-x7k2p';
const B = 'ci-b-m4n5q';

async function destroy(cloud: MemoryCloud, flags: string[] = [], io = {}) {
  const argv = ['destroy', '--cluster-id', A, '--yes', '--format', 'json', ...flags];
  const run = await cli(argv, { providers: [cloud.entry], ...io });
  const report = run.json();
  return { ...run, report, entry: (key: string) => report.resources.find((entry) => entry.key === key) };
}

const small = () => [
  thing('network/net', { of: A }),
  thing('port/p', { of: A, links: uses('network/net') }),
  thing('volume/v', { of: A, holdsData: true }),
  thing('network/theirs', { of: B }),
];

describe('a destroy', () => {
  it('deletes in order, and ends with a scan', async () => {
    const cloud = new MemoryCloud(small());
    const { code, report } = await destroy(cloud);
    // It scans to plan, before its first deletion and to verify.
    expect([code, report.outcome, cloud.scans]).toEqual([0, 'destroyed', 3]);
    expect(cloud.keys()).toEqual(['network/theirs']);
    expect(cloud.writes.filter((write) => !write.includes('volume'))).toEqual(['remove port/p', 'remove network/net']);
  });

  it('writes nothing in a dry run', async () => {
    const cloud = new MemoryCloud(small());
    const { code, entry } = await destroy(cloud, ['--dry-run']);
    expect([code, cloud.writes]).toEqual([0, []]);
    expect(entry('network/net')).toMatchObject({ state: 'planned', waitsFor: ['port/p'] });
  });

  it('takes what a dying controller re-creates', async () => {
    const cloud = new MemoryCloud(small());
    cloud.behaviour.volume = {
      async remove({ key }) {
        cloud.remove(key);
        cloud.resources.set('server/late', thing('server/late', { of: A }));
        return 'gone';
      },
    };
    const { code, entry } = await destroy(cloud);
    expect([code, entry('server/late').state, cloud.keys()]).toEqual([0, 'deleted', ['network/theirs']]);
  });

  it('gives up on a cluster that never stops growing', async () => {
    const cloud = new MemoryCloud([thing('server/0', { of: A })]);
    cloud.behaviour.server = {
      async remove({ key, id }) {
        cloud.remove(key);
        cloud.resources.set(`server/${id}x`, thing(`server/${id}x`, { of: A }));
        return 'gone';
      },
    };
    const { code, report } = await destroy(cloud);
    expect([code, report.resources.at(-1).reason]).toEqual([3, expect.stringContaining('is recreating its resources')]);
  });

  it('does not believe a delete that did nothing', async () => {
    const cloud = new MemoryCloud(small());
    cloud.behaviour.volume = { remove: async () => 'gone' };
    const { code, entry } = await destroy(cloud);
    expect([code, entry('volume/v').state]).toEqual([1, 'failed']);
  });

  it('lets a refusal stop only what waits for it, and does not ask again', async () => {
    const cloud = new MemoryCloud(small());
    let asked = 0;
    cloud.behaviour.port = {
      async remove() {
        asked++;
        throw new CloudError('denied', 'policy forbids it');
      },
    };
    const { code, entry } = await destroy(cloud);
    expect([code, asked]).toEqual([1, 1]);
    expect(entry('port/p')).toMatchObject({ state: 'failed', reason: 'policy forbids it' });
    expect(entry('network/net')).toMatchObject({ state: 'left', reason: 'it is waiting for port p' });
    expect(entry('volume/v').state).toBe('deleted');
  });

  it('polls many deletions at once', async () => {
    const cloud = new MemoryCloud(Array.from({ length: 30 }, (_, index) => thing(`server/${index}`, { of: A })));
    const batches: number[] = [];
    cloud.behaviour.server = {
      pollMs: 200,
      remove: async () => 'accepted',
      async poll(resources) {
        batches.push(resources.length);
        for (const { key } of resources) cloud.remove(key);
        return new Map(resources.map(({ key }) => [key, 'gone']));
      },
    };
    expect([(await destroy(cloud)).code, batches]).toEqual([0, [30]]);
  });

  it('holds back only what depends on a gap, and --skip accepts it', async () => {
    const cloud = new MemoryCloud([...small(), thing('server/s', { of: A, needs: ['volume'] })]);
    cloud.unreadable.add('volume');
    const { code, entry } = await destroy(cloud);
    expect([code, cloud.keys()]).toEqual([1, ['network/theirs', 'server/s', 'volume/v']]);
    expect(entry('server/s')).toMatchObject({ state: 'held', remedy: expect.stringContaining('--skip storage') });
    expect((await destroy(cloud, ['--skip', 'storage'])).code).toBe(0);
    expect(cloud.keys()).toEqual(['network/theirs', 'volume/v']);
  });

  it('stamps an heir before its evidence goes', async () => {
    const inherits = [{ from: ['port/p'], evidence: 'used by', outlives: true }];
    const cloud = new MemoryCloud([thing('port/p', { of: A, links: uses('group/g') }), thing('group/g', { inherits })]);
    expect((await destroy(cloud)).code).toBe(0);
    expect(cloud.writes).toEqual(['stamp group/g', 'remove port/p', 'remove group/g']);
  });

  it('changes order when the cloud shows a quirk, without another scan', async () => {
    const links = [
      { relation: 'precedes' as const, to: 'server/s', unless: 'odd' },
      { relation: 'precedes' as const, from: 'server/s', to: 'port/p', when: 'odd' },
    ];
    const cloud = new MemoryCloud([thing('server/s', { of: A }), thing('port/p', { of: A, links })]);
    cloud.behaviour.port = {
      async remove({ key }) {
        if (cloud.resources.has('server/s')) throw new QuirkFound('odd');
        cloud.remove(key);
        return 'gone';
      },
    };
    expect([(await destroy(cloud)).code, cloud.keys(), cloud.scans]).toEqual([0, [], 3]);
  });

  it('removes an index only after a scan shows nothing else', async () => {
    const cloud = new MemoryCloud([thing('tag/t', { of: A, last: true }), thing('server/s', { of: A })]);
    expect([(await destroy(cloud)).code, cloud.writes, cloud.scans]).toEqual([
      0,
      ['remove server/s', 'remove tag/t'],
      4,
    ]);
  });

  it('stops new steps at a signal, and says what is left', async () => {
    const cloud = new MemoryCloud(small().slice(0, 2));
    const stop = new AbortController();
    cloud.behaviour.port = {
      async remove({ key }) {
        cloud.remove(key);
        stop.abort(new Error('interrupted by SIGINT'));
        return 'gone';
      },
    };
    const { code, entry } = await destroy(cloud, [], { signal: stop.signal });
    expect([code, cloud.keys()]).toEqual([1, ['network/net']]);
    expect(entry('network/net')).toMatchObject({ state: 'left', reason: 'interrupted by SIGINT' });
  });

  it('ends at the time limit when a deletion never does', async () => {
    const cloud = new MemoryCloud([thing('server/s', { of: A })]);
    cloud.behaviour.server = { remove: async () => 'accepted', poll: async () => new Map() };
    const { code, report } = await destroy(cloud, ['--timeout', '2s']);
    expect([code, report.notes.join()]).toEqual([1, expect.stringContaining('time limit of 2s')]);
  });

  it('reports a cycle with its members, and removes the rest', async () => {
    const cloud = new MemoryCloud([
      thing('port/a', { of: A, links: uses('port/b') }),
      thing('port/b', { of: A, links: uses('port/a') }),
      thing('volume/v', { of: A }),
    ]);
    const { code, entry } = await destroy(cloud);
    expect([code, cloud.keys()]).toEqual([1, ['port/a', 'port/b']]);
    expect(entry('port/a').reason).toBe(
      'these resources form a dependency cycle, so none can be deleted first: port a, port b',
    );
  });
});
