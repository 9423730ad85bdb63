// A management cluster, its workload clusters and one cloud, all without a socket, so that the virtual clock runs them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { kubeconfigFor, SimulatedKubernetes } from '../../simulators/kubernetes/server.ts';
import { Front, type Middleware } from '../../simulators/shared/server.ts';
import * as server from '../../src/daemon/server.ts';
import { HttpClient } from '../../src/net/http.ts';
import { untilAborted } from '../../src/plugin/index.ts';
import { loadEverything } from '../ask/support.ts';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { scratchDir } from '../support/cli.ts';
import { runCommand } from '../support/in-process.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { type Estate, onAzure, onOpenStack, onVsphere, type TestCloud } from './clouds.ts';
import { SimulatedManagement } from './management.ts';
import { clusterPair, FINALIZER, LIVE, machine, type Manifest, providerFinalizer, secret } from './objects.ts';

export const MINUTE = 60_000;
const MANAGEMENT = 'http://127.0.0.1:6443';

export const CLOUDS = {
  OpenStack: async () => onOpenStack(await simulatedBackend({ buildMs: 0 })),
  Azure: async () => onAzure(),
  vSphere: async () => onVsphere(),
};

beforeAll(loadEverything);

/** Declares a test that runs on the virtual clock. */
export function check<Cloud extends TestCloud>(
  title: string,
  open: () => Promise<Cloud>,
  work: (world: World<Cloud>) => Promise<void>,
): void {
  it(title, async () => {
    expect.hasAssertions();
    await onVirtualClock(async () => work(new World(await open())));
  });
}

type EstateOf<Cloud extends TestCloud> = Awaited<ReturnType<Cloud['addCluster']>>;

export class World<Cloud extends TestCloud = TestCloud> {
  readonly cloud: Cloud;
  readonly management = new SimulatedManagement();
  readonly front = new Front(this.management);
  /** The routes of each controller that has been started. */
  readonly routes: server.Routes[] = [];
  /** Whether a request to the management cluster with this token is refused, as in an outage. */
  isCutOff = (_token: string) => false;
  readonly dir = scratchDir();
  readonly #fronts = new Map([[MANAGEMENT, this.front]]);

  constructor(cloud: Cloud) {
    this.cloud = cloud;
    const reach = ({ url, headers }) => {
      const isRefused = url.startsWith(MANAGEMENT) && this.isCutOff(headers.authorization.replace('Bearer ', ''));
      if (isRefused) throw new Error('connection refused');
      return this.#fronts.get(new URL(url).origin);
    };
    const http = {
      request: async (request) => {
        const answer = reach(request).answer({ body: '', ...request, url: new URL(request.url) });
        const reply = await untilAborted(answer, request.signal);
        if (reply === 'cut') throw new Error('connection refused');
        return { headers: {}, ...reply };
      },
      readLines: async (request, onLine) =>
        reach(request) && this.management.watch(new URL(request.url), onLine, request.signal),
      close: async () => {},
    };
    const spies = [
      vi.spyOn(HttpClient, 'createStandalone').mockReturnValue(http as any),
      vi.spyOn(server, 'serve').mockImplementation(async (_address, routes) => {
        this.routes.push(routes);
        return { url: '', close: async () => {} };
      }),
    ];
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  }

  /** Adds a running cluster. The options other than `labels` are the cloud's. */
  async addCluster(path = 'team1/demo', { labels = LIVE, ...options }: Record<string, any> = {}) {
    const [namespace, name] = path.split('/');
    const estate = (await this.cloud.addCluster(namespace, name, options)) as EstateOf<Cloud>;
    const cluster = new Cluster(this, path, estate, labels);
    const url = `http://127.0.0.1:${6443 + this.#fronts.size}`;
    this.#fronts.set(url, cluster.apiFront);
    this.management.create(secret(`${path}-kubeconfig`, { value: kubeconfigFor({ server: url }) }));
    return cluster;
  }

  run(flags: string[], { token = 'the-token', env = {}, ...io }: Record<string, any> = {}) {
    const kubeconfig = join(this.dir, token);
    writeFileSync(kubeconfig, kubeconfigFor({ server: MANAGEMENT }, { token }));
    return runCommand(['controller', '--lease-namespace', 'cloudreap', ...this.cloud.flags, ...flags], {
      providers: [this.cloud.provider],
      env: { KUBECONFIG: kubeconfig, ...this.cloud.env, ...env },
      ...io,
    });
  }

