// Runs commands against a scene, in the same way for the recorder and for the tests. It needs no test runner.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { providers as builtIn } from '../../../providers/index.ts';
import { kubeconfigFor, SimulatedKubernetes } from '../../../simulators/kubernetes/server.ts';
import { Front, type Listening, listen, type Simulator } from '../../../simulators/shared/server.ts';
import { inProcess, runCommand } from '../../support/in-process.ts';
import { EPOCH, onVirtualClock, pause } from '../../support/virtual-clock.ts';
import { SCENES } from './scenes.ts';

/** The folder in which the recorder worked. Plans name their other files by absolute paths below it. */
export const RECORDED_DIR = '/tmp/cloudreap-fixtures';

export interface WorldOptions {
  provider: string;
  dir: string;
  /** How long after the scene was built the work starts. */
  laterMs?: number;
  /** Kubernetes and webhooks are reached through sockets, which need real timers. */
  usesSockets?: boolean;
}

export type World = Awaited<ReturnType<typeof buildWorld>>;

export async function inWorld<Value>(options: WorldOptions, work: (world: World) => Promise<Value>): Promise<Value> {
  const { laterMs = 0, usesSockets } = options;
  if (!usesSockets) {
    return onVirtualClock(async () => {
      const world = await buildWorld(options);
      // A pause of 20 minutes or more would be taken for a deadline.
      for (let waited = 0; waited < laterMs; waited += 60_000) await pause(60_000);
      return work(world);
    });
  }
  const world = await onVirtualClock(() => buildWorld(options));
  return withDateFrom(EPOCH + laterMs, () => work(world)).finally(world.close);
}

async function buildWorld({ provider, dir }: WorldOptions) {
  const scene = await SCENES[provider]();
  const front = new Front(scene.simulator);
  const providers = builtIn.map((entry) => inProcess(entry, front));
  const seeded: string[] = scene.listKeys();
  const servers: Listening[] = [];
  mkdirSync(dir, { recursive: true });

  function write(name: string, content: object | string) {
    writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
  }

  async function serve(kubeconfig: string, simulator: Simulator) {
    const server = await listen(new Front(simulator));
    servers.push(server);
    write(kubeconfig, kubeconfigFor({ server: server.url }));
  }

  function runPlain(argv: string[], env: object = {}) {
    return runCommand(argv, { providers, cwd: dir, env: { ...scene.env, XDG_STATE_HOME: dir, USER: 'ada', ...env } });
  }

  return {
    ...scene,
    provider,
    dir,
    front,
    flags: scene.settings.armEndpoint ? ['--arm-endpoint', scene.settings.armEndpoint] : [],
    write,
    serve,
    runPlain,
    async run(argv: string[], env?: object) {
      const { code, stdout, stderr } = await runPlain([...argv, '--format', 'json'], env);
      return { code, output: stderr + stdout.slice(0, 4000), report: JSON.parse(stdout) };
    },
    /** Starts a webhook that answers with `status`. */
    async serveWebhook(status: number) {
      const notices: { event: string }[] = [];
      const server = await listen({
        async answer({ body }) {
          notices.push(JSON.parse(body));
          return { status };
        },
      });
      servers.push(server);
      return { url: server.url, notices };
    },
    /** Starts a cluster's API server, and writes `<id>.kubeconfig`. */
    async serveCluster(id: string) {
      const cluster = new SimulatedKubernetes(scene.kubernetes[id]);
      Object.assign(cluster, { uid: `uid-of-${id}` });
      await serve(`${id}.kubeconfig`, cluster);
      return cluster;
    },
    /** Gives the simulator's keys of what was seeded and is now gone. */
    listRemoved() {
      const left = new Set(scene.listKeys());
      return seeded.filter((key) => !left.has(key)).sort();
    },
    listWrites: () => front.log.filter((request) => request.write).map(({ method, url }) => `${method} ${url.href}`),
    close: () => Promise.all(servers.map((server) => server.close())),
  };
}

/** Moves `Date` to `start`, from where it runs on in real time. */
async function withDateFrom<Value>(start: number, work: () => Promise<Value>): Promise<Value> {
  const RealDate = Date;
  const offset = start - RealDate.now();
  const now = () => RealDate.now() + offset;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    get: (target, key) => (key === 'now' ? now : target[key]),
  });
  try {
    return await work();
  } finally {
    globalThis.Date = RealDate;
  }
}
