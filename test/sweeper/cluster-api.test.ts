// The live source clusterApi. A wrong "not listed" destroys a wanted cluster, so most cases have a control that is due.
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { ownedByCapz } from '../../simulators/azure/parts.ts';
import { addUpstreamCluster } from '../../simulators/azure/upstream.ts';
import { type KubeObject, upstreamCluster, upstreamMachine } from '../../simulators/kubernetes/objects.ts';
import { buildRefusal, startKubernetes } from '../../simulators/kubernetes/server.ts';
import { json, type SimReply } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { Subscription } from '../providers/azure/subscription.ts';
import { runningUpstream } from '../prune/support.ts';
import { expectSchema } from '../report/schemas.ts';
import { A, cluster, Site, upstream } from './support.ts';

const [DEMO, LOST] = ['ci-demo', 'ci-lost'];
const DELETING = { deletionTimestamp: '2030-01-01T00:00:00Z' };
const annotate = (key: string) => ({ annotations: { [key]: '' } });

function clusterObject(path: string, { spec = {}, ...metadata }: Record<string, any> = {}): KubeObject {
  const object = upstreamCluster(path, spec);
  return { ...object, metadata: { ...object.metadata, resourceVersion: '1', ...metadata } };
}

/** Starts a management cluster, which has Cluster API's definitions even if it has no objects. */
async function startManagement(...objects: KubeObject[]) {
  const server = await startKubernetes([clusterObject('unrelated/cluster'), ...objects]);
  onTestFinished(() => server.close());
  return { ...server, source: { clusterApi: { kubeconfig: server.kubeconfig } } };
}

async function startSite(resources, objects: KubeObject[], config = {}) {
  const management = await startManagement(...objects);
  const sweep = { select: ['*'], ttl: '1000h', grace: 0, dueIfUnknown: true };
  const configure = (more: Record<string, any> = {}) =>
    site.configure({ live: [management.source], ...config, ...more, sweep: { ...sweep, ...more.sweep } });
  const site = new Site(resources);
  configure();
  const states = async (...flags: string[]) => (await site.sweep(flags)).states;
  const readState = () => JSON.parse(readFileSync(site.statePath, 'utf8'));
  return { site, management, objects: management.cluster, configure, states, readState };
}

describe('a cluster with a Cluster', () => {
  it('is spared, while one without is destroyed after its notice', async () => {
    const staying = [...upstream(DEMO, 2000), ...upstream('ci-young', 0.5), ...cluster(A, 9)];
    const { site } = await startSite([...staying, ...upstream(LOST, 9)], [clusterObject('ci/demo')]);
    const first = await site.sweep();
    expect([first.states, site.cloud.writes]).toEqual([
      { [DEMO]: 'live', [LOST]: 'marked', 'ci-young': 'not-due', [A]: 'not-due' },
      [],
    ]);
    expect(expectSchema('sweep', first.report).clusters.find(({ id }) => id === LOST).rule).toBe(
      'unknown-to-cluster-api',
    );
    expect([(await site.sweep()).code, site.cloud.keys()]).toEqual([0, staying.map(({ key }) => key).sort()]);
  });

  it('is spared from ttl, and the source alone makes no other cluster due', async () => {
    const { configure, states } = await startSite(
      [...upstream(DEMO, 2000), ...upstream(LOST, 9)],
      [clusterObject('ci/demo')],
    );
    configure({ sweep: { dueIfUnknown: false } });
    expect(await states()).toEqual({ [DEMO]: 'live', [LOST]: 'not-due' });
  });

  it.each([
    ['demo', {}],
    ['Demo', {}],
    ['ci/demo', {}],
    ['demo@other-group', {}],
    ['aks', { spec: { controlPlaneRef: { kind: 'AzureManagedControlPlane', name: 'aks' } } }],
    ['8e0f5a52-1c3b-4f0e-9d57-2f6a1b7c9e34', { labels: { 'cluster-uuid': '8e0f5a52-1c3b-4f0e-9d57-2f6a1b7c9e34' } }],
    ['shop', { annotations: { 'cloudreap-alias': 'store, shop' } }],
    [DEMO, DELETING],
    [DEMO, { spec: { paused: true } }],
  ])('is spared under the id %s, with %j', async (id, fields) => {
    const { states } = await startSite(
      [...upstream(id, 9), ...upstream('other-demo', 9)],
      [clusterObject('ci/demo', fields)],
    );
    expect(await states()).toEqual({ [id]: 'live', 'other-demo': 'marked' });
  });

  it.each([
    ['Machine', { providerID: 'openstack:///old-demo' }],
    ['MachinePool', { providerIDList: ['openstack:///gone', 'openstack:///old-demo'] }],
  ])('is found by its %s under another id, also after a move has deleted that', async (kind, spec) => {
    const member = { ...upstreamMachine('ci/m', 'demo'), kind, spec: { clusterName: 'demo', ...spec } };
    const resources = [...upstream('old-demo', 9), ...upstream(LOST, 9)];
    const { objects, states } = await startSite(resources, [clusterObject('ci/demo'), member]);
    expect(await states()).toEqual({ 'old-demo': 'live', [LOST]: 'marked' });
    objects.remove(member);
    expect((await states())['old-demo']).toBe('live');
  });

  it('is spared if the Cluster appears during the teardown', async () => {
    const { site, management, objects, states } = await startSite(upstream(DEMO, 9), []);
    await states();
    let lists = 0;
    management.front.middleware.push(({ url }, next) => {
      if (url.pathname.endsWith('/clusters') && ++lists === 2) objects.put([clusterObject('ci/demo')]);
      return next();
    });
    expect([await states(), site.cloud.writes]).toEqual([{ [DEMO]: 'blocked' }, []]);
  });

  it('is counted by doctor, and spared by destroy --select', async () => {
    const { site } = await startSite([...upstream(DEMO, 9), ...upstream(LOST, 9)], [clusterObject('ci/demo')]);
    expect((await site.run(['doctor'])).stdout).toContain('2 live clusters');
    await site.run(['destroy', '--select', 'ci-*', '--state', 'running', '--yes']);
    expect(site.cloud.keys()).toEqual([`network/${DEMO}`, `server/${DEMO}`]);
  });
});

