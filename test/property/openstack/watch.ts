// What the harness sees of a simulated OpenStack: its state, and whether a write comes too early.
import type { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import type { Exchange } from '../../../simulators/shared/server.ts';
import { DELETING_SUFFIX, DELETING_TAG, SUSPECTED_SUFFIX, SUSPECTED_TAG } from '../harness/world.ts';
import { carrierOf, monitors, type Tie, type Truth } from './truth.ts';

/** What the cloud changes by itself when a neighbouring row goes. */
const UNSETTLED = ['updated_at', 'revision_number'];
const UNSETTLED_BY_KIND = {
  volume: ['status', 'server_id', 'attachment_id'],
  floatingIp: ['fixed_ip_address', 'router_id'],
  loadBalancer: ['provisioning_status'],
};

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export function snapshot(cloud: SimulatedOpenStack, ties: readonly Tie[]) {
  const state = new Map<string, string>();
  for (const [kind, table] of Object.entries(cloud.tables)) {
    for (const row of table.all()) {
      const view = { kind, ...row, objects: row.objects && [...row.objects] };
      for (const { id, host, field, value } of ties) {
        if (host !== row.id) continue;
        const entries = [view[field] ?? []].flat();
        if (entries.some((entry) => same(entry, value))) state.set(id, 'tie');
        view[field] = entries.filter((entry) => !same(entry, value));
      }
      for (const field of [...UNSETTLED, ...(UNSETTLED_BY_KIND[kind] ?? [])]) view[field] = undefined;
      if (row.metadata?.[SUSPECTED_TAG]) {
        state.set(row.id + SUSPECTED_SUFFIX, row.metadata[SUSPECTED_TAG]);
        view.metadata = { ...row.metadata, [SUSPECTED_TAG]: undefined };
      }
      const isDeleting = (text: string) => text.toLowerCase().startsWith(DELETING_TAG);
      if ([...(view.tags ?? []), ...Object.keys(view.metadata ?? {})].some(isDeleting)) {
        state.set(row.id + DELETING_SUFFIX, 'tag');
        view.tags &&= view.tags.filter((tag) => !isDeleting(tag));
        view.metadata &&= Object.fromEntries(Object.entries(view.metadata).filter(([key]) => !isDeleting(key)));
      }
      // OVN's metadata port has an address on each subnet of its network, and those are watched.
      if (row.device_owner === 'network:distributed') view.fixed_ips = undefined;
      state.set(row.id, JSON.stringify(view));
    }
  }
  return state;
}

export function checkOrder(cloud: SimulatedOpenStack, heirs: Truth['heirs'], { method, url }: Exchange) {
  if (method !== 'DELETE') return undefined;
  const { tables } = cloud;
  const find = (id: string) =>
    Object.values(tables)
      .map((table) => table.get(id))
      .find(Boolean);
  const id = url.pathname.split('/').at(-1) ?? '';
  if (!find(id)) return undefined;

  const port = tables.port.get(id);
  const isMonitor = monitors(tables).some(([, monitor]) => monitor === id);
  if (port && (isMonitor || carrierOf(tables, 'port', port))) return 'a port that the cloud made is deleted directly';
  if (tables.trunk.first('port_id', id) ?? tables.trunk.first('subport', id)) return 'a port goes before its trunk';

  const server = tables.server.get(id);
  const ports = server ? tables.port.by('device_id', id).filter((one) => !server.made_ports.includes(one.id)) : [];
  const goesFirst = cloud.settings.trunkRule === 'ovs' && ports.some((one) => tables.trunk.first('port_id', one.id));
  if (ports.length && !goesFirst) return 'a server goes before its ports';

  const isLastParent = (parents) =>
    same(
      [id],
      parents.filter((one) => find(one.id)).map((one) => one.id),
    );
  const orphan = heirs.map(({ heir, parents }) => isLastParent(parents) && find(heir.id)).find(Boolean);
  if (orphan && !JSON.stringify(orphan).includes('cloudreap-cluster'))
    return `the last evidence for ${orphan.id} goes before it is stamped`;
  return undefined;
}
