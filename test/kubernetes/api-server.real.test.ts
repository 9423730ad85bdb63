import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { providers } from '../../providers/index.ts';
import { demos } from '../../simulators/index.ts';
import { loadConfig } from '../../src/config/config.ts';
import { sleep } from '../../src/plugin/index.ts';
import { spawnDaemon, until } from '../daemon/process.ts';
import { type ApiServer, runTool, startApiServer } from '../lab/kubernetes/api-server.ts';
import { deployment, deprovision, HIVE_DEFINITIONS, provision } from '../lab/kubernetes/hive.ts';
import { relayTo } from '../lab/kubernetes/relay.ts';
import { scratchDir } from '../support/cli.ts';
import { A, B, cluster, Site } from '../sweeper/support.ts';

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const HIVE_KINDS = 'clusterdeployments,clusterprovisions,clusterdeprovisions';
const list = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

let api: ApiServer;
/** Of the manifests' own service account. Every cloudreap in this file logs in with it. */
let token: string;

beforeAll(async () => {
  api = await startApiServer();
  await api.kubectl(['apply', '--kustomize', fromRoot('deploy/base')]);
  token = (await api.kubectl(['create', 'token', 'cloudreap'])).trim();
});
afterAll(() => api?.stop());
beforeEach(async () => {
  await api.kubectl(['delete', 'configmaps,leases', '--selector', 'app.kubernetes.io/managed-by=cloudreap']);
});

function siteWith(resources, config: object) {
  const site = new Site(resources, { state: { kubernetes: {} }, sweep: { grace: 0 }, ...config });
  site.env.KUBECONFIG = api.kubeconfig(token);
  return site;
}

const patchLease = (target: string, spec: object) =>
  api.kubectl(['patch', 'lease', `cloudreap-${target}`, '--type=merge', '-p', JSON.stringify({ spec })]);

/** Writes an overlay of the Deployment's base, as the manual does, and gives its folder. */
function writeOverlay({ components = [] as string[], ...rest }) {
  const dir = scratchDir();
  const locate = (folder: string) => relative(dir, fromRoot(`deploy/${folder}`));
  const overlay = { resources: [locate('deployment')], components: components.map(locate), ...rest };
  writeFileSync(join(dir, 'kustomization.yaml'), JSON.stringify(overlay));
  return dir;
}

const applyComponent = (name: string) =>
  api.kubectl(['apply', '--kustomize', writeOverlay({ components: [`components/${name}`] })]);

describe('the manifests', () => {
  it.each(['cronjob', 'deployment'])('of the %s apply, and its pod meets the restricted standard', async (base) => {
    const { stdout } = await runTool('kustomize', ['build', fromRoot(`deploy/${base}`)]);
    const applied = await api.kubectl(['apply', '--warnings-as-errors', '--validate=strict', '-f', '-'], stdout);
    expect(applied).toMatch(new RegExp(`${base}.*/cloudreap created`));
  });

  it('hold a valid config, which an overlay can replace and the service account cannot', async () => {
    await loadConfig(fromRoot('deploy/base/config.yaml'), { env: {}, cwd: '/', providers });
    const dir = writeOverlay({
      configMapGenerator: [
        { name: 'cloudreap-config', behavior: 'replace', files: ['config.yaml'], options: { immutable: true } },
      ],
    });
    writeFileSync(join(dir, 'config.yaml'), 'mine');
    const [name] = /configmap\/\S+/.exec(await api.kubectl(['apply', '--kustomize', dir])) ?? [];
    const stored = JSON.parse(await api.kubectl(['get', name!, '-o', 'json']));
    expect(stored.data).toEqual({ 'config.yaml': 'mine' });
    const changed = JSON.stringify({ ...stored, data: {} });
    await expect(api.kubectl(['--token', token, 'replace', '-f', '-'], changed)).rejects.toThrow('immutable');
  });

  it.each([
    'get secrets',
    'delete configmaps',
    'create pods',
    'get configmaps -n default',
    'update leases -n kube-system',
    'get namespaces/kube-system',
  ])('do not let it %s', async (request) => {
    const asked = api.kubectl(['--token', token, 'auth', 'can-i', ...request.split(' ')]);
    await expect(asked).rejects.toMatchObject({ stdout: 'no\n' });
  });

  it("keep the Deployment's selector of 0.2.0, which an upgrade cannot change", async () => {
    const selector = await api.kubectl([
      'get',
      'deployment',
      'cloudreap',
      '-o',
      'jsonpath={.spec.selector.matchLabels}',
    ]);
    expect(JSON.parse(selector)).toEqual({
      'app.kubernetes.io/name': 'cloudreap',
      'app.kubernetes.io/component': 'daemon',
    });
  });

  it.each([
    ['hive-source', 'clusterdeployments.hive.openshift.io'],
    ['cluster-api-source', 'clusters.cluster.x-k8s.io'],
  ])('grant the rights of a live source only with the component %s', async (component, kind) => {
    const listRights = () => api.kubectl(['--token', token, 'auth', 'can-i', '--list']);
    expect(await listRights()).not.toContain(kind);
    await applyComponent(component);
    await expect.poll(listRights, { timeout: 60_000 }).toContain(kind);
  });
});

