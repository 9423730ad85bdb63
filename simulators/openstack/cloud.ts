import type * as M from './model.ts';
import type { Settings, SlowKind } from './settings.ts';
import { Table } from './table.ts';

/** How an accepted delete fails: it never ends, it ends in an error state, or the resource returns to its old state. */
export type Stuck = 'hangs' | 'fails' | 'returns';

/** The project of Octavia's own ports and groups. */
export const SERVICE_PROJECT = '5e41ce00000000000000000000000000';

const DEFAULT_DELETE_MS = 10;

function scramble(seed: number): string {
  let value = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return ((value ^ (value >>> 16)) >>> 0).toString(16).padStart(8, '0');
}

/** The state of all services, and the work that they have accepted and not yet done. */
export class Cloud {
  readonly tables = {
    network: new Table<M.Network>(),
    subnet: new Table<M.Subnet, 'network_id' | 'subnetpool_id'>({
      network_id: (row) => row.network_id,
      subnetpool_id: (row) => row.subnetpool_id,
    }),
    subnetPool: new Table<M.SubnetPool>(),
    rbacPolicy: new Table<M.RbacPolicy, 'object_id'>({ object_id: (row) => row.object_id }),
    port: new Table<M.Port, 'device_id' | 'network_id' | 'security_groups'>({
      device_id: (row) => row.device_id,
      network_id: (row) => row.network_id,
      security_groups: (row) => row.security_groups,
    }),
    trunk: new Table<M.Trunk, 'port_id' | 'subport'>({
      port_id: (row) => row.port_id,
      subport: (row) => row.sub_ports.map((subport) => subport.port_id),
    }),
    router: new Table<M.Router>(),
    floatingIp: new Table<M.FloatingIp, 'port_id' | 'router_id'>({
      port_id: (row) => row.port_id,
      router_id: (row) => row.router_id,
    }),
    portForwarding: new Table<M.PortForwarding, 'floatingip_id' | 'internal_port_id'>({
      floatingip_id: (row) => row.floatingip_id,
      internal_port_id: (row) => row.internal_port_id,
    }),
    securityGroup: new Table<M.SecurityGroup, 'defaultOf'>({
      defaultOf: (row) => (row.name === 'default' ? row.project_id : null),
    }),
    securityGroupRule: new Table<M.SecurityGroupRule, 'security_group_id' | 'remote_group_id'>({
      security_group_id: (row) => row.security_group_id,
      remote_group_id: (row) => row.remote_group_id,
    }),
    server: new Table<M.Server, 'group_id'>({ group_id: (row) => row.group_id }),
    serverGroup: new Table<M.ServerGroup>(),
    loadBalancer: new Table<M.LoadBalancer>(),
    listener: new Table<M.Listener, 'loadbalancer_id'>({ loadbalancer_id: (row) => row.loadbalancer_id }),
    pool: new Table<M.Pool, 'loadbalancer_id'>({ loadbalancer_id: (row) => row.loadbalancer_id }),
    member: new Table<M.Member, 'pool_id'>({ pool_id: (row) => row.pool_id }),
    volume: new Table<M.Volume, 'snapshot_id' | 'group_id'>({
      snapshot_id: (row) => row.snapshot_id,
      group_id: (row) => row.group_id ?? null,
    }),
    volumeGroup: new Table<M.VolumeGroup>(),
    volumeTransfer: new Table<M.VolumeTransfer>(),
    snapshot: new Table<M.Snapshot, 'volume_id'>({ volume_id: (row) => row.volume_id }),
    backup: new Table<M.Backup, 'volume_id' | 'parent_id'>({
      volume_id: (row) => row.volume_id,
      parent_id: (row) => row.parent_id,
    }),
    image: new Table<M.Image>(),
    container: new Table<M.Container>(),
    share: new Table<M.Share>(),
    shareSnapshot: new Table<M.ShareSnapshot, 'share_id'>({ share_id: (row) => row.share_id }),
    secret: new Table<M.Secret>(),
    secretContainer: new Table<M.SecretContainer>(),
    shareNetwork: new Table<M.ShareNetwork>(),
    vpnService: new Table<M.VpnService>(),
    vpnConnection: new Table<M.VpnConnection>(),
    vpnEndpointGroup: new Table<M.VpnEndpointGroup>(),
    vpnPolicy: new Table<M.NeutronRow>(),
    zone: new Table<M.Zone>(),
    recordSet: new Table<M.RecordSet, 'zone_id' | 'name'>({ zone_id: (row) => row.zone_id, name: (row) => row.name }),
    stack: new Table<M.Stack>(),
    keyPair: new Table<M.KeyPair>(),
    applicationCredential: new Table<M.ApplicationCredential>(),
  };
  readonly settings: Settings;
  readonly stuck = new Map<string, Stuck>();
  readonly #counters = new Map<string, number>();
  /** The scheduled work, earliest first. */
  readonly #agenda: { at: number; work: () => void }[] = [];
  /** While this is set for seeding, work is done at once, and its timestamps are this far in the past. */
  #seedAgeMs: number | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** Returns the next value of the named counter, starting at 1. */
  count(name: string): number {
    const next = (this.#counters.get(name) ?? 0) + 1;
    this.#counters.set(name, next);
    return next;
  }

  /** Returns a UUID that looks random, but is the same in every run, so that a failure can be reproduced. */
  uuid(): string {
    const base = this.count('uuid') * 4;
    const a = scramble(base);
    const b = scramble(base + 1);
    const c = scramble(base + 2);
    const d = scramble(base + 3);
    return [a, b.slice(0, 4), `4${b.slice(5)}`, `8${c.slice(1, 4)}`, c.slice(4) + d].join('-');
  }

  timestamp(): string {
    return new Date(Date.now() - (this.#seedAgeMs ?? 0)).toISOString().slice(0, 19);
  }

  row(project: string, { name, description }: { name?: string; description?: string }): M.Row {
    const now = this.timestamp();
    return {
      id: this.uuid(),
      name: name ?? '',
      description: description ?? '',
      project_id: project,
      created_at: now,
      updated_at: now,
    };
  }

  later(ms: number, work: () => void): void {
    if (this.#seedAgeMs !== undefined) return work();
    const at = Date.now() + ms;
    this.#agenda.splice(this.#agenda.findLastIndex((entry) => entry.at <= at) + 1, 0, { at, work });
  }

  /** Ends the building of a new resource, unless something else has changed its status meanwhile. */
  build<T extends { status: string }>(row: T, ready: string): T {
    const building = row.status;
    this.later(this.settings.buildMs, () => {
      if (row.status === building) row.status = ready;
    });
    return row;
  }

  /** Ends an accepted delete after the kind's delete time, in the way that `stuck` says. */
  finishDelete(kind: SlowKind, id: string, ends: Record<'done' | Exclude<Stuck, 'hangs'>, () => void>): void {
    this.later(this.settings.deleteMs[kind] ?? DEFAULT_DELETE_MS, () => {
      const end = this.stuck.get(id) ?? 'done';
      if (end !== 'hangs') ends[end]();
    });
  }

  /** Does the work that is due. The simulator has no timers, so this runs before every read of the state. */
  settle(): void {
    while ((this.#agenda[0]?.at ?? Infinity) <= Date.now()) this.#agenda.shift()?.work();
  }

  instantly<T>(ageMs: number, work: () => T): T {
    this.settle();
    this.#seedAgeMs = ageMs;
    try {
      return work();
    } finally {
      this.#seedAgeMs = undefined;
    }
  }
}

export type Kind = keyof Cloud['tables'];
