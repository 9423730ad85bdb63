// A filled cloud, and the ways to run the built program against it.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openshift, service } from '../../simulators/kubernetes/objects.ts';
import { startKubernetes } from '../../simulators/kubernetes/server.ts';
import { formatFlag } from '../../src/report/phrases.ts';
import { inScratchDir, runProgram, type Usage } from '../program.ts';
import { CLOUDS, type Cluster, type ServedCloud } from './clouds.ts';
import { fill, FIRST, type Shape } from './shapes.ts';

const LIBRARY = fileURLToPath(new URL('library.mjs', import.meta.url));
/** The figures are of CPU time and requests, so nothing is gained by waiting for the limiter. */
export const RATE = 100_000;

export type Cost = Usage & { requests: number };

export class Stage {
  readonly cloud: ServedCloud;
  readonly size: number;
  readonly cluster: Cluster;
  /** The first cluster's kubeconfig. */
  readonly kubeconfig: string;
  readonly #dir: string;

  constructor(cloud: ServedCloud, size: number, cluster: Cluster, kubeconfig: string, dir: string) {
    this.cloud = cloud;
    this.size = size;
    this.cluster = cluster;
    this.kubeconfig = kubeconfig;
    this.#dir = dir;
  }

  /** The flags with which a purge names one of the cloud's places. */
  toPlaceFlags(place: 'loose' | 'clusters'): string[] {
    const { places } = this.cloud;
    return [formatFlag(places.setting), places[place]];
  }

  toPath(name: string): string {
    return join(this.#dir, name);
  }

  /** Runs a command line that logs in to the cloud by flags. */
  run(...argv: string[]): Promise<Cost> {
    return this.runBuild(undefined, ...argv);
  }

  /** Like `run`, with the entry of another build. */
  runBuild(main: string | undefined, ...argv: string[]): Promise<Cost> {
    const { provider, settings, env } = this.cloud;
    const flags = Object.entries(settings).flatMap(([key, value]) => [formatFlag(key), String(value)]);
    return this.runBare([...argv, '--provider', provider, ...flags, '--rate', String(RATE)], env, main);
  }

  call(name: string, options: object = {}): Promise<Cost> {
    const { provider, settings, env } = this.cloud;
    const argv = [{ provider, settings, rate: { '*': RATE } }, name, options].map((value) => JSON.stringify(value));
    return this.runBare(argv, env, LIBRARY);
  }

  async runBare(argv: string[], env: Record<string, string>, main?: string): Promise<Cost> {
    const { log } = this.cloud.front;
    log.length = 0;
    return { ...(await runProgram(argv, env, { main })), requests: log.length };
  }

  count(pattern: RegExp): number {
    return this.cloud.listNames().filter((name) => pattern.test(name)).length;
  }

  /** Throws unless `work` deletes every resource whose name matches `gone`, and none that matches `kept`. */
  async expectDeletion(gone: RegExp, kept: RegExp, work: () => Promise<Cost>): Promise<Cost> {
    const before = [this.count(gone), this.count(kept)];
    if (before.includes(0)) throw new Error(`the cloud has nothing that matches ${gone}, or ${kept}`);
    const cost = await work();
    if (this.count(gone)) throw new Error(`${this.count(gone)} resources that match ${gone} are left`);
    if (this.count(kept) !== before[1]) throw new Error(`resources that match ${kept} were deleted`);
    return cost;
  }
}

export async function onStage<Value>(
  cloudName: string,
  shape: Shape,
  size: number,
  work: (stage: Stage) => Promise<Value>,
): Promise<Value> {
  const cloud = await CLOUDS[cloudName]();
  try {
    const cluster = await fill(cloud, shape, size);
    const objects = [...openshift(FIRST, cluster.nodes), ...cluster.persistentVolumes, service('web/front')];
    const { kubeconfig, close } = await startKubernetes(objects);
    return await inScratchDir((dir) => work(new Stage(cloud, size, cluster, kubeconfig, dir))).finally(close);
  } finally {
    await cloud.close();
  }
}
