// A running cluster on a simulated cloud, with an API server that has no socket, so that the virtual clock can run both.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { type KubeObject, openshift, persistentVolume } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor, SimulatedKubernetes } from '../../simulators/kubernetes/server.ts';
import { Front } from '../../simulators/shared/server.ts';
import { HttpClient } from '../../src/net/http.ts';
import { untilAborted } from '../../src/plugin/index.ts';
import type { Cloud } from '../guards/table-cloud.ts';
import { CLOUDS, type Cluster, ID, OLD, Site } from '../guards/table-site.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

export const KEEP_TAG = 'cloudreap-keep';

/** The virtual clock cannot see an import, and would run ahead to a time limit while code is loaded. */
export async function loadEverything(): Promise<void> {
  await Promise.all([
    ...Object.values(import.meta.glob('../../src/cli/commands/*/run.ts')).map((load) => load()),
    ...CLOUDS.map(({ entry }) => entry.load()),
    import('../../src/config/config.ts'),
    import('../../src/files/yaml.ts'),
    import('../../src/kubernetes/teardown-kubeconfigs.ts'),
    import('../../src/sweeper/config-guards.ts'),
    import('@kubernetes/client-node'),
  ]);
}

/** Declares a test that runs on the virtual clock. */
export function check(title: string, work: () => Promise<void>, tags: string[] = []): void {
  it(title, { tags }, async () => {
    expect.hasAssertions();
    await onVirtualClock(work);
  });
}

/** Declares such a test that repeats a run with a kill after each write, which takes long. */
export function checkEachKill(title: string, work: () => Promise<void>): void {
  check(title, work, ['long']);
}

const servers = new Map<string, ApiServer>();

export class ApiServer {
  readonly cluster: SimulatedKubernetes;
  readonly front: Front;
  readonly url = `http://127.0.0.1:${6443 + servers.size}`;
  state: 'up' | 'refusing' | 'hanging' = 'up';

  constructor(objects: KubeObject[]) {
    this.cluster = new SimulatedKubernetes(objects);
    this.front = new Front(this.cluster);
    servers.set(this.url, this);
    const spy = vi
      .spyOn(HttpClient, 'createStandalone')
      .mockReturnValue({ request: send, close: async () => {} } as any);
    onTestFinished(() => {
      servers.clear();
      spy.mockRestore();
    });
  }

  writeKubeconfig(path: string, user?: object): string {
    mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(path, kubeconfigFor({ server: this.url }, user));
    return path;
  }
}

async function send({ method, url: text, headers, signal }) {
  const url = new URL(text);
  const { state, front } = servers.get(url.origin);
  if (state === 'refusing') throw new Error('connection refused');
  const reply = await untilAborted(
    state === 'up' ? front.answer({ method, url, headers, body: '' }) : new Promise(() => {}),
    signal,
  );
  return { headers: {}, ...(reply as object) };
}

export class Scene {
  readonly cloud: Cloud;
  readonly site: Site;
  readonly cluster: Cluster;
  readonly api: ApiServer;
  readonly kubeconfig: string;
  /** Both lie outside any resource group of the cluster. The second has another controller name than the cluster's id. */
  readonly retained: string;
  readonly disposable: string;

  constructor(cloud: Cloud, controllerName = 'kubernetes') {
    this.cloud = cloud;
    this.site = new Site(cloud);
    this.site.configure({ live: [] });
    this.cluster = this.site.addCluster({ power: 'running' });
    this.api = this.serve(this.cluster);
    this.retained = this.addVolume('orders', ID, 'Retain');
    this.disposable = this.addVolume('cache', controllerName, 'Delete');
    this.kubeconfig = this.api.writeKubeconfig(join(this.site.dir, 'install', 'auth', 'kubeconfig'));
    const metadata = { clusterName: 'ci-a', infraID: ID, [cloud.entry.name]: {} };
    writeFileSync(join(this.site.dir, 'install', 'metadata.json'), JSON.stringify(metadata));
  }

  serve({ id, machines }: Cluster): ApiServer {
    return new ApiServer(
      openshift(
        id,
        machines.map((one) => [one.name, this.cloud.providerIdOf(one.id)] as const),
      ),
    );
  }

  addVolume(name: string, controllerName: string | undefined, policy?: string, api = this.api): string {
    const volume = this.site.project.addVolume(`pvc-${name}`, controllerName, OLD);
    if (policy) this.bind(`pvc-${name}`, volume, policy, api);
    return volume;
  }

  bind(name: string, volume: string, policy: string, api = this.api): void {
    const spec = { ...this.site.project.describeVolume(volume), persistentVolumeReclaimPolicy: policy };
    api.cluster.put([persistentVolume(name, spec, 'Bound')]);
  }

  destroy(flags: string[], io = {}) {
    return this.site.run(['destroy', ...flags, '--yes', ...this.site.simulation.flags], io);
  }

  /** The API server stops with the first request that takes something from a machine, as a real one does. */
  endApiWithMachines(): void {
    this.site.simulation.front.middleware.push((exchange, next) => {
      const { cloud, cluster } = this;
      if (cloud.detaches?.(exchange) || cluster.machines.some(({ id }) => cloud.deletesMachine(exchange, id)))
        this.api.state = 'refusing';
      return next();
    });
  }

  exists(id: string): boolean {
    return this.site.project.listIds().has(id);
  }

  expectDone({ code, output }: { code: number; output: string }): void {
    expect(this.cluster.listLeft(), output).toEqual([]);
    expect([this.exists(this.retained), this.exists(this.disposable), code], output).toEqual([true, false, 0]);
    expect(this.site.project.readTag(this.retained, KEEP_TAG), output).toBe('retained');
  }
}

/** Runs a destroy that is cut off from the cloud after this many writes. Gives false if it needed no more. */
export async function killAfter(scene: Scene, flags: string[], writes: number): Promise<boolean> {
  const { middleware } = scene.site.simulation.front;
  const controller = new AbortController();
  let left = writes;
  middleware.push(async (exchange, next) => {
    if (exchange.write && left-- <= 0) controller.abort(new Error('killed'));
    return exchange.write && controller.signal.aborted ? 'cut' : next();
  });
  await scene.destroy(flags, { signal: controller.signal });
  middleware.pop();
  return controller.signal.aborted;
}
