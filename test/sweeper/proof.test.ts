// Nobody watches a sweep, so it acts only on what it can prove.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { listen } from '../../simulators/shared/server.ts';
import { CloudError, type Resource } from '../../src/plugin/index.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { A, B, cluster, fakeDate, HOUR, hoursAgo, Site } from './support.ts';

const noGrace = { sweep: { grace: 0 } };
const noTtl = { ttl: undefined, grace: 0 };
const old = { of: A, createdAt: hoursAgo(9) };
const refusing = { remove: () => Promise.reject(new CloudError('denied', 'HTTP 403')) };

async function passes(site: Site, count: number, id = A) {
  const states: string[] = [];
  while (states.length < count) states.push((await site.sweep()).states[id]);
  return states;
}

describe('no server left', () => {
  const machine = (facts: Partial<Resource>) => thing('server/other', { role: 'machine', ...facts });
  const keepsPort = { links: [{ relation: 'keeps' as const, to: 'port/p' }] };

  it.each([
    ['is on its network', [thing('port/p', { links: uses(`network/${A}`) }), machine(keepsPort)]],
    ['cannot be seen, but has a port there', [thing('port/p', { occupant: true, links: uses(`network/${A}`) })]],
    ['is in its group', [thing('group/g', old), thing('port/p', { links: uses('group/g') }), machine(keepsPort)]],
    ['carries its volume', [thing('volume/v', { ...old, holdsData: true }), machine({ links: uses('volume/v') })]],
    [
      'is a neighbour’s, and carries it',
      [thing('volume/v', { ...old, holdsData: true }), machine({ of: B, links: uses('volume/v') })],
    ],
    [
      'is behind its balancer',
      [thing('balancer/b', { ...old, backends: ['port/p'] }), thing('port/p'), machine(keepsPort)],
    ],
  ])('does not hold while a machine %s', async (_where, resources) => {
    const site = new Site([...cluster(A, 9, { dead: true }), ...resources], { sweep: noTtl });
    expect([await passes(site, 2), site.cloud.writes]).toEqual([['not-due', 'not-due'], []]);
  });

  it('holds although somebody boots from its image', async () => {
    const site = new Site([thing('image/i', old), machine({ links: uses('image/i') })], { sweep: noTtl });
    expect(await passes(site, 1)).toEqual(['marked']);
  });

  /** The remains are in the swept target. Another target of the same provider is not swept. */
  function twoRegions(there: Resource[]) {
    const [site, other] = [new Site([thing('volume/registry', old)]), new MemoryCloud(there)];
    const load = async () => {
      const [near, far] = await Promise.all([site.cloud.entry.load(), other.entry.load()]);
      return { ...near, connect: (request, host) => (request.settings.region ? far : near).connect(request, host) };
    };
    const entry = { ...site.cloud.entry, settings: [{ key: 'region', type: 'string', description: '' }], load };
    const targets = [
      { name: 'ci', provider: 'memory', sweep: { select: ['ci-*'], grace: 0 } },
      { name: 'far', provider: 'memory', region: 'far' },
    ];
    writeFileSync(site.configPath, JSON.stringify({ targets }));
    return { site, other, sweep: () => site.sweep([], { providers: [entry] }) };
  }

  it('is judged across all targets', async () => {
    const { site, other, sweep } = twoRegions(cluster(A, 9));
    await sweep();
    const { code, report } = await sweep();
    expect([code, report.clusters[0].reason, site.cloud.writes]).toEqual([
      0,
      expect.stringContaining('target far'),
      [],
    ]);
    other.resources.clear();
    expect([(await sweep()).states[A], (await sweep()).states[A]]).toEqual(['marked', 'destroyed']);
  });

  it('is unproven while another target cannot be read', async () => {
    const { site, other, sweep } = twoRegions([]);
    await sweep();
    other.unreadable.add('server');
    expect([await sweep(), site.cloud.writes]).toMatchObject([{ code: 1, states: { [A]: 'unknown' } }, []]);
  });
});

describe('an expiry tag in the future', () => {
  const tag = () => [`cloudreap-expires=${hoursAgo(-5)}`];

  it.each([
    ['ttl', `server/${A}`, cluster(A, 9)],
    ['no-servers', 'volume/v', [thing('volume/v', { ...old, holdsData: true })]],
  ])('postpones the rule %s after the notice, and a new notice follows', async (_rule, key, resources) => {
    const wait = fakeDate();
    const site = new Site(resources, noGrace);
    await site.sweep();
    site.put({ ...site.cloud.resources.get(key)!, labels: tag() });
    expect([await passes(site, 1), site.cloud.writes]).toEqual([['not-due'], []]);
    wait(6);
    expect(await passes(site, 2)).toEqual(['marked', 'destroyed']);
  });
});

