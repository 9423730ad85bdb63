import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Agent, request } from 'undici';
import { upstreamNode } from '../simulators/kubernetes/objects.ts';
import { kubeconfigFor, SimulatedKubernetes } from '../simulators/kubernetes/server.ts';
import { SimulatedOpenStack } from '../simulators/openstack/index.ts';
import { makeCertificate } from '../simulators/shared/certificate.ts';
import { Front, listen } from '../simulators/shared/server.ts';
import { CINDER, provisioned } from '../test/controller/clouds.ts';
import { clusterPair, type Manifest, manifest, secret, toPlural } from '../test/controller/objects.ts';
import { installDefinitions } from '../test/controller/real.ts';
import { type ApiServer, startApiServer, tool } from '../test/lab/kubernetes/api-server.ts';
import { installChart } from '../test/lab/kubernetes/chart.ts';
import { amount, type Part } from './part.ts';
import { MAIN } from './program.ts';

const CLUSTERS = 1000;
const VOLUMES = 10;
const PER_NAMESPACE = 10;
const RECORD_INTERVAL = '2m';
const TICKS_PER_SECOND = 100;

/** kubectl limits its own rate, and would take minutes for this many objects. */
async function createAll(api: ApiServer, objects: Manifest[]): Promise<void> {
  const { token } = JSON.parse(readFileSync(api.adminKubeconfig, 'utf8')).users[0].user;
  const dispatcher = new Agent({ connect: { ca: api.ca } });
  const create = async (object: Manifest): Promise<void> => {
    const { apiVersion, kind, metadata } = object;
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    const url = `https://127.0.0.1:${api.port}/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${toPlural(kind)}`;
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const reply = await request(url, { method: 'POST', headers, body: JSON.stringify(object), dispatcher });
    const text = await reply.body.text();
    if (reply.statusCode !== 201) throw new Error(text);
  };
  await new PQueue({ concurrency: 8 }).addAll(objects.map((object) => () => create(object)));
  await dispatcher.close();
}

/** Each cluster has an API of its own, under its own path of one TLS server, and all share one OpenStack project. */
async function follow(count: number) {
  const api = await startApiServer();
  const simulator = new SimulatedOpenStack();
  const cloud = new Front(simulator);
  const workloads = new Map<string, { api: SimulatedKubernetes; reads: number }>();
  const { ca, cert, key } = makeCertificate();
  const servers = await Promise.all([
    listen(cloud),
    listen(
      {
        async answer({ url, ...rest }) {
          const [, name, path] = /^\/([^/]+)(.*)/.exec(url.pathname);
          const workload = workloads.get(name);
          if (path.endsWith('/persistentvolumes')) workload.reads++;
          return workload.api.handle({ ...rest, url: new URL(path + url.search, url) });
        },
      },
      { cert, key },
    ),
  ]);
  const env = simulator.env(servers[0].url);
  const login = { auth_url: env.OS_AUTH_URL, username: 'demo', password: env.OS_PASSWORD, project_name: 'demo' };
  const clouds = JSON.stringify({ clouds: { openstack: { auth: login } } });
  const namespaces = Array.from({ length: count / PER_NAMESPACE }, (_, index) => `team${index}`);
  const objects = Array.from({ length: count }, (_, index) => {
    const [namespace, name] = [namespaces[index % namespaces.length], `cluster${index}`];
    const volumes = Array.from({ length: VOLUMES }, () => provisioned(CINDER, randomUUID(), 'Delete'));
    const node = upstreamNode(name, `openstack:///${randomUUID()}`, namespace, name);
    workloads.set(name, { api: new SimulatedKubernetes([node, ...volumes]), reads: 0 });
    const value = kubeconfigFor({ server: `${servers[1].url}/${name}`, 'certificate-authority-data': btoa(ca) });
    const spec = { identityRef: { name: 'login', cloudName: 'openstack' } };
    const { cluster, infra } = clusterPair(`${namespace}/${name}`, 'OpenStackCluster', spec);
    // Real objects are mostly status and other tools' annotations.
    infra.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'x'.repeat(8000) };
    return [cluster, infra, secret(`${namespace}/${name}-kubeconfig`, { value })];
  });
  let child: ReturnType<typeof spawn> | undefined;
  try {
    await installDefinitions(api);
    const token = await installChart(api, { mode: 'controller' });
    await createAll(
      api,
      namespaces.map((name) => manifest('Namespace', name)),
    );
    await createAll(api, [
      ...namespaces.map((name) => secret(`${name}/login`, { 'clouds.yaml': clouds })),
      ...objects.flat(),
    ]);

    const args = [MAIN, 'controller', '--listen', '0', '--record-interval', RECORD_INTERVAL];
    child = spawn(process.execPath, args, { env: { KUBECONFIG: api.kubeconfig(token) } });
    const [line] = await once(createInterface(child.stderr), 'line');
    const readMetrics = async (): Promise<string> => (await fetch(`${JSON.parse(line).url}/metrics`)).text();
    const readProcess = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
    const readCpuSeconds = (): number => {
      const [user, system] = readProcess('stat').split(' ').slice(13, 15).map(Number);
      return (user + system) / TICKS_PER_SECOND;
    };
    while (!(await readMetrics()).includes(`clusters{mode="live"} ${count}\n`)) await sleep(2000);
    const settled = { requests: cloud.log.length, cpuSeconds: readCpuSeconds() };
    for (const workload of workloads.values()) workload.reads = 0;
    while ([...workloads.values()].some(({ reads }) => !reads)) await sleep(2000);
    const failing = /record_failing\{.*/.exec(await readMetrics());
    if (failing) throw new Error(`a cluster was not recorded: ${failing[0]}`);
    const reads = [...workloads.values()].reduce((sum, workload) => sum + workload.reads, 0);
    return {
      peakMb: (Number(/VmHWM:\s*(\d+)/.exec(readProcess('status'))[1]) * 1024) / 1e6,
      startSeconds: settled.cpuSeconds,
      readMs: ((readCpuSeconds() - settled.cpuSeconds) * 1000) / reads,
      cloudRequests: cloud.log.length - settled.requests,
    };
  } finally {
    child?.kill('SIGKILL');
    await Promise.all([api.stop(), ...servers.map((server) => server.close())]);
  }
}

export const controller: Part = {
  name: 'controller',
  about: `running clusters with ${VOLUMES} volumes each, on a real kube-apiserver, until each has been read again`,
  async lacks() {
    if (!existsSync('/proc/self/status')) return 'it needs Linux';
    try {
      return void ['kube-apiserver', 'helm'].map(tool);
    } catch (error) {
      return (error as Error).message;
    }
  },
  async *measure() {
    // Both runs mostly wait for the record interval, so they share that time.
    const [small, large] = await Promise.all([follow(CLUSTERS / 10), follow(CLUSTERS)]);
    const { peakMb, cloudRequests, startSeconds, readMs } = large;
    const clusters = `${amount(CLUSTERS)} clusters`;
    yield { name: `${clusters}: memory`, value: peakMb, unit: 'MB', must: 'under', limit: 300 };
    yield {
      name: `cloud requests while nothing changes (${amount(readMs, 'ms')} a read)`,
      value: cloudRequests,
      must: 'at most',
      limit: 0,
    };
    yield {
      name: `${clusters}: CPU to record and scan each once`,
      value: startSeconds,
      unit: 's',
      must: 'at most',
      limit: 12 * small.startSeconds,
      basis: `12 x the ${amount(small.startSeconds, 's')} for a tenth`,
    };
  },
};
