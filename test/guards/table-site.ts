// A simulated cloud with a config, a live list and a state folder, and the command line that works on it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Exchange, SimRequest } from '../../simulators/shared/server.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess, runCommand } from '../support/in-process.ts';
import { pause } from '../support/virtual-clock.ts';
import { AZURE } from './table-azure.ts';
import {
  type Cloud,
  DAY,
  type Infrastructure,
  MINUTE,
  type Named,
  type Power,
  type Project,
  type Simulation,
} from './table-cloud.ts';
import { OPENSTACK } from './table-openstack.ts';
import { VSPHERE } from './table-vsphere.ts';

export const CLOUDS = [OPENSTACK, AZURE, VSPHERE];
export const ID = 'ci-a-x7k2p';
export const OLD = 3 * DAY;

/** Tells the owner's requests from those of the command on trial, which may be running at the same time. */
const OWNER_HEADER = 'x-test-owner';

export const isFromOwner = ({ headers }: Exchange) => OWNER_HEADER in headers;

export interface Result {
  code: number;
  report: any;
  /** All that it printed, for the message of a failed assertion. */
  output: string;
  writes: Exchange[];
}

export interface Shape {
  id?: string;
  project?: Project;
  ageMs?: number;
  /** By default it has no machines. */
  power?: Power;
  /** By default 2, if it has any. */
  machineCount?: number;
  /** False leaves out all that only an installer makes. */
  installed?: boolean;
}

export class Cluster {
  readonly id: string;
  readonly project: Project;
  readonly infrastructure?: Infrastructure;
  readonly volume: string;
  machines: Named[] = [];
  #resources: string[] = [];
  #machineCount = 0;

  constructor({ id = ID, project, ageMs = OLD, power, machineCount, installed = true }: Shape) {
    this.id = id;
    this.project = project;
    if (installed) this.infrastructure = this.#adopt(() => project.addInfrastructure(id, ageMs));
    this.volume = this.#adopt(() => project.addControllerResources(id, ageMs));
    if (power) this.addMachines(power, ageMs, machineCount);
  }

  #adopt<Made>(make: () => Made): Made {
    const before = this.project.listIds();
    const made = make();
    this.#resources.push(...[...this.project.listIds()].filter((id) => !before.has(id)));
    return made;
  }

  addMachines(power: Power, ageMs: number, count = 2): void {
    const options = { cluster: this.id, location: this.infrastructure?.location, power, ageMs };
    const addMachine = () => this.project.addMachine(`${this.id}-master-${this.#machineCount++}`, options);
    this.machines.push(...this.#adopt(() => Array.from({ length: count }, addMachine)));
  }

  removeMachines(): void {
    for (const { id } of this.machines) this.project.removeMachine(id);
    this.machines = [];
    this.#resources = this.listLeft();
  }

  setAge(ageMs: number): void {
    for (const resource of this.listLeft()) this.project.setAge(resource, ageMs);
  }

  removeTag(key: string): void {
    for (const resource of this.listLeft()) this.project.setTag(resource, key);
  }

  listLeft(): string[] {
    const existing = this.project.listIds();
    return this.#resources.filter((id) => existing.has(id));
  }

  listDeleted(): string[] {
    const existing = this.project.listIds();
    return this.#resources.filter((id) => !existing.has(id));
  }
}

export class Site {
  readonly cloud: Cloud;
  readonly simulation: Simulation;
  readonly dir = scratchDir();
  readonly configFlags = ['--config', join(this.dir, 'config.json')];
  /** How far the cloud's `Date` header is ahead of this host's clock. */
  cloudAheadMs = 0;
  #config: Record<string, any> = { sweep: {} };

  constructor(cloud: Cloud, projectCount = 1) {
    this.cloud = cloud;
    this.simulation = cloud.simulate(projectCount);
    this.simulation.front.middleware.push(async (_exchange, next) => {
      const reply = await next();
      const date = new Date(Date.now() + this.cloudAheadMs).toUTCString();
      return reply === 'cut' ? reply : { ...reply, headers: { ...reply.headers, date } };
    });
    this.writeLiveList('[]');
    this.configure({});
  }