describe('a teardown that has begun', () => {
  it.each([A, 'ci-nightly'])('of %s is finished although only undated things remain', async (id) => {
    const groups = [1, 2].map((n) => thing(`group/${n}`, { of: id }));
    const chain = Array.from({ length: 12 }, (_, n) => thing(`port/${n}`, { of: id, links: uses(`port/${n + 1}`) }));
    const site = new Site([...groups, ...cluster(id, 9), ...chain], noGrace);
    site.cloud.behaviour.group = refusing;
    expect(await passes(site, 2, id)).toEqual(['marked', 'failed']);
    delete site.cloud.behaviour.group;
    expect([await passes(site, 1, id), site.cloud.keys()]).toEqual([['destroyed'], []]);
  });

  it('does not jam the limit while it keeps failing, and goes on while others are over it', async () => {
    const site = new Site([thing('volume/stuck', old)], { ...noGrace, limits: { clusters: 1 } });
    site.cloud.behaviour.volume = refusing;
    await passes(site, 2);
    site.put(...cluster(B, 9));
    expect(await passes(site, 2, B)).toEqual(['marked', 'destroyed']);
    site.put(...cluster('ci-c-b2c4d', 9), ...cluster('ci-d-b2c4d', 9));
    await site.sweep();
    delete site.cloud.behaviour.volume;
    expect((await site.sweep()).states).toEqual({ [A]: 'destroyed', 'ci-c-b2c4d': 'refused', 'ci-d-b2c4d': 'refused' });
  });

  it('does not doom the next cluster under its id, which gets its own age, notice and grace', async () => {
    const [wait, id] = [fakeDate(), 'ci-nightly'];
    const site = new Site(cluster(id, 9), noGrace);
    site.cloud.behaviour.server = refusing;
    expect(await passes(site, 2, id)).toEqual(['marked', 'failed']);
    delete site.cloud.behaviour.server;
    wait(1);
    site.put(...cluster(id, 0, { life: '-new' }));
    expect(await passes(site, 3, id)).toEqual(['not-due', 'not-due', 'not-due']);
    wait(9);
    expect(await passes(site, 2, id)).toEqual(['marked', 'destroyed']);
  });
});

it.each([
  [9 * HOUR, 'unknown'],
  [-HOUR, 'unknown'],
  [60_000, 'marked'],
])('a host whose clock is %i ms ahead of the cloud’s leaves a due cluster %s', async (aheadMs, state) => {
  const { cloud, front, env, close } = await startOpenStack();
  onTestFinished(close);
  seedCluster(cloud.seed({ ageMs: 48 * HOUR }), A, { masters: 1, workers: 0 });
  front.middleware.push(async (_exchange, next) => {
    const reply = await next();
    return { ...reply, headers: { ...reply.headers, date: new Date(Date.now() - aheadMs).toUTCString() } };
  });
  const site = new Site([], { target: { provider: 'openstack' } });
  const { code, json } = await cli(['sweep', '--config', site.configPath, '--format', 'json'], {
    env: { ...env, ...site.env },
  });
  expect([json().clusters[0].state, code]).toEqual([state, state === 'unknown' ? 1 : 0]);
});

it('a pass names what is only suspected, and so outlasts the cluster', async () => {
  const suspect = thing('volume/pvc-1', { claims: [{ cluster: A, strength: 'hint', evidence: 'its name' }] });
  const site = new Site([...cluster(A, 20), suspect], { sweep: { grace: 0 } });
  await site.sweep();
  expect((await site.run(['sweep'])).stdout).toMatch(
    /destroyed .*\. Skipped 1 resource that may belong to it: pvc-1\./,
  );
});

describe('a Hive source', () => {
  async function hive() {
    const hub = { uid: 'hub-1' as string | undefined, deployments: [] as object[] };
    const answer = async ({ url }) => {
      const json = (body: object, status = 200) => ({ status, body: JSON.stringify(body) });
      if (url.pathname.endsWith('/kube-system')) {
        return hub.uid ? json({ metadata: { uid: hub.uid } }) : json({ reason: 'Forbidden' }, 403);
      }
      return json({ metadata: {}, items: url.pathname.endsWith('/clusterdeployments') ? hub.deployments : [] });
    };
    const site = new Site(cluster(A, 9), { ...noGrace, live: [{ hive: { kubeconfig: 'kubeconfig.json' } }] });
    const move = async () => {
      const server = await listen({ answer });
      onTestFinished(() => server.close());
      const kubeconfig = {
        'current-context': 'hub',
        contexts: [{ name: 'hub', context: { cluster: 'hub', user: 'me' } }],
        clusters: [{ name: 'hub', cluster: { server: server.url } }],
        users: [{ name: 'me', user: {} }],
      };
      writeFileSync(join(site.dir, 'kubeconfig.json'), JSON.stringify(kubeconfig));
    };
    await move();
    const hold = (annotations = {}) => {
      hub.deployments = [
        { metadata: { name: 'a', namespace: 'ci', annotations }, spec: { clusterMetadata: { infraID: A } } },
      ];
    };
    return { hub, site, move, hold };
  }

  it.each([
    ['another hub at the same URL', 'hub-1', 'hub-2', false, 'unknown'],
    ['another URL, where the uid may not be read', undefined, undefined, true, 'unknown'],
    ['the same hub at another URL', 'hub-1', 'hub-1', true, 'marked'],
  ])('that reaches %s', async (_what, before, after, moves, state) => {
    const { hub, site, move, hold } = await hive();
    hub.uid = before;
    hold();
    expect(await passes(site, 1)).toEqual(['live']);
    Object.assign(hub, { uid: after, deployments: [] });
    if (moves) await move();
    expect(await passes(site, 1)).toEqual([state]);
  });

  it.each([
    ['outgoing', 'live'],
    ['complete', 'live'],
    ['incoming', 'marked'],
  ])('drops a cluster whose relocation is %s, which is then %s', async (phase, state) => {
    const { hub, site, hold } = await hive();
    hold({ 'hive.openshift.io/relocate': `to-hub-2/${phase}` });
    await site.sweep();
    hub.deployments = [];
    expect(await passes(site, 1)).toEqual([state]);
  });
});
