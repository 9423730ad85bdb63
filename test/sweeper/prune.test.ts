import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { machine } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor } from '../../simulators/kubernetes/server.ts';
import { json, listen } from '../../simulators/shared/server.ts';
import { deployment } from '../lab/kubernetes/hive.ts';
import { ID, runningCluster } from '../prune/support.ts';
import { endpoint, fakeDate } from './support.ts';

async function swept(prune: object = {}, top: object = {}) {
  const [site, webhook] = [await runningCluster(), await endpoint()];
  const sweep = {
    select: ['prod-*'],
    prune: { kubeconfigs: [site.kube.kubeconfig], limits: { percent: 50 }, ...prune },
  };
  writeFileSync(
    site.file('config.yaml'),
    JSON.stringify({
      targets: [{ name: 'ci', provider: 'openstack', sweep }],
      notify: [{ url: { env: 'HOOK' } }],
      ...top,
    }),
  );
  const later = fakeDate();
  /** Each is an hour after the last. */
  async function pass(...flags: string[]) {
    later(1);
    const result = await site.run(['sweep', '--config', 'config.yaml', ...flags], {
      env: { ...site.io.env, HOOK: webhook.url },
    });
    return { ...result, states: [...new Set(result.report.orphans.map(({ state }) => state))] };
  }
  return { ...site, webhook, pass, events: () => webhook.bodies().map(({ event }) => event) };
}

describe("a sweep's prune", () => {
  it('announces orphans, and removes them in a later pass, with a journal and metrics, but never data', async () => {
    const site = await swept();
    const things = [site.leakPort().port, site.leakService(), site.leakVolume()];
    expect([(await site.pass('--dry-run')).states, site.events()]).toEqual([['would-mark'], []]);
    expect([(await site.pass()).states, site.writes()]).toEqual([['seen'], []]);
    const newer = site.leakPort('c5v9m').port;
    const { code, states } = await site.pass('--metrics-file', 'metrics');
    expect([code, new Set(states), [...things, newer].map(site.exists)]).toEqual([
      0,
      new Set(['pruned', 'seen']),
      [false, false, true, true],
    ]);
    expect(site.events()).toEqual(['orphaned', 'orphaned', 'pruned']);
    expect(site.webhook.bodies()[0].text).toContain(things[0].name);
    const journal = readFileSync(site.file('cloudreap/journal.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(journal.filter(({ id }) => id === things[1].id)).toMatchObject([
      { event: 'deleting', cluster: ID },
      { event: 'deleted', cluster: ID },
    ]);
    expect([journal[0].event, journal.at(-1).event]).toEqual(['prune-started', 'prune-ended']);
    const metrics = readFileSync(site.file('metrics'), 'utf8');
    for (const line of [
      'cloudreap_pruned_orphans_total{target="ci",kind="load-balancer"} 1',
      'cloudreap_orphans{target="ci",kind="port"} 1',
    ])
      expect(metrics).toContain(line);
    expect(site.kube.front.log.filter(({ url }) => /persistentvolume|pods/.test(url.pathname))).toEqual([]);
  });

  it('waits for the grace period', async () => {
    const site = await swept();
    site.leakPort();
    await site.pass();
    const config = JSON.parse(readFileSync(site.file('config.yaml'), 'utf8'));
    config.targets[0].sweep.grace = '90m';
    writeFileSync(site.file('config.yaml'), JSON.stringify(config));
    expect([(await site.pass()).states, (await site.pass()).states]).toEqual([['seen'], ['pruned']]);
  });

  it.each([
    [
      'a reference',
      (site) => site.kube.put([machine(`${ID}-worker-0-b7x2k`)]),
      (site) => site.kube.cluster.remove(machine(`${ID}-worker-0-b7x2k`)),
    ],
    ['a gap', (site) => site.kube.answer('nodes', () => json(403, {})), (site) => site.kube.front.middleware.pop()],
    [
      'a restore of etcd',
      (site) => (site.kube.cluster.resourceVersion -= 5),
      (site) => (site.kube.cluster.resourceVersion += 5),
    ],
    ['another API server', (site) => (site.kube.cluster.uid = 'new'), () => {}],
  ])('starts again after %s', async (_, disturb, settle) => {
    const site = await swept();
    site.leakPort();
    await site.pass();
    disturb(site);
    expect((await site.pass()).states).toEqual([]);
    settle(site);
    expect([(await site.pass()).states, site.writes(), (await site.pass()).states]).toEqual([['seen'], [], ['pruned']]);
  });

  it('takes nothing that it could not announce', async () => {
    const site = await swept();
    site.leakPort();
    site.webhook.reply = { status: 400 };
    for (const _ of [1, 2]) expect(await site.pass()).toMatchObject({ code: 1, states: ['unannounced'] });
    expect(site.writes()).toEqual([]);
  });

  it.each([{ resources: 3 }, { percent: 10 }])(
    'refuses a cluster that is over the limit %j, and says so once',
    async (limits) => {
      const site = await swept({ limits });
      for (const suffix of ['aaaaa', 'bbbbb']) site.leakPort(suffix);
      for (const _ of [1, 2]) expect(await site.pass()).toMatchObject({ code: 3, states: ['refused'] });
      expect([site.events(), site.writes()]).toEqual([['blocked'], []]);
    },
  );

  it('leaves a cluster that is not selected, or that a keep rule names', async () => {
    for (const site of [await swept({ select: ['stage-*'] }), await swept({}, { keep: [{ cluster: ID }] })]) {
      site.leakPort();
      expect((await site.pass()).states).toEqual([]);
    }
  });
});

