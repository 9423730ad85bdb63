import { isDeepStrictEqual } from 'node:util';
import type { Item } from './inventory.ts';

/**
 * What must become of a resource. `either` is for what the rules leave open. While a fault lasts, `held` must be kept
 * and `delayed` may be. Both must be deleted by the run that follows the fault.
 */
export type Fate = 'gone' | 'kept' | 'either' | 'held' | 'delayed';

/** By id. `changes` gives the fields of a kept resource that must change, and their new values. */
export type Fates = Map<string, { fate: Fate; changes?: Record<string, unknown> }>;

/** In `changes`, for a field that may take any value. */
export const ANY = Symbol('any value');

const ALWAYS_WATCHED = ['name', 'description', 'tags', 'metadata'];
const WATCHED = {
  port: ['device_id', 'security_groups'],
  floatingIp: ['port_id', 'port_forwardings'],
  router: ['routes', 'external_gateway_info'],
  network: ['subnets'],
  trunk: ['sub_ports', 'admin_state_up'],
  securityGroup: ['security_group_rules'],
  server: ['status', 'locked', 'OS-EXT-STS:task_state'],
  volume: ['status'],
  snapshot: ['status'],
  backup: ['status'],
  share: ['status'],
  image: ['protected'],
  container: ['objects'],
  recordSet: ['records'],
  stack: ['stack_status'],
};

export const label = (item: Item) => `${item.kind} ${item.name || item.description || item.device_owner || item.id}`;

const unordered = (value: unknown) =>
  Array.isArray(value)
    ? value.map((entry) => JSON.stringify(entry, Object.keys(entry).sort())).sort((a, b) => a.localeCompare(b))
    : value;

const same = (a: unknown, b: unknown) => isDeepStrictEqual(unordered(a), unordered(b));

/**
 * Whatever the builder did not create belongs to the cloud. A DHCP port is deleted with its subnet, OVN's metadata port
 * and a share server's port with their network, and everything else is kept.
 */
export function findFate(fates: Fates, item: Item): { fate: Fate; changes?: Record<string, unknown> } {
  if (['network:distributed', 'manila:share'].includes(item.device_owner))
    return { fate: fates.get(item.network_id)?.fate ?? 'kept' };
  return fates.get(item.id) ?? { fate: item.device_owner === 'network:dhcp' ? 'either' : 'kept' };
}

/** Describes everything in `after` that contradicts the fates. */
export function judge(fates: Fates, before: Map<string, Item>, after: Map<string, Item>, { faultIsOver = false } = {}) {
  const wrongs: string[] = [];
  const mustGo = faultIsOver ? ['gone', 'held', 'delayed'] : ['gone'];
  for (const now of after.values())
    if (mustGo.includes(findFate(fates, now).fate)) wrongs.push(`leaked: ${label(now)}`);
  for (const was of before.values()) {
    const { fate, changes = {} } = findFate(fates, was);
    if (fate !== 'kept' && (fate !== 'held' || faultIsOver)) continue;
    const now = after.get(was.id);
    if (!now) wrongs.push(`deleted: ${label(was)}`);
    if (!now || fate === 'held') continue;
    for (const field of [...ALWAYS_WATCHED, ...(WATCHED[was.kind] ?? [])]) {
      const wanted = field in changes ? changes[field] : was[field];
      if (wanted === ANY || same(now[field], wanted)) continue;
      wrongs.push(`${label(was)}: ${field} is ${JSON.stringify(now[field])}, not ${JSON.stringify(wanted)}`);
    }
  }
  return wrongs;
}