  get project(): Project {
    return this.simulation.projects[0];
  }

  /** The flags for a command that works in the first project, with the config or without it. */
  listFlags(withConfig = false): string[] {
    return [...(withConfig ? this.configFlags : this.simulation.flags), ...this.project.flags];
  }

  addCluster(shape: Shape = {}): Cluster {
    return new Cluster({ project: this.project, ...shape });
  }

  /** Adds a machine that belongs to no known cluster. */
  addUnknownMachine({ name = 'k8s-node1', power = 'running' as Power, location = undefined as string } = {}): Named {
    return this.project.addMachine(name, { power, location, ageMs: OLD });
  }

  /** Adds to the config. `sweep` goes into its one target. */
  configure(more: Record<string, any>): void {
    this.#config = { ...this.#config, ...more, sweep: { ...this.#config.sweep, ...more.sweep } };
    const { sweep, ...rest } = this.#config;
    const target = {
      name: 'ci',
      provider: this.cloud.entry.name,
      ...this.simulation.target,
      sweep: { select: ['ci-*'], grace: 0, ...sweep },
    };
    // No test here reads the journal, and syncing each of its lines to disk is slow.
    const state = { dir: 'state', journal: '/dev/null' };
    const config = { targets: [target], live: [{ file: 'live.txt' }], state, ...rest };
    writeFileSync(this.configFlags[1], JSON.stringify(config));
  }

  writeLiveList(text: string): void {
    writeFileSync(join(this.dir, 'live.txt'), text);
  }

  async run(
    argv: string[],
    { headers = {}, wrap = (entry: ProviderEntry) => entry, ...io }: Record<string, any> = {},
  ): Promise<Result> {
    const { front, env } = this.simulation;
    const answer = (request: SimRequest) => front.answer({ ...request, headers: { ...request.headers, ...headers } });
    const providers = [wrap(inProcess(this.cloud.entry, { answer }))];
    const start = front.log.length;
    const { code, stdout, stderr } = await runCommand([...argv, '--format', 'json'], {
      providers,
      cwd: this.dir,
      env,
      ...io,
    });
    const output = `cloudreap ${argv.join(' ')}\n${stderr}${stdout.replaceAll(/\s+/g, ' ').slice(0, 3000)}`;
    const writes = front.log.slice(start).filter((exchange) => exchange.write && !isFromOwner(exchange));
    return { code, report: stdout ? JSON.parse(stdout) : undefined, output, writes };
  }

  /** Runs `keep`, `unkeep` or `extend` as the cluster's owner would, with no config. It has to succeed. */
  async runAsOwner(argv: string[], project = this.project): Promise<Result> {
    const flags = [...this.simulation.flags, ...project.flags];
    const result = await this.run([...argv, ...flags], { headers: { [OWNER_HEADER]: 'true' } });
    expectExit(result, 0);
    return result;
  }

  sweep(io = {}): Promise<Result> {
    return this.run(['sweep', ...this.configFlags], io);
  }

  /** Runs the pass that announces what is due, and the pass that destroys it. */
  async sweepTwice(): Promise<Result> {
    const first = await this.sweep();
    const second = await this.sweep();
    return { ...second, writes: [...first.writes, ...second.writes] };
  }
}

export function expectExit({ code, output }: Result, expected: number): void {
  expect(code, output).toBe(expected);
}

export function expectSpared(cluster: Cluster, { output }: Result): void {
  expect(cluster.listDeleted(), output).toEqual([]);
}

export function expectDestroyed(cluster: Cluster, result: Result): void {
  expect(cluster.listLeft(), result.output).toEqual([]);
  expectExit(result, 0);
}

/** Lets time pass on the virtual clock, which would take one long timer for a deadline and wait in real time. */
export async function passTime(ms: number): Promise<void> {
  for (let left = ms; left > 0; left -= 15 * MINUTE) await pause(Math.min(left, 15 * MINUTE));
}