it('destroys nothing where Hive is not installed', async () => {
  await applyComponent('hive-source');
  const site = siteWith(cluster(A, 9), { live: [{ hive: {} }] });
  expect(await site.sweep()).toMatchObject({ code: 1, states: { [A]: 'unknown' } });
});

describe("Hive's objects", () => {
  const hive = { live: [{ hive: {} }], sweep: { grace: 0, dueIfUnknownToHive: true } };
  beforeAll(async () => {
    await api.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], list(HIVE_DEFINITIONS));
    await until(
      () =>
        api.kubectl(['get', HIVE_KINDS]).then(
          () => true,
          () => false,
        ),
      500,
    );
  });
  beforeEach(async () => {
    await applyComponent('hive-source');
    await api.kubectl(['delete', HIVE_KINDS, '--all', '-n', 'default']);
  });

  async function create(...objects) {
    await api.kubectl(['apply', '-n', 'default', '-f', '-'], list(objects));
    for (const { kind, metadata, status } of objects.filter((object) => object.status)) {
      const patch = ['--subresource=status', '--type=merge', '-p', JSON.stringify({ status })];
      await api.kubectl(['patch', '-n', 'default', kind, metadata.name, ...patch]);
    }
  }

  it('spare a hibernating pool cluster and all else that Hive holds, and let the unknown go', async () => {
    const pooled = {
      powerState: 'Hibernating',
      installed: true,
      clusterPoolRef: { namespace: 'default', poolName: 'p' },
    };
    await create(
      deployment('pooled', 'ci-pooled', pooled, 'pooled-1'),
      provision('pooled', 1, 'ci-pooled', 'ci-long-failed'),
      deployment('installing', undefined, {}, 'installing-2'),
      provision('installing', 0, 'ci-first-try'),
      provision('installing', 2, 'ci-installing', 'ci-just-failed'),
      deployment('starting'),
      provision('starting', 0, 'ci-starting'),
      deprovision('ci-going', false),
      deprovision('ci-left-over', true),
    );
    const spared = ['ci-pooled', 'ci-installing', 'ci-just-failed', 'ci-starting', 'ci-going'];
    const going = ['ci-unknown', 'ci-long-failed', 'ci-first-try', 'ci-left-over'];
    const staying = [...spared.flatMap((id) => cluster(id, 900)), ...cluster('ci-young', 0.5)];
    const site = siteWith([...staying, ...going.flatMap((id) => cluster(id, 2))], hive);
    expect([(await site.sweep()).code, site.cloud.writes]).toEqual([0, []]);
    const { code, stderr } = await site.sweep();
    expect([code, site.cloud.keys()]).toEqual([0, staying.map(({ key }) => key).sort()]);
    expect(stderr.match(/"event":"deleted"/g)).toHaveLength(8);
  });

  it.each(['state', 'preserved'])('leave a preserveOnDelete cluster spared, even with the %s map lost', async (map) => {
    await create(deployment('a', A, { preserveOnDelete: true }), deployment('b', B, { preserveOnDelete: true }));
    const site = siteWith([...cluster(A, 9), ...cluster(B, 9)], hive);
    await site.sweep();
    await create(deployment('b', B, { preserveOnDelete: false }));
    await site.sweep();
    await api.kubectl(['delete', 'clusterdeployments', '--all', '-n', 'default']);
    await api.kubectl(['delete', 'configmap', `cloudreap-${map}-ci`]);
    expect((await site.sweep()).states).toEqual({ [A]: 'live', [B]: 'marked' });
  });
});

