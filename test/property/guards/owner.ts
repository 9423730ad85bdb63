// An owner who protects a cluster while a run is tearing it down, and what the run must then leave.
import fc from 'fast-check';
import { Front, type Middleware } from '../../../simulators/shared/server.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import { afterScans } from '../../support/after-scans.ts';
import { inProcess, runCommand } from '../../support/in-process.ts';
import type { Removal } from '../harness/removals.ts';
import type { Bystander, Run } from '../harness/trial.ts';
import type { FleetCloud, FleetCluster, TagHolders } from './fleet.ts';

const FAR_FUTURE = '2030-01-31T18:00:00Z';
/** Between the scan that checks the guards and the request lie the step's own read and its place in a queue. */
const STEP_DELAY_MS = 3000;

interface Means {
  command?: string[];
  tag?: [name: string, value: string];
  /** Where the tag protects the whole cluster. */
  holders?: (keyof TagHolders)[];
  /** What a destroy that names the cluster does about it, where that is the same for all of the cluster. */
  ifNamed?: 'obeys' | 'warns';
}

const ANYWHERE: Means['holders'] = ['volume', 'network', 'machine'];

export const MEANS: Record<string, Means> = {
  keep: { command: ['keep'], ifNamed: 'obeys' },
  extend: { command: ['extend', '--for', '2d'], ifNamed: 'warns' },
  'the tag of keep': { tag: ['cloudreap-keep', 'whole-cluster'], holders: ANYWHERE, ifNamed: 'obeys' },
  'the tag of extend': { tag: ['cloudreap-not-before', FAR_FUTURE], holders: ANYWHERE, ifNamed: 'warns' },
  'a plain keep tag': { tag: ['cloudreap-keep', 'true'], holders: ['network', 'machine'] },
  'an expiry tag': { tag: ['cloudreap-expires', FAR_FUTURE], holders: ANYWHERE, ifNamed: 'warns' },
};

/** The three points at which a run checks the guards again, each with the removals that it then has to call off. */
const CHECKPOINTS: Record<string, { first: Removal['type'][]; stops: Removal['type'][] }> = {
  'the first deletion': { first: ['other', 'machine', 'data'], stops: ['other', 'machine', 'data'] },
  'the first machine': { first: ['machine'], stops: ['machine', 'data'] },
  'the first data': { first: ['data'], stops: ['data'] },
};

export const protections = fc.record({
  means: fc.constantFrom('keep', 'extend', ...Object.keys(MEANS)),
  holder: fc.nat(5),
  /** The owner acts some requests after this. At the end of the first scan, the run waits as it would at a prompt. */
  after: fc.constantFrom('start', 'first scan', 'first scan', 'other', 'machine', 'machine', 'data'),
  requests: fc.oneof(fc.constant(0), fc.nat(40)),
});

export type Protection = typeof protections extends fc.Arbitrary<infer Value> ? Value : never;

export class Owner implements Bystander {
  /** Set once the tag is written, or the command has exited 0. */
  granted?: { at: number; beforeFirstScanEnded: boolean; hadMachines: boolean };
  /** The resource that got a tag by hand. */
  readonly holder?: string;
  readonly #cloud: FleetCloud;
  readonly #cluster: FleetCluster;
  readonly #protection: Protection;
  #requestsLeft?: number;
  #acting?: Promise<void>;
  #scansEnded = 0;
  #longestScanMs = 0;

  constructor(cloud: FleetCloud, cluster: FleetCluster, protection: Protection) {
    this.#cloud = cloud;
    this.#cluster = cluster;
    this.#protection = protection;
    const holders = (MEANS[protection.means].holders ?? []).flatMap((role) => cluster.holders[role] ?? []);
    this.holder = holders[protection.holder % holders.length];
    if (protection.after === 'start') this.#requestsLeft = protection.requests;
  }

  readonly middleware: Middleware = (exchange, next) => {
    const { after, requests } = this.#protection;
    const removals = exchange.write ? this.#cloud.listRemovals(exchange) : [];
    if (removals.some(({ key, type }) => type === after && this.#cluster.keys.has(key)))
      this.#requestsLeft ??= requests;
    if (this.#requestsLeft !== undefined && this.#requestsLeft-- === 0) this.#acting ??= this.#protect();
    return next();
  };

  around(entry: ProviderEntry): ProviderEntry {
    return afterScans(entry, async (startedAt) => {
      this.#longestScanMs = Math.max(this.#longestScanMs, Date.now() - startedAt);
      const { after, requests } = this.#protection;
      if (after === 'first scan') this.#requestsLeft ??= requests;
      if (after === 'first scan' && requests === 0) await (this.#acting ??= this.#protect());
      this.#scansEnded++;
    });
  }

  /** Waits for a command that is still running. */
  async finish() {
    await this.#acting;
  }

  async #protect() {
    const { command, tag } = MEANS[this.#protection.means];
    const cloud = this.#cloud;
    if (command) {
      const argv = [...command, this.#cluster.id, '--provider', cloud.entry.name, ...(cloud.flags ?? [])];
      const providers = [inProcess(cloud.entry, new Front(cloud.simulator))];
      const { code } = await runCommand(argv, { env: cloud.env, providers });
      if (code !== 0) return;
    } else if (this.holder && cloud.snapshot().has(this.holder)) cloud.writeTag(this.holder, ...tag);
    else return;
    const hadMachines = cloud.listMachines().some((key) => this.#cluster.keys.has(key));
    this.granted = { at: Date.now(), beforeFirstScanEnded: this.#scansEnded === 0, hadMachines };
  }

  /** The removals that came too long after the protection for any read under way to excuse them. */
  listDisobeyed(run: Run): string[] {
    const { granted } = this;
    if (!granted) return [];
    const removals = run.removals.filter(({ key }) => this.#cluster.keys.has(key));
    const knownAt = granted.at + this.#longestScanMs + STEP_DELAY_MS;
    return Object.entries(CHECKPOINTS).flatMap(([point, { first, stops }]) => {
      const reachedAt = removals.find(({ type }) => first.includes(type))?.at;
      if (reachedAt === undefined) return [];
      // Each check follows the first scan, and the one for data follows the last machine, however quick the run is.
      const isDue =
        reachedAt > knownAt || granted.beforeFirstScanEnded || (point === 'the first data' && granted.hadMachines);
      // A tag that was put on something already doomed is gone before anybody can read it.
      const isLost = removals.some(({ key, at }) => key === this.holder && at < reachedAt);
      if (!isDue || isLost) return [];
      return removals
        .filter(({ type }) => stops.includes(type))
        .map(({ key, at }) => `${key} went ${at - granted.at} ms after protection that preceded ${point}`);
    });
  }
}
