import { PassThrough, Writable } from 'node:stream';
import { openstack } from '../../../providers/openstack/entry.ts';
import { type Settings, SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { seedSite } from '../../../simulators/openstack/producers.ts';
import { type Exchange, Front } from '../../../simulators/shared/server.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import { afterScans } from '../../support/after-scans.ts';
import { inProcess, latency, runCommand } from '../../support/in-process.ts';

export const A = 'ci-a-x7k2p';
export const OTHER = 'prod-9fz4w';

/** A simulated project with a network of the user's, in which things change while cluster A is destroyed. */
export class Project {
  readonly cloud: SimulatedOpenStack;
  readonly front: Front;
  readonly seed;
  readonly site;
  #provider: ProviderEntry;
  /** How many of the changes that were set up have not happened yet. */
  #pending = 0;

  constructor(settings: Partial<Settings> = {}) {
    this.cloud = new SimulatedOpenStack(settings);
    this.front = new Front(this.cloud);
    this.front.middleware.push(latency(() => 20));
    this.seed = this.cloud.seed({ ageMs: 86_400_000 });
    this.site = seedSite(this.seed, { network: 'team', subnet: 'team', router: 'team' });
    this.#provider = inProcess(openstack, this.front);
  }

  afterTheScan(change: () => unknown) {
    this.#provider = afterScans(this.#provider, this.#once(change));
  }

  /** Just after the cloud has answered the first request that fits. */
  after(fits: (exchange: Exchange) => boolean, change: () => unknown) {
    const once = this.#once(change);
    this.front.middleware.push((exchange, next) => next().finally(() => fits(exchange) && once()));
  }

  /** The streams of a person who makes a change while the prompt waits, and then agrees. */
  atThePrompt(change: () => unknown) {
    const stdin = Object.assign(new PassThrough(), { isTTY: true });
    const answer = this.#once(() => [change(), stdin.write(`${A}\n`)]);
    const write = (text, _encoding, done) => {
      if (String(text).includes('to go ahead')) answer();
      done();
    };
    return { stdin, stderr: Object.assign(new Writable({ write }), { isTTY: true }) };
  }

  async destroy(flags = ['--yes', '--format', 'json'], streams = {}) {
    const io = { providers: [this.#provider], env: this.cloud.env('http://127.0.0.1:5000'), ...streams };
    const run = await runCommand(['destroy', '--cluster-id', A, ...flags], io);
    if (this.#pending) throw new Error('the moment for a change never came');
    return { ...run, report: flags.includes('json') ? JSON.parse(run.stdout) : undefined };
  }

  /** The names of those that no longer exist. */
  lostOf(rows: Record<string, { id: string }>) {
    const now = this.cloud.snapshot();
    return Object.keys(rows).filter((name) => !now.has(rows[name].id));
  }

  #once(change: () => unknown) {
    let isDone = false;
    this.#pending++;
    return () => {
      if (isDone) return;
      isDone = true;
      this.#pending--;
      change();
    };
  }
}
