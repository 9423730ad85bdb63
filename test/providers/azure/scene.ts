import { expect } from 'vitest';
import { AzureCloud, type AzureOptions } from '../../../simulators/azure/cloud.ts';
import { addCluster, type ClusterOptions } from '../../../simulators/azure/cluster.ts';
import { Group, ref } from '../../../simulators/azure/parts.ts';
import { type Exchange, Front, json } from '../../../simulators/shared/server.ts';
import { latency, runCommand } from '../../support/in-process.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { azureAt, ENV, FLAGS } from './in-memory.ts';

export const ID = 'dead-x7k2p';
export const LIVE = 'live-9fz4w';

export const fault = (status: number, code: string, headers = {}) =>
  json(status, { error: { code, message: 'no' } }, headers);

/** Gives a test its own virtual clock. */
export const timed =
  (test: (...args: any[]) => Promise<void>) =>
  (...args: any[]) =>
    onVirtualClock(() => test(...args));

/** A dead cluster beside a live one, with a DNS zone and a network that belong to neither. */
export class Scene {
  readonly cloud: AzureCloud;
  readonly front: Front;
  readonly common: Group;
  readonly zone: string;
  readonly hub: string;
  readonly live;
  readonly dead;
  #before = new Map();

  constructor(
    { borrows, ...cluster }: Partial<ClusterOptions> & { borrows?: boolean } = {},
    options: AzureOptions = {},
  ) {
    this.cloud = new AzureCloud({ deleteMs: { virtualmachines: 4000, '*': 1000 }, ...options });
    this.front = new Front(this.cloud);
    this.front.middleware.push(latency(() => 20));
    const createdAt = Date.now() - 86_400_000;
    this.common = new Group(this.cloud, 'Common', undefined, createdAt);
    this.zone = this.common.zone('example.com');
    this.hub = this.common.add('Network/virtualNetworks/hub', { team: 'network' });
    const shared = { zone: this.zone, network: borrows ? this.hub : undefined, createdAt };
    this.live = addCluster(this.cloud, { id: LIVE, ...shared });
    this.dead = addCluster(this.cloud, { id: ID, ...shared, ...cluster });
  }

  async run(argv: string[], io = {}) {
    this.#before = this.cloud.snapshot();
    this.front.log.length = 0;
    const where = argv[0] === 'apply' ? [] : ['--provider', 'azure', ...FLAGS];
    const result = await runCommand([...argv, ...where, '--format', 'json'], {
      env: ENV,
      providers: [azureAt(this.front)],
      ...io,
    });
    return { ...result, report: result.stdout ? JSON.parse(result.stdout) : undefined };
  }

  destroy(...flags: string[]) {
    return this.run(['destroy', '--cluster-id', ID, '--yes', ...flags]);
  }

  /** Answers the requests that fit with a fault. */
  refuse(fits: (exchange: Exchange) => boolean, reply = fault(403, 'AuthorizationFailed')) {
    this.front.middleware.push(async (exchange, next) => (fits(exchange) ? reply : next()));
  }

  /** Changes the cloud after the first scan, just as the first write arrives. */
  meanwhile(change: () => void) {
    let done = false;
    this.front.middleware.push((exchange, next) => {
      if (exchange.write && !done) change();
      done ||= exchange.write;
      return next();
    });
  }

  tag(id: string, tags: Record<string, string> | undefined) {
    this.cloud.add(id, { ...this.cloud.get(id).body, tags: tags && { ...this.cloud.get(id).body.tags, ...tags } });
  }

  attach(machine: string, disk: string, deleteOption: string) {
    const { body } = this.cloud.get(machine) as any;
    body.properties.storageProfile.dataDisks.push({
      lun: 9,
      createOption: 'Attach',
      managedDisk: ref(disk),
      deleteOption,
    });
    this.cloud.add(machine, body);
  }

  has = (id: string) => this.cloud.get(id) !== undefined;

  /** The names of what is left directly in a group. */
  leftIn({ id }: Group) {
    this.cloud.jobs.settle();
    return this.cloud.store
      .listChildren(id.toLowerCase())
      .map(({ id }) => id.slice(id.lastIndexOf('/') + 1))
      .sort();
  }

  get writes() {
    return this.front.log.filter(({ write }) => write);
  }

  /** Nothing has changed in the last run, but for the dead cluster's group, its records and these. */
  expectOthersUntouched(...allowed: string[]) {
    const { group, publicRecords, roleAssignments, subnets } = this.dead;
    const ours = [group.id, ...publicRecords, ...roleAssignments, ...subnets].map((id) => id.toLowerCase());
    const isOther = ([key]) =>
      !ours.some((id) => `${key}/`.startsWith(`${id}/`)) && !allowed.some((id) => id.toLowerCase() === key);
    expect([...this.cloud.snapshot()].filter(isOther)).toEqual([...this.#before].filter(isOther));
  }

  expectGone() {
    const { group, publicRecords, roleAssignments } = this.dead;
    expect([group.id, ...publicRecords, ...roleAssignments].filter(this.has)).toEqual([]);
  }
}

export function entryFor(report, id: string) {
  return report.resources.find((entry) => entry.id.toLowerCase() === id.toLowerCase());
}

export const pathOf = ({ url }: Exchange) => decodeURIComponent(url.pathname).toLowerCase();
