import { describe, expect, it } from 'vitest';
import { parseExpiry } from '../../../src/core/sweep/facts.ts';
import { thing, uses } from '../../support/memory-cloud.ts';
import { A, B, cluster, HOUR, hoursAgo, Site } from '../../sweeper/support.ts';

const expires = (hours: number) => `cloudreap-expires=${hoursAgo(-hours)}`;
const old = { of: A, createdAt: hoursAgo(500) };
const EPOCH = '1970-01-01T00:00:00Z';
const NAMED = 'ci-team1';
const controllers = [{ cluster: NAMED, strength: 'mark' as const, evidence: 'CSI', nameKind: 'controller' as const }];

async function judge(resources, config = {}, id = A) {
  const { report } = await new Site(resources, config).sweep(['--dry-run']);
  const { state, rule } = report.clusters.find((entry) => entry.id === id);
  return state === 'would-mark' ? rule : state;
}

describe('a cluster', () => {
  it.each([
    ['older than ttl', cluster(A, 9), 'ttl'],
    ['younger than ttl', cluster(A, 7), 'not-due'],
    ['with no server, older than minAge', cluster(A, 2, { dead: true }), 'no-servers'],
    ['with no server yet', cluster(A, 0.5, { dead: true }), 'not-due'],
    ['whose servers are stopped', cluster(A, 2).map((one) => ({ ...one, running: false })), 'not-due'],
    [
      'with a server that is only suspected',
      [...cluster(A, 2, { dead: true }), thing(`server/${A}-x`, { role: 'machine' })],
      'not-due',
    ],
    ['past its expiry tag', cluster(A, 0.2, { labels: [expires(-0.1)] }), 'expired'],
    ['before its expiry tag', cluster(A, 2, { labels: [expires(1)] }), 'not-due'],
    ['whose expiry was put off by a second tag', cluster(A, 2, { labels: [expires(-1), expires(1)] }), 'not-due'],
    ['with an expiry that cannot be read', cluster(A, 2, { labels: [expires(-1), 'cloudreap-expires=1'] }), 'not-due'],
    [
      'with an expired snapshot',
      [...cluster(A, 2), thing('volume/v', { of: A, holdsData: true, labels: [expires(-1)] })],
      'not-due',
    ],
    ['with no date, past its expiry tag', [thing('network/n', { of: A, labels: [expires(-1)] })], 'expired'],
    ['dated 1970, and seen for the first time', [thing('network/n', { of: A, createdAt: EPOCH })], 'not-due'],
    ['dated in the future', cluster(A, -5, { labels: [expires(-1)] }), 'unknown'],
    [
      'with undated servers and an old volume',
      [thing('server/s', { of: A, role: 'machine' }), thing('volume/v', old)],
      'unknown',
    ],
    [
      'in a group that was made long before',
      [...cluster(A, 2), thing('network/group', { ...old, role: 'network' })],
      'not-due',
    ],
    [
      'being installed in such a group',
      [thing('network/group', { ...old, role: 'network' }), thing('port/p', { of: A, createdAt: hoursAgo(0.1) })],
      'not-due',
    ],
    ['with one new server among old ones', [...cluster(A, 9), ...cluster(A, 1, { life: '2' })], 'ttl'],
    ['with an old adopted volume', [...cluster(A, 2), thing('volume/v', old)], 'not-due'],
    [
      'that has only just tagged an old borrowed network',
      [
        thing('network/theirs', { role: 'network', createdAt: hoursAgo(500) }),
        thing('tag/t', { ...old, host: 'network/theirs' }),
        thing('port/p', { of: A, createdAt: hoursAgo(0.1), links: uses('network/theirs') }),
      ],
      'not-due',
    ],
    ['with a keep mark on a server', cluster(A, 9, { labels: ['cloudreap-keep'] }), 'kept'],
    ['with a keep mark set to false', cluster(A, 9, { labels: ['cloudreap-keep=false'] }), 'ttl'],
    [
      "with another cleaner's mark on a network",
      [...cluster(A, 9), thing('network/n', { of: A, role: 'network', keepMark: 'x' })],
      'kept',
    ],
    [
      'with a keep mark on a volume',
      [...cluster(A, 9), thing('volume/v', { of: A, labels: ['cloudreap-keep'] })],
      'ttl',
    ],
    ['of which only a kept volume is left', [thing('volume/v', { ...old, labels: ['cloudreap-keep'] })], 'kept'],
  ])('%s', async (_, resources, expected) => {
    expect(await judge(resources)).toBe(expected);
  });

  it.each([
    [{ sweep: { select: ['ci-a'] } }, 'not-selected'],
    [{ sweep: { select: ['CI-*'] } }, 'not-selected'],
    [{ sweep: { select: ['x', 'ci-?-*'] } }, 'ttl'],
    [{ sweep: { ttl: undefined } }, 'not-due'],
    [{ keep: [{ cluster: 'ci-a-*' }] }, 'kept'],
    [{ keep: [{ kind: 'server', name: A }] }, 'kept'],
    [{ keep: [{ cluster: B }] }, 'ttl'],
  ])('under %j is %s', async (config, expected) => {
    expect(await judge(cluster(A, 9), config)).toBe(expected);
  });

  it.each([
    ['new servers', cluster(NAMED, 2, { life: '2' })],
    ['an install under way', [thing('port/p', { of: NAMED, createdAt: hoursAgo(0.1) })]],
  ])('whose id is used again over old remains, by %s, is young', async (_, fresh) => {
    expect(await judge([...cluster(NAMED, 500, { dead: true }), ...fresh], {}, NAMED)).toBe('not-due');
  });

  it.each([{ labels: [expires(-1)] }, { createdAt: EPOCH }])(
    'under a chosen id with %j is of unknown age',
    async (facts) => {
      expect(await judge([thing('network/n', { of: NAMED, ...facts })], {}, NAMED)).toBe('unknown');
    },
  );

  it("that is only the name used by another cluster's controllers is not taken for dead", async () => {
    const volume = (key: string, links = []) => thing(key, { claims: controllers, createdAt: hoursAgo(9), links });
    const detached = [...cluster(B, 1), volume('volume/idle')];
    expect(await judge(detached, {}, NAMED)).toBe('no-servers');
    expect(await judge([...detached, volume('volume/busy', uses(`server/${B}`))], {}, NAMED)).toBe('unknown');
  });

  it('is not taken for dead where a skipped service could hide its servers', async () => {
    expect(await judge(cluster(A, 2, { dead: true }), { target: { skip: ['storage'] } })).toBe('not-due');
  });
});

