// The controller on a real kube-apiserver, with a token that has only the rights that the Helm chart grants.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { until } from '../daemon/process.ts';
import { type ApiServer, startApiServer } from '../lab/kubernetes/api-server.ts';
import { installChart } from '../lab/kubernetes/chart.ts';
import { putObjects } from '../lab/kubernetes/objects.ts';
import { relayTo } from '../lab/kubernetes/relay.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { MAIN } from '../support/cli.ts';
import { runCommand } from '../support/in-process.ts';
import { onAzure, onOpenStack, onVsphere, type TestCloud } from './clouds.ts';
import { FINALIZER, providerFinalizer } from './objects.ts';
import { installDefinitions, RealCluster } from './real.ts';

let api: ApiServer;
let token: string;

beforeAll(async () => {
  api = await startApiServer();
  await installDefinitions(api);
  token = await installChart(api, { mode: 'controller' });
});
afterAll(() => api?.stop());

async function addCluster(cloud: TestCloud, path: string, isRealWorkload = false) {
  const [namespace, name] = path.split('/');
  const estate = await cloud.addCluster(namespace, name);
  if (isRealWorkload) await putObjects(api, estate.workload);
  const cluster = new RealCluster(api, path, estate);
  onTestFinished(() => cluster.stop());
  return cluster.create(isRealWorkload ? readFileSync(api.adminKubeconfig, 'utf8') : undefined);
}

async function expectCleanup(cloud: TestCloud, prefix: string, isRealWorkload = false) {
  const namespaces = [`${prefix}-team1`, `${prefix}-team2`];
  const demo = await addCluster(cloud, `${namespaces[0]}/demo`, isRealWorkload);
  const namesake = await addCluster(cloud, `${namespaces[1]}/demo`);
  // The control plane's object has gone already. Finding that out takes a right of its own.
  const controlPlaneRef = { apiGroup: 'controlplane.cluster.x-k8s.io', kind: 'KamajiControlPlane', name: 'demo' };
  const patch = ['patch', '--type=merge', '--patch', JSON.stringify({ spec: { controlPlaneRef } }), '-f', '-'];
  await api.kubectl(patch, JSON.stringify(demo.cluster));
  const flags = ['controller', ...cloud.flags, ...namespaces.flatMap((one) => ['--namespace', one])];
  const io = { providers: [cloud.provider], env: { KUBECONFIG: api.kubeconfig(token), ...cloud.env } };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());

  const first = await runCommand([...flags, '--once'], io);
  expect(first.code, first.stdout + first.stderr).toBe(0);
  const running = runCommand([...flags, '--listen', '0'], { ...io, signal: stop.signal });
  const before = await cloud.listIds();
  await demo.delete();
  const withoutMachines = await cloud.listIds();
  const described = await until(
    async () => /WaitingForProvider.*|Cleanup(Failed|Blocked).*/.exec(await demo.describe()),
    1000,
  );
  expect(described[0]).toMatch(/^WaitingForProvider/);
  const after = await cloud.listIds();
  expect(demo.estate.leftovers.filter((id) => !before.has(id) || after.has(id))).toEqual([]);
  expect([...withoutMachines].filter((id) => !after.has(id) && !demo.estate.leftovers.includes(id))).toEqual([]);
  expect(await demo.listFinalizers()).toEqual([providerFinalizer(demo.estate.kind), FINALIZER]);
  expect(await cloud.readKeepTag(demo.estate.retained)).toBe('retained');

  await demo.finishProvider();
  await until(async () => !(await demo.read()), 1000);
  if (demo.estate.kind !== 'OpenStackCluster') expect(await demo.read(demo.estate.login[0])).toBeUndefined();
  expect([await cloud.listIds(), await namesake.listFinalizers()]).toEqual([
    after,
    expect.arrayContaining([FINALIZER]),
  ]);
  stop.abort();
  const { code, stderr } = await running;
  expect([code, stderr.match(/.*"level":"(warn|error)","time":"[^"]*","(object|kind|error)".*/g)]).toEqual([0, null]);

  expect((await runCommand([...flags, '--remove-finalizers'], io)).stdout).toContain('finalizers of 1 object');
  expect(await namesake.listFinalizers()).toEqual([providerFinalizer(namesake.estate.kind)]);
  expect((await namesake.read(namesake.estate.login[0])).metadata.finalizers).toBeUndefined();
}

it("on the lab, deletes a cluster's leftovers beside its provider, and nothing else", () =>
  onLab((backend) => expectCleanup(onOpenStack(backend), 'openstack', true)));

it('does the same on the Azure simulator', () => expectCleanup(onAzure(), 'azure'));

it('does the same on the vSphere simulator', () => expectCleanup(onVsphere(), 'vsphere'));

it('a standby takes over from a leader that has lost the API server, which later returns as a standby', async () => {
  const relay = await relayTo(api.port);
  async function startReplica(port?: number) {
    const args = [MAIN, 'controller', '--listen', '0', '--namespace', 'replicas'];
    const child = spawn(process.execPath, args, { env: { KUBECONFIG: api.kubeconfig(token, port) } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [line] = await once(createInterface(child.stderr), 'line');
    const get = (path: string) => fetch(JSON.parse(line).url + path);
    await until(async () => (await get('/readyz')).ok, 500);
    const isLeader = async () => (await (await get('/metrics')).text()).includes('\ncloudreap_controller_leader 1');
    return { child, isLeader };
  }
  const first = await startReplica(relay.port);
  await until(first.isLeader, 500);
  const second = await startReplica();
  expect(await second.isLeader()).toBe(false);

  relay.cut();
  // A cluster without a volume or a Service needs no cloud.
  const estate = { ...(await onVsphere().addCluster('replicas', 'demo')), workload: [] };
  const demo = await new RealCluster(api, 'replicas/demo', estate).create();
  onTestFinished(() => demo.stop());
  await until(second.isLeader, 500);
  expect(await first.isLeader()).toBe(false);
  await until(async () => (await demo.listFinalizers()).includes(FINALIZER), 1000);

  relay.restore();
  second.child.kill('SIGTERM');
  expect(await once(second.child, 'exit')).toEqual([0, null]);
  await until(first.isLeader, 500);
  // The first replica's watches have to catch up with the outage before it can see this.
  await api.kubectl(['label', '--overwrite', '-f', '-', 'cloudreap-cleanup=shadow'], JSON.stringify(demo.cluster));
  await until(async () => !(await demo.listFinalizers()).includes(FINALIZER), 1000);
});