describe("Hive's admin kubeconfigs", () => {
  async function withHive(hiveKubeconfigs: boolean, user?: object) {
    let secret = '';
    const override = { controlPlaneConfig: { apiURLOverride: '' } };
    const hub = await listen({
      async answer({ url: { pathname } }) {
        if (pathname.endsWith('/default/secrets/prod')) return json(200, { data: { kubeconfig: btoa(secret) } });
        const items = [deployment('prod', ID, override), deployment('elsewhere', 'far-x7k2p')];
        return json(200, { metadata: {}, items: pathname.endsWith('/clusterdeployments') ? items : [] });
      },
    });
    onTestFinished(() => hub.close());
    const site = await swept({ kubeconfigs: [], hiveKubeconfigs }, { live: [{ hive: { kubeconfig: 'hub' } }] });
    writeFileSync(site.file('hub'), kubeconfigFor({ server: hub.url }));
    secret = kubeconfigFor({ server: 'http://127.0.0.1:1' }, user);
    override.controlPlaneConfig.apiURLOverride = site.kube.url;
    site.leakService();
    return site;
  }

  it('are used only if the config says so', async () => {
    expect(await (await withHive(false)).pass()).toMatchObject({ code: 0, states: [] });
    const site = await withHive(true);
    expect([(await site.pass()).states, (await site.pass()).states]).toEqual([['seen'], ['pruned']]);
  });

  it.each([{ exec: { command: 'true' } }, { tokenFile: 'hub' }])('may not hold %j', async (user) => {
    const { code, report } = await (await withHive(true, user)).pass();
    expect([code, report.gaps[0].message]).toEqual([
      1,
      expect.stringContaining('is refused in a kubeconfig from a Secret'),
    ]);
  });
});

it.each([
  [['--out', 'config.yaml'], '--out would overwrite the config'],
  [['--metrics-file', 'config.yaml'], '--metrics-file would overwrite the config'],
  [['--metrics-file', 'result', '--out', 'result'], '--out would overwrite --metrics-file'],
])('a sweep refuses %j', async (flags, message) => {
  const site = await swept();
  const { code, stderr } = await site.run(['sweep', '--config', 'config.yaml', ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
