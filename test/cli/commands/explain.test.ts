import { describe, expect, it } from 'vitest';
import { thing, uses } from '../../support/memory-cloud.ts';
import { change, DEAD, json, LIVE, partOf, put, tenant, text } from './scenes.ts';

const explain = async (cloud, ...words: string[]) => (await json(cloud, ['explain', ...words])).resources[0];

describe('explain', () => {
  it('follows the evidence up to a mark, and the order both ways', async () => {
    const cloud = put(tenant(), thing('port/t', { ...partOf('port/worker-0'), links: uses('port/worker-0') }));
    expect((await explain(cloud, 't')).chain.map(({ evidence }) => evidence[0])).toEqual([
      'part of port worker-0',
      'part of server worker',
      `tag cluster=${LIVE}`,
    ]);
    expect(await explain(cloud, 'worker-0')).toMatchObject({
      cluster: LIVE,
      verdict: 'inherited',
      waitsFor: ['port/t'],
      waitedForBy: ['server/worker'],
    });
    const { stdout } = await text(cloud, ['explain', 'worker-0']);
    expect(stdout).toMatch(/Ownership +It belongs to cluster live-b2c4d, through its parent/);
    expect(stdout).toMatch(/Deleted after +port t\n +Deleted before +server worker/);
    expect(cloud.writes).toEqual([]);
  });

  it.each([
    ['shared', { verdict: 'borrowed', cluster: LIVE, action: 'none' }],
    [`${DEAD}-backup`, { verdict: 'suspected', cluster: DEAD }],
    ['volume/scratch', { verdict: 'foreign', owners: [], idle: 'is detached' }],
    ['dead-net', { verdict: 'marked', carries: ['port/dhcp'] }],
  ])('judges %s', async (name, expected) => {
    expect(await explain(tenant(), name)).toMatchObject(expected);
  });

  it('offers --include for a suspected resource only where that would delete it', async () => {
    const cloud = tenant();
    const said = async () => [
      (await text(cloud, ['explain', `${DEAD}-backup`])).stdout,
      (await text(cloud, ['destroy', '--cluster-id', DEAD, '--dry-run'])).stdout,
    ];
    for (const output of await said()) expect(output).toContain(`--include ${DEAD}-backup`);
    change(cloud, `volume/${DEAD}-backup`, { protection: { reason: 'is locked', remedy: 'unlock it' } });
    for (const output of await said()) {
      expect(output).toContain('backup is locked');
      expect(output).not.toContain('--include');
    }
  });

  it('shows a block from both ends', async () => {
    const cloud = put(tenant(), thing('server/debug', { links: uses('network/dead-net') }));
    expect(await explain(cloud, 'dead-net')).toMatchObject({ state: 'blocked', heldBy: ['server/debug'] });
    expect((await explain(cloud, 'debug')).holds).toContain('network/dead-net');
    expect((await text(cloud, ['explain', 'dead-net'])).stdout).toContain('use --include debug');
  });

  it("judges as another cluster's destroy would", async () => {
    expect(await explain(tenant(), 'worker', '--cluster-id', DEAD)).toMatchObject({
      verdict: 'foreign',
      owners: [LIVE],
    });
    expect((await explain(tenant(), 'dead-pv', '--keep-data')).verdict).toBe('kept');
  });

  it('explains everything that bears a name', async () => {
    const cloud = change(change(tenant(), 'port/db-0', { name: 'twin' }), 'port/dead-api', { name: 'twin' });
    expect((await json(cloud, ['explain', 'twin'])).resources.map(({ id }) => id)).toEqual(['dead-api', 'db-0']);
  });

  it.each([
    [DEAD, `is a cluster, not a resource. To list its resources, run cloudreap destroy --cluster-id ${DEAD} --dry-run`],
    ['SCRAT', 'a similar name or id: volume scratch'],
  ])('says what %s may have meant, and explains nothing in its place', async (word, note) => {
    const report = await json(tenant(), ['explain', word]);
    expect([report.resources, report.notes]).toEqual([[], [expect.stringContaining(note)]]);
    expect((await text(tenant(), ['explain', word])).stdout).toContain(note);
  });

  it('tells absent from unknown', async () => {
    const cloud = tenant();
    expect(await json(cloud, ['explain', 'nope'])).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
    expect((await text(cloud, ['explain', 'nope', '--verbose'])).stdout).toContain('Scanned: network');
    cloud.unreadable.add('volume');
    expect(await json(cloud, ['explain', 'scratch'])).toMatchObject({ outcome: 'incomplete', exitCode: 1 });
    expect((await text(cloud, ['explain', ''])).code).toBe(2);
  });
});
