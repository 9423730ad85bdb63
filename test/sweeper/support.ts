import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { listen, type SimReply, type SimRequest } from '../../simulators/shared/server.ts';
import type { Resource } from '../../src/plugin/index.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';

export const HOUR = 3_600_000;
export const A = 'ci-a-x7k2p';
export const B = 'ci-b-m4n5q';

export const hoursAgo = (hours: number) => new Date(Date.now() - hours * HOUR).toISOString();

/** A network, and unless it is dead a server on it. `life` tells a later cluster's resources from an earlier one's. */
export function cluster(
  id: string,
  hours: number,
  { dead = false, life = '', labels = [] as string[] } = {},
): Resource[] {
  const facts = { of: id, createdAt: hoursAgo(hours) };
  const network = thing(`network/${id}${life}`, { ...facts, role: 'network' });
  const server = thing(`server/${id}${life}`, { ...facts, role: 'machine', labels, links: uses(network.key) });
  return dead ? [network] : [server, network];
}

/** The same, as Cluster API creates it. */
export const upstream = (...args: Parameters<typeof cluster>): Resource[] =>
  cluster(...args).map((resource) => ({ ...resource, producer: 'cluster-api' }));

/** Gives a function that moves the date. Timers keep their own pace. */
export function fakeDate() {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, advanceTimeDelta: 1 });
  onTestFinished(() => void vi.useRealTimers());
  return (hours: number) => void vi.setSystemTime(Date.now() + hours * HOUR);
}

/** A server that records what it is sent. Its `reply` can be replaced. */
export async function endpoint(reply: SimReply = { status: 200, body: 'ok' }) {
  const requests: SimRequest[] = [];
  const server = await listen({ answer: async (request) => (requests.push(request), made.reply) });
  onTestFinished(() => server.close());
  const made = { url: server.url, requests, reply, bodies: () => requests.map(({ body }) => JSON.parse(body)) };
  return made;
}

/** A memory cloud with a config and a state folder of its own. */
export class Site {
  readonly dir = scratchDir();
  readonly configPath = join(this.dir, 'config.yaml');
  readonly statePath = join(this.dir, 'state/cloudreap/targets/ci.json');
  readonly journalPath = join(this.dir, 'state/cloudreap/journal.jsonl');
  readonly env: Record<string, string> = { XDG_STATE_HOME: join(this.dir, 'state') };
  readonly cloud: MemoryCloud;

  constructor(resources: Resource[], config: Record<string, unknown> = {}) {
    this.cloud = new MemoryCloud(resources);
    this.configure(config);
  }

  configure({ sweep = {}, target = {}, ...top }: Record<string, any>) {
    const policy = { select: ['ci-*'], ttl: '8h', minAge: '1h', grace: '30m', ...sweep };
    const targets = [{ name: 'ci', provider: 'memory', sweep: policy, ...target }];
    writeFileSync(this.configPath, JSON.stringify({ targets, ...top }));
  }

  put(...resources: Resource[]) {
    for (const resource of resources) this.cloud.resources.set(resource.key, resource);
  }

  run(argv: string[], io = {}) {
    return cli([...argv, '--config', this.configPath], { providers: [this.cloud.entry], env: this.env, ...io });
  }

  async sweep(flags: string[] = [], io = {}) {
    const run = await this.run(['sweep', '--format', 'json', ...flags], io);
    if (!run.stdout) throw new Error(run.stderr);
    const report = run.json();
    return { ...run, report, states: Object.fromEntries(report.clusters.map(({ id, state }) => [id, state])) };
  }

  journal() {
    // Another process may be in the middle of the last line.
    const lines = existsSync(this.journalPath) ? readFileSync(this.journalPath, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }
}