describe('skipping a service', () => {
  it.each([
    ['main', 2, {}],
    ['storage', 0, { [A]: 'marked' }],
  ])('%s gives exit %i where the provider says which lists its servers', async (service, code, states) => {
    const site = new Site(cluster(A, 2, { dead: true }));
    site.cloud.behaviour = { server: { role: 'machine' }, volume: { service: 'storage' } };
    expect(await site.sweep(['--skip', service])).toMatchObject({ code, states });
  });
});

describe('a dry run', () => {
  it('says when a young cluster falls due, and when it could go', async () => {
    const [entry] = (await new Site(cluster(A, 2)).sweep(['--dry-run'])).report.clusters;
    const after = (time: string) => (Date.parse(time) - Date.parse(entry.createdAt)) / HOUR;
    expect([after(entry.dueAt), after(entry.destroyAfter)]).toEqual([8, 8.5]);
  });

  it('counts a tie only where its host stays', async () => {
    const tie = (host: string) => thing(`tag/on-${host}`, { of: A, host });
    const site = new Site([...cluster(A, 9), thing('network/theirs'), tie('network/theirs'), tie(`network/${A}`)]);
    expect((await site.sweep(['--dry-run'])).report.clusters[0].resourceCount).toBe(3);
  });

  it('warns of each rule that matches nothing', async () => {
    const site = new Site(cluster(A, 2), { sweep: { select: ['ci-*', 'qe-*'] }, keep: [{ name: A }, { id: 'typo' }] });
    const { code, report } = await site.sweep(['--dry-run']);
    expect([code, report.warnings]).toEqual([
      0,
      ['in target ci, the select pattern "qe-*" matches no cluster', 'the keep rule {"id":"typo"} matches nothing'],
    ]);
  });
});

it.each([
  ['2030-01-31T18:00:00Z', '2030-01-31T18:00:00.000Z'],
  ['2030-01-31 18:00+0200', '2030-01-31T16:00:00.000Z'],
  ['2030-01-31', '2030-01-31T23:59:59.999Z'],
  ['2030-01-31T18:00:00', '2030-02-01T06:00:00.000Z'],
  ...['', '0', 'never', '8h', '01/02/2020', '2020-02-30', '2020-13-01', '0001-01-01T00:00:00Z'].map((text) => [
    text,
    undefined,
  ]),
])('the expiry %j is %s', (text, expected) => {
  expect(parseExpiry(text)).toBe(expected && Date.parse(expected));
});
