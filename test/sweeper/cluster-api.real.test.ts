// The live source clusterApi on a real API server, with a token that has only the chart's rights. The tests follow one
// management cluster from before Cluster API is installed, so they run in order.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type ApiServer, startApiServer } from '../lab/kubernetes/api-server.ts';
import { installChart } from '../lab/kubernetes/chart.ts';
import { Site, upstream } from './support.ts';

const GROUP = 'cluster.x-k8s.io';
const SETTINGS = { state: { kubernetes: {} }, live: [{ clusterApi: {} }] };
const list = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

let api: ApiServer;
let token: string;

beforeAll(async () => {
  api = await startApiServer();
  token = await installChart(api, { config: JSON.stringify(SETTINGS) });
  await api.kubectl(['create', 'namespace', 'ci']);
});
afterAll(() => api?.stop());

/** Each site has its own target, and so its own state. */
function siteWith(name: string, ids: string[]) {
  const sweep = { grace: 0, ttl: '1000h', dueIfUnknown: true };
  const site = new Site(
    ids.flatMap((id) => upstream(id, 9)),
    { ...SETTINGS, target: { name }, sweep },
  );
  site.env.KUBECONFIG = api.kubeconfig(token);
  return site;
}

/** Defines Cluster API's kinds in two versions, of which only one is served. */
async function serveVersion(served: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = ['v1beta1', 'v1beta2'].map((name) => ({
    name,
    schema,
    served: name === served,
    storage: name === served,
  }));
  const definitions = ['Cluster', 'Machine', 'MachinePool'].map((kind) => {
    const plural = `${kind.toLowerCase()}s`;
    const spec = { group: GROUP, scope: 'Namespaced', names: { kind, plural }, versions };
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${GROUP}` },
      spec,
    };
  });
  await api.kubectl(['apply', '-f', '-'], list(definitions));
  await api.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  await expect
    .poll(() => api.kubectl(['get', '--raw', `/apis/${GROUP}/${served}`]), { timeout: 60_000 })
    .toContain('machinepools');
  await api.kubectl(['api-resources']);
}

const toObject = (version: string, kind: string, name: string, spec = {}) => ({
  apiVersion: `${GROUP}/${version}`,
  kind,
  metadata: { name, namespace: 'ci', finalizers: kind === 'Cluster' ? [`cluster.${GROUP}`] : [] },
  spec,
});
const create = (...objects: object[]) => api.kubectl(['create', '--validate=false', '-f', '-'], list(objects));
const patch = (name: string, change: object) =>
  api.kubectl(['patch', '-n', 'ci', 'cluster', name, '--type=merge', '-p', JSON.stringify(change)]);
const startDeleting = (name: string) => api.kubectl(['delete', '-n', 'ci', 'cluster', name, '--wait=false']);
const removeFinalizers = (name: string) => patch(name, { metadata: { finalizers: [] } });

it('destroys nothing before Cluster API is installed', async () => {
  const { code, states, report } = await siteWith('bare', ['ci-a']).sweep();
  expect([code, states]).toEqual([1, { 'ci-a': 'unknown' }]);
  expect(report.targets[0].errors).toEqual([expect.stringContaining('it is not a management cluster')]);
});

it('reads every page of v1beta1, and goes on when only v1beta2 is served', async () => {
  await serveVersion('v1beta1');
  const fillers = Array.from({ length: 500 }, (_, index) => toObject('v1beta1', 'Cluster', `filler-${index}`));
  const machine = toObject('v1beta1', 'Machine', 'm', { clusterName: 'last', providerID: 'openstack:///ci-renamed' });
  await create(...fillers, toObject('v1beta1', 'Cluster', 'last'), machine);
  const ids = ['ci-last', 'ci-renamed', 'ci-lost'];
  const expected = { 'ci-last': 'live', 'ci-renamed': 'live', 'ci-lost': 'marked' };
  expect((await siteWith('old', ids).sweep()).states).toEqual(expected);
  await serveVersion('v1beta2');
  const site = siteWith('new', ids);
  expect((await site.sweep()).states).toEqual(expected);
  expect(await site.sweep()).toMatchObject({ code: 0, states: { ...expected, 'ci-lost': 'destroyed' } });
});

it('spares a cluster that was moved between two passes, and destroys one whose deletion was forced', async () => {
  await create(toObject('v1beta2', 'Cluster', 'moved'), toObject('v1beta2', 'Cluster', 'stuck'));
  await startDeleting('stuck');
  const site = siteWith('move', ['ci-moved', 'ci-stuck']);
  expect((await site.sweep()).states).toEqual({ 'ci-moved': 'live', 'ci-stuck': 'live' });

  await removeFinalizers('stuck');
  // These are the steps of clusterctl move on the source.
  await patch('moved', { spec: { paused: true } });
  await patch('moved', { metadata: { annotations: { [`clusterctl.${GROUP}/delete-for-move`]: '' } } });
  await startDeleting('moved');
  await removeFinalizers('moved');
  await api.kubectl(['delete', 'configmap', 'cloudreap-state-move']);

  await site.sweep();
  expect(await site.sweep()).toMatchObject({ code: 0, states: { 'ci-moved': 'live', 'ci-stuck': 'destroyed' } });
  expect(site.cloud.keys()).toEqual(['network/ci-moved', 'server/ci-moved']);
});

it("destroys nothing once the source's rights are gone", async () => {
  const site = siteWith('denied', ['ci-lost']);
  expect((await site.sweep()).states).toEqual({ 'ci-lost': 'marked' });
  await installChart(api, { config: readFileSync('deploy/base/config.yaml', 'utf8') });
  await expect.poll(async () => (await site.sweep(['--dry-run'])).code, { timeout: 60_000 }).toBe(1);
  expect([(await site.sweep()).code, site.cloud.writes]).toEqual([1, []]);
});