describe('an API server out of reach', () => {
  it.each([
    ['Hive', { live: [{ hive: {} }], state: {} }],
    ['the state', {}],
  ])('stops all deletion when it holds %s', async (_, config) => {
    await applyComponent('hive-source');
    await api.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], list(HIVE_DEFINITIONS));
    const [relay, site] = [await relayTo(api.port), siteWith(cluster('ci-due', 9), config)];
    site.env.KUBECONFIG = api.kubeconfig(token, relay.port);
    await until(async () => (await site.sweep()).states['ci-due'] === 'marked', 500);
    relay.cut();
    expect([(await site.sweep()).code, site.cloud.writes]).toEqual([1, []]);
    site.env.KUBECONFIG = api.kubeconfig(token);
    expect((await site.sweep()).states).toEqual({ 'ci-due': 'destroyed' });
  });
});

it('a teardown under way ends when its lease is taken, and its former holder writes no state', async () => {
  const site = siteWith(cluster(A, 9), {});
  await site.sweep();
  const state = () => api.kubectl(['get', 'configmap', 'cloudreap-state-ci', '-o', 'jsonpath={.data}']);
  let stateThen = '';
  site.cloud.behaviour.server = {
    async remove(_, { signal }) {
      stateThen = await state();
      await patchLease('ci', { holderIdentity: 'another' });
      await sleep(600_000, signal);
      return 'gone';
    },
  };
  const { code, report } = await site.sweep();
  expect([code, site.cloud.keys().length, await state()]).toEqual([1, 2, stateThen]);
  expect(report.clusters[0].obstacle).toContain('the lease cloudreap-ci was lost');
});

describe('two daemons', () => {
  async function startTwo(names: string[], leaseDuration: string) {
    const demo = await demos.openstack();
    onTestFinished(() => demo.close());
    const sweep = { select: [demo.cluster], ttl: '1h', grace: '1h' };
    const targets = names.map((name) => ({ name, provider: 'openstack', sweep }));
    const site = siteWith([], { targets, schedule: '*/2 * * * * *', state: { kubernetes: { leaseDuration } } });
    const daemons = [0, 1].map(() => spawnDaemon(site.configPath, { ...site.env, ...demo.env }));
    const holder = (name: string) =>
      api.kubectl(['get', 'lease', `cloudreap-${name}`, '-o', 'jsonpath={.spec.holderIdentity}']);
    const holding = async (name: string) => {
      const identity = await holder(name).catch(() => '');
      return daemons.find(({ child }) => identity.includes(`_${child.pid}_`));
    };
    return { daemons, holder, holding };
  }
  const events = ({ log }) => log.filter(({ type }) => type === 'journal').map(({ event }) => event);

  it('leave the sweep to one, and the other takes over with its marks when that one is killed', async () => {
    const { daemons, holder, holding } = await startTwo(['ci'], '1h');
    await until(() => daemons.every((daemon) => daemon.passes().length >= 3));
    const first = (await holding('ci'))!;
    const second = daemons.find((daemon) => daemon !== first)!;
    expect(new Set(first.passes().map(({ outcome }) => outcome))).toEqual(new Set(['done']));
    expect(new Set(second.passes().map(({ outcome }) => outcome))).toEqual(new Set(['busy']));

    first.child.kill('SIGKILL');
    await first.exit;
    // An hour passes for the mark, and for the lease, which is that long so that no slow machine can lose it.
    const map = JSON.parse(await api.kubectl(['get', 'configmap', 'cloudreap-state-ci', '-o', 'json']));
    const state = JSON.parse(map.data['state.json']);
    state.marks[0].markedAt = new Date(Date.now() - 3_600_000).toISOString();
    await api.kubectl(
      ['replace', '-f', '-'],
      JSON.stringify({ ...map, data: { 'state.json': JSON.stringify(state) } }),
    );
    expect(await holding('ci')).toBe(first);
    await patchLease('ci', { leaseDurationSeconds: 1 });
    const ended = await until(() => second.log.find(({ event }) => event === 'teardown-ended'));
    expect([events(first), events(second)[0], ended.outcome]).toEqual([['marked'], 'teardown-started', 'destroyed']);

    second.child.kill('SIGTERM');
    expect([await second.exit, await holder('ci')]).toEqual([[0, null], '']);
  });

  it('share two targets', async () => {
    const { daemons, holding } = await startTwo(['one', 'two'], '30s');
    await until(async () => {
      const holders = [await holding('one'), await holding('two')];
      return daemons.every((daemon) => holders.includes(daemon));
    }, 1000);
    await until(() => daemons.flatMap(events).length >= 2);
    expect(daemons.flatMap(events)).toEqual(['marked', 'marked']);
  });
});
