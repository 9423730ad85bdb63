// Who really owns what in a generated cloud, and so what a destroy must do. It is written from the ownership
// rules and the simulator's rows, and shares no code with the product.
import type { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';

export interface Ref {
  id: string;
}

type Tables = SimulatedOpenStack['tables'];

/** A cluster's entry in a row that stays. */
export interface Tie extends Ref {
  host: string;
  field: 'tags' | 'security_groups' | 'routes' | 'port_id' | 'attachment_id';
  value: unknown;
}

/** The row that the cloud made this one for, or that it is an entry of. */
export function carrierOf(tables: Tables, kind: string, row): string | undefined {
  if (kind === 'securityGroupRule') return row.security_group_id;
  if (kind === 'securityGroup') return tables.loadBalancer.get(row.name.replace(/^lb-/, ''))?.id;
  if (kind === 'listener' || kind === 'pool') return row.loadbalancer_id;
  if (kind === 'member') return row.pool_id;
  if (kind !== 'port') return undefined;
  if (row.device_owner === 'network:dhcp') return row.fixed_ips[0].subnet_id;
  if (row.device_owner === 'network:distributed') return row.network_id;
  if (/^network:(floatingip|router_gateway)/.test(row.device_owner)) return row.device_id;
  if (tables.server.get(row.device_id)?.made_ports.includes(row.id)) return row.device_id;
  if (row.name.startsWith('ovn-lb-vip-')) return tables.loadBalancer.get(row.name.slice(-36))?.id;
  return tables.loadBalancer.all().find((one) => [`lb-${one.id}`, one.amphora_id].includes(row.device_id))?.id;
}

/** Pairs of a balancer and the OVN port that checks its members. The port goes with the last of its balancers. */
export function monitors(tables: Tables): [string, string][] {
  return tables.member.all().flatMap(({ pool_id, subnet_id }) => {
    const [pool, port] = [tables.pool.get(pool_id), tables.port.first('device_id', `ovn-lb-hm-${subnet_id}`)];
    return pool?.healthmonitor_id && port ? [[pool.loadbalancer_id, port.id]] : [];
  });
}

/** Pairs of a row and one that must stay if it does. */
function* needs(tables: Tables): Generator<[string, string | null | undefined]> {
  for (const { id, network_id, subnetpool_id } of tables.subnet.all()) {
    yield* [
      [id, network_id],
      [id, subnetpool_id],
    ] as const;
  }
  for (const { id, fixed_ips, security_groups, device_id, device_owner } of tables.port.all()) {
    // Neutron takes the metadata port's address away with the subnet.
    if (device_owner === 'network:distributed') continue;
    if (device_owner === 'network:router_interface') yield [id, device_id];
    else if (device_id) yield [device_id.replace('OpenShiftEgressIP_', ''), id];
    for (const other of [...fixed_ips.map(({ subnet_id }) => subnet_id), ...security_groups]) yield [id, other];
  }
  for (const { id, port_id, sub_ports } of tables.trunk.all()) {
    yield [tables.port.get(port_id)?.device_id ?? '', id];
    for (const port of [port_id, ...sub_ports.map((subport) => subport.port_id)]) yield [id, port];
  }
  for (const { id, group_id, image_id, volumes } of tables.server.all()) {
    yield [id, group_id];
    yield [id, image_id];
    for (const volume of volumes) {
      yield [id, volume.id];
      if (volume.delete_on_termination) yield [volume.id, id];
    }
  }
  for (const { id, port_id, router_id } of tables.floatingIp.all()) {
    if (!port_id) continue;
    const network = tables.port.get(port_id)?.network_id;
    yield [port_id, id];
    yield [port_id, tables.port.by('device_id', router_id ?? '').find((port) => port.network_id === network)?.id];
  }
  for (const rule of tables.securityGroupRule.all()) yield [rule.security_group_id, rule.remote_group_id];
  for (const { id, image } of tables.volume.all()) yield [id, image?.image_id];
  yield* monitors(tables);
  for (const { id, volume_id } of tables.snapshot.all()) yield [id, volume_id];
  for (const { id, parent_id } of tables.backup.all()) yield [id, parent_id];
  for (const { id, share_id } of tables.shareSnapshot.all()) yield [id, share_id];
}

function closure(start: Iterable<string>, edges: (readonly [string, string])[]) {
  const reached = new Set(start);
  for (let size = -1; size !== reached.size; ) {
    size = reached.size;
    for (const [from, to] of edges) if (reached.has(from)) reached.add(to);
  }
  return reached;
}

export class Truth {
  readonly owners = new Map<string, string[]>();
  readonly ties: Tie[] = [];
  /** Rows whose only evidence lies in other rows, which the cloud lets go first. */
  readonly heirs: { heir: Ref; parents: Ref[] }[] = [];
  readonly wished = new Set<string>();
  readonly locked = new Set<string>();
  /** Users' data, which `--keep-data` spares. */
  readonly data = new Set<string>();
  /** Data that is only suspected, with the server that it is attached to. */
  readonly suspects = new Map<string, string>();
  /** If the first stays, the second is kept with it. */
  readonly keptWith: [string, string][] = [];
  /** If the first stays, the second has to. */
  readonly needs: [string, string][] = [];
  /** If the first stays, the second may. */
  readonly mayNeed: [string, string][] = [];
  /** If the first is blocked, the second may stay, since nothing else shows whose the first is. */
  readonly shownBy: [string, string][] = [];
  /** The first would need the second, but only for the cluster's sake. */
  readonly lapses: [string, string][] = [];
  /** For each machine that nothing proves to be anyone's: whether it is probably this cluster's. */
  readonly unproven: ((cluster: string) => boolean)[] = [];
  /** What a network passes on only while it carries nothing of anyone else's. */
  readonly strays: { network: string; rows: Ref[] }[] = [];

  own<Row extends Ref>(row: Row, ...clusters: string[]) {
    this.owners.set(row.id, clusters);
    return row;
  }

  tie(cluster: string, host: Ref, field: Tie['field'], value: unknown) {
    const tie = this.own({ id: `${host.id} ${field} ${JSON.stringify(value)}`, host: host.id, field, value }, cluster);
    this.ties.push(tie);
    return tie;
  }

  /** The fate of every row and tie when `cluster` is destroyed. */
  judge(tables: Tables, cluster: string, keepData: boolean) {
    const rows = Object.entries(tables).flatMap(([kind, table]) => table.all().map((row) => ({ kind, row })));
    const parts = rows.flatMap(({ kind, row }): [string, string][] => {
      const carrier = this.owners.has(row.id) ? undefined : carrierOf(tables, kind, row);
      return carrier ? [[carrier, row.id]] : [];
    });
    this.#disownStrays(tables, cluster, new Map(parts.map(([carrier, part]) => [part, carrier])));
    const owned = [...this.owners].filter(([, owners]) => owners.includes(cluster)).map(([id]) => id);
    const ours = closure(owned, [...parts, ...monitors(tables)]);
    const wished = closure([...this.wished, ...(keepData ? this.data : [])], this.keptWith);
    const staying = [...rows.map(({ row }) => row.id), ...this.owners.keys()].filter(
      (id) => !ours.has(id) || wished.has(id) || this.locked.has(id) || (this.owners.get(id)?.length ?? 0) > 1,
    );
    // A tie is undone, so it holds nothing.
    const isTie = (from: string, to: string) =>
      this.ties.some((tie) => ours.has(tie.id) && tie.host === from && tie.value === to) ||
      this.lapses.some((pair) => pair[0] === from && pair[1] === to);
    const natural = [...needs(tables)].filter(
      (edge): edge is [string, string] => !!edge[1] && !isTie(edge[0], edge[1]),
    );
    const edges = [...natural, ...parts, ...parts.map(([carrier, part]) => [part, carrier] as const), ...this.needs];
    // A running server that should go and cannot may need any of its cluster's data.
    const survivors = tables.server
      .all()
      .filter(({ id, status }) => ours.has(id) && !wished.has(id) && status === 'ACTIVE');
    const ourData = [...this.data].filter((id) => ours.has(id));
    for (const { id } of survivors) edges.push(...ourData.map((data) => [id, data] as const));
    const stays = closure(staying, edges);
    const blocked = owned.some((id) => stays.has(id) && !wished.has(id));
    // The cluster's tag is the last thing that a borrowed resource loses.
    const tags = blocked
      ? this.ties.filter(({ id, field }) => field === 'tags' && ours.has(id)).map(({ id }) => id)
      : [];
    const evidence = this.shownBy.flatMap(([id, parent]) => (stays.has(id) && !wished.has(id) ? parent : []));
    const mayStay = closure([...stays, ...tags, ...evidence], [...edges, ...this.mayNeed]);
    const goes = new Set([...ours].filter((id) => !mayStay.has(id)));
    const open = new Set([...mayStay].filter((id) => !stays.has(id)));
    const undecided = [...this.suspects].filter(([, server]) => !keepData && ours.has(server) && !stays.has(server));
    const suspected = new Set(undecided.map(([id]) => id));
    if (!this.unproven.some((isProbably) => isProbably(cluster)))
      return { goes, open, suspected, exitCode: blocked ? (3 as const) : (0 as const) };
    // A gap can hide the unproven machine. Then machines, data and balancers still stay, and the rest may go.
    const isVital = (id: string) => this.data.has(id) || tables.server.get(id) || tables.loadBalancer.get(id);
    const mayGo = [...goes, ...open].filter((id) => !isVital(id));
    return { goes: new Set<string>(), open: new Set(mayGo), exitCode: 3 as const, refused: true };
  }

  #disownStrays(tables: Tables, cluster: string, carriers: ReadonlyMap<string, string>) {
    for (const { network, rows } of this.strays) {
      const isShared = tables.port.by('network_id', network).some(({ id, device_owner }) => {
        const holder = carriers.get(id) ?? id;
        const owners = this.owners.get(holder);
        if (owners) return owners.some((owner) => owner !== cluster);
        return device_owner.startsWith('compute:') && !tables.loadBalancer.get(holder);
      });
      if (isShared) for (const { id } of rows) this.owners.delete(id);
    }
  }
}