describe('a cluster whose Cluster has vanished', () => {
  async function startVanished(fields: object, { dead = false } = {}) {
    const object = clusterObject('ci/demo', fields);
    const started = await startSite(upstream(DEMO, 2000, { dead }), [object]);
    await started.states();
    started.objects.remove(object);
    return started;
  }

  it.each([
    ['in use', {}, 'live', 'marked'],
    ['being deleted', DELETING, 'marked', 'marked'],
    ['paused', { spec: { paused: true } }, 'live', 'live'],
    ['paused by its annotation', annotate('cluster.x-k8s.io/paused'), 'live', 'live'],
    ['deleted while paused', { ...DELETING, spec: { paused: true } }, 'live', 'live'],
    ['deleted for a move', { ...DELETING, ...annotate('clusterctl.cluster.x-k8s.io/delete-for-move') }, 'live', 'live'],
    ['managed from outside', { ...DELETING, ...annotate('cluster.x-k8s.io/managed-by') }, 'live', 'live'],
    ["OpenShift's own", { ...DELETING, namespace: 'openshift-cluster-api', name: DEMO }, 'live', 'live'],
  ])('after it was %s (%j) is %s with machines, and %s without', async (_, fields, running, dead) => {
    expect(await (await startVanished(fields)).states()).toEqual({ [DEMO]: running });
    expect(await (await startVanished(fields, { dead: true })).states()).toEqual({ [DEMO]: dead });
  });

  it('has a warning until its new management cluster is a source, where a deletion then counts', async () => {
    const { site, management, configure, states } = await startVanished({ spec: { paused: true } });
    expect((await site.sweep()).report.warnings).toEqual([
      expect.stringMatching(/ci-demo was skipped.*may have been moved/),
    ]);
    const moved = clusterObject('ci/demo', DELETING);
    const next = await startManagement(moved);
    configure({ live: [management.source, next.source] });
    expect((await site.sweep()).report.warnings).not.toContainEqual(expect.stringContaining('moved'));
    next.cluster.remove(moved);
    expect(await states()).toEqual({ [DEMO]: 'marked' });
  });

  it('is spared if only one of two management clusters was deleting it', async () => {
    const [active, deleting] = [clusterObject('ci/demo'), clusterObject('ci/demo', DELETING)];
    const { management, objects, configure, states } = await startSite(upstream(DEMO, 9), [active]);
    const restored = await startManagement(deleting);
    configure({ live: [management.source, restored.source] });
    await states();
    management.front.middleware.push(() => buildRefusal(403, 'Forbidden'));
    await states();
    management.front.middleware.pop();
    objects.remove(active);
    restored.cluster.remove(deleting);
    expect(await states()).toEqual({ [DEMO]: 'live' });
  });

  it.each(['targets', 'preserved'])('is spared if the document in %s is lost', async (folder) => {
    const { site, states } = await startVanished({});
    rmSync(site.statePath.replace('targets', folder));
    expect([await states(), await states()]).toEqual([{ [DEMO]: 'live' }, { [DEMO]: 'live' }]);
  });

  it('is spared after a pass that could not list it, and after a pass in another project', async () => {
    const { site, states } = await startVanished({});
    const resources = [...site.cloud.resources.values()];
    site.cloud.resources.clear();
    site.cloud.unreadable.add('server');
    await states();
    site.cloud.unreadable.clear();
    const { placeId } = site.cloud;
    site.cloud.placeId = 'another';
    await states();
    site.cloud.placeId = placeId;
    site.put(...resources);
    expect(await states()).toEqual({ [DEMO]: 'live' });
  });

  it('is forgotten with its last resource, and no Cluster of another project is stored', async () => {
    const { site, states, readState } = await startVanished({});
    await states();
    expect(readState().clusterObjects).toEqual([
      { object: 'ci/demo', state: 'active', names: [DEMO, 'demo', 'ci/demo'] },
    ]);
    site.cloud.resources.clear();
    await states();
    expect(readState().clusterObjects).toBeUndefined();
  });

  it('has one record, however many namespaces have used its name', async () => {
    const jobs = [1, 2, 3].map((job) => clusterObject(`job-${job}/demo`));
    const { objects, states, readState } = await startSite(upstream('demo', 9), jobs);
    await states();
    for (const job of jobs) objects.remove(job);
    expect([await states(), await states()]).toEqual([{ demo: 'live' }, { demo: 'live' }]);
    expect(readState().clusterObjects).toHaveLength(1);
  });
});