  /** Makes one pass, which has to end with this exit code. */
  async once(exitCode = 0, flags: string[] = [], io = {}) {
    const result = await this.run(['--once', ...flags], io);
    expect(result.code, result.stdout + result.stderr).toBe(exitCode);
    return result;
  }

  /** Starts a replica, and gives it time to settle. */
  async start(flags: string[] = [], token = 'the-token') {
    const controller = new AbortController();
    const index = this.routes.length;
    const ended = this.run(flags, { token, signal: controller.signal });
    await pause(10_000);
    return {
      get: async (path: string) => this.routes[index].get(path)(),
      async stop() {
        controller.abort(new Error('stopped'));
        const result = await ended;
        expect(result.code, result.stderr).toBe(0);
        return result;
      },
    };
  }

  /** Calls `work`, and lists the ids that it removed from the cloud. */
  async listDeletedBy(work: () => Promise<unknown>): Promise<string[]> {
    const before = await this.cloud.listIds();
    await work();
    const after = await this.cloud.listIds();
    return [...before].filter((id) => !after.has(id)).sort();
  }

  listCloudWrites(): string[] {
    return this.cloud.front.log.filter(({ write }) => write).map(({ method, url }) => `${method} ${url.pathname}`);
  }
}

export class Cluster<Own extends Estate = Estate> {
  readonly estate: Own;
  readonly cluster: Manifest;
  readonly infra: Manifest;
  readonly machine: Manifest;
  readonly api: SimulatedKubernetes;
  readonly apiFront: Front;
  isApiUp = true;
  readonly #management: SimulatedManagement;

  constructor({ management }: World, path: string, estate: Own, labels: object) {
    this.#management = management;
    this.estate = estate;
    ({ cluster: this.cluster, infra: this.infra } = clusterPair(path, estate.kind, estate.spec, labels));
    this.machine = machine(`${path}-md-0`, this.cluster.metadata.name);
    this.api = new SimulatedKubernetes(estate.workload);
    this.apiFront = new Front(this.api);
    const refuseWhileDown: Middleware = async (_exchange, next) => (this.isApiUp ? next() : 'cut');
    this.apiFront.middleware.push(refuseWhileDown);
    management.create(...estate.login, this.cluster, this.infra, this.machine);
  }

  get leftovers(): string[] {
    return this.estate.leftovers.toSorted();
  }

  get finalizers(): string[] {
    return this.#management.get(this.infra)?.metadata.finalizers ?? [];
  }

  get isHeld(): boolean {
    return this.finalizers.includes(FINALIZER);
  }

  get exists(): boolean {
    return this.#management.get(this.infra) !== undefined;
  }

  /** Its Events so far, each as `Reason: message`. */
  get events(): string {
    const { name, namespace } = this.infra.metadata;
    return this.#management
      .list('Event')
      .filter(({ involvedObject }) => involvedObject.name === name && involvedObject.namespace === namespace)
      .map(({ reason, message }) => `${reason}: ${message}`)
      .join('\n');
  }

  annotate(annotations: object, object = this.infra): void {
    this.#management.patch(object, { metadata: { annotations } });
  }

  setPolicy(volume: string, persistentVolumeReclaimPolicy: string): void {
    const found: any = this.estate.workload.find(({ spec }: any) => spec?.csi?.volumeHandle === volume);
    this.api.put([{ ...found, spec: { ...found.spec, persistentVolumeReclaimPolicy } }]);
  }

  async removeMachines(): Promise<void> {
    this.isApiUp = false;
    if (!this.#management.get(this.machine)) return;
    await this.estate.removeMachines();
    this.#management.delete(this.machine);
  }

  /** Deletes the cluster in Cluster API's order, up to the point at which the infrastructure provider takes over. */
  async delete(): Promise<void> {
    this.#management.delete(this.cluster);
    await this.removeMachines();
    this.#management.delete(this.infra);
  }

  /** Ends the infrastructure provider's part. On vSphere and Azure, that lets go of the login. */
  finishProvider(): void {
    if (this.estate.kind !== 'OpenStackCluster') this.#management.delete(this.estate.login[0]);
    const finalizers = this.finalizers.filter((one) => one !== providerFinalizer(this.estate.kind));
    this.#management.patch(this.infra, { metadata: { finalizers } });
  }
}