describe('the source is unreadable, and nothing is destroyed,', () => {
  const answer = (ending: string, reply: SimReply) => (management) =>
    management.front.middleware.push(({ url }, next) => (url.pathname.endsWith(ending) ? reply : next()));
  const refuse = (ending: string, status: number) => answer(ending, buildRefusal(status, 'No'));
  const hideDefinitions = answer('/apis', json(200, { groups: [] }));

  it.each([
    ['another management cluster answers', (one) => (one.cluster.uid = randomUUID()), 'is not the management cluster'],
    ['it cannot be identified', refuse('/kube-system', 403), 'may not get the namespace kube-system'],
    ['Cluster API is not installed', hideDefinitions, 'has no definition of clusters.cluster.x-k8s.io'],
    ['the version is no longer served', refuse('/clusters', 404), 'HTTP 404'],
    ['the Clusters may not be listed', refuse('/clusters', 403), 'HTTP 403'],
    ['the Machines may not be listed', refuse('/machines', 403), 'HTTP 403'],
  ])('if %s', async (_, breakIt, message) => {
    const { site, management, states } = await startSite(upstream(LOST, 9), [upstreamMachine('ci/m', 'demo')]);
    expect(await states()).toEqual({ [LOST]: 'marked' });
    breakIt(management);
    const { code, report } = await site.sweep();
    expect([code, report.targets[0].errors, site.cloud.writes]).toEqual([1, [expect.stringContaining(message)], []]);
  });
});

describe('on the simulated clouds, only the Cluster API cluster without a Cluster is due:', () => {
  it('OpenStack, beside a cluster with the same name, a moved one and OpenShift', async () => {
    const { site: openstack, make } = await runningUpstream();
    make('team2');
    const machine = upstreamMachine('new/m', 'shop', make('old', 'shop').providerId);
    const objects = [clusterObject('team1/demo'), clusterObject('new/shop'), machine];
    const { site } = await startSite([], objects, { target: { provider: 'openstack' } });
    expect((await site.sweep(['--dry-run'], openstack.io)).states).toEqual({
      'team1-demo': 'live',
      'team2-demo': 'would-mark',
      'old-shop': 'live',
      'prod-9fz4w': 'not-due',
    });
  });

  it('Azure, beside plain AKS and an OpenShift cluster that was installed with Cluster API', async () => {
    const azure = new Subscription();
    for (const name of ['shop', 'lost-x7k2p']) {
      const group = azure.group(name, ownedByCapz(name));
      addUpstreamCluster({ name, group, network: group });
    }
    addCluster(azure.cloud, { id: A, release: 19, workers: 0, createdAt: azure.createdAt });
    azure.aks('plain');
    const { site } = await startSite([], [clusterObject('team1/shop')], { target: { provider: 'azure' } });
    const io = { providers: [azureAt(azure.front)], env: { ...site.env, ...ENV } };
    expect((await site.sweep(['--dry-run', ...FLAGS], io)).states).toEqual({
      shop: 'live',
      'lost-x7k2p': 'would-mark',
      [A]: 'not-due',
      plain: 'live',
    });
  });
});
