import { auditInventory, type AuditRequest } from '../core/audit/scan.ts';
import type { AuditPart } from '../core/audit/types.ts';
import type { InventoryIndex } from '../core/inventory.ts';
import type { Target } from './target.ts';

/** Audits a scan that the caller has made, so that a sweep can share its own. */
export function auditScan(target: Target, inventory: InventoryIndex, request: AuditRequest): AuditPart {
  const { description, skipped, quirks, kinds } = target;
  const facts = { target: description, skipped, quirks, kinds, machinesHidden: machinesHidden(target, inventory) };
  return auditInventory(inventory, facts, request);
}

/** A target that could not be logged in to, or scanned in time, is one large gap. */
export function unreachedTarget({ name, provider }: { name?: string; provider: string }, message: string): AuditPart {
  const key = name ?? provider;
  const label = `${provider}, not reached`;
  return {
    target: { key, provider, name, label, reached: false, scanned: [], skipped: [], resources: 0 },
    gaps: [{ target: key, service: '*', scope: 'everything', message }],
    notes: [],
    clusters: [],
    leaks: [],
    orphans: [],
    unowned: [],
    quotas: [],
  };
}

/**
 * Whether a gap or a skipped service could hide a machine, or whose it is. A sweep trusts the answer, so a service is
 * cleared only when it is known to serve something else.
 */
export function machinesHidden({ kinds, skipped }: Target, inventory: InventoryIndex): boolean {
  const failed = inventory.gaps.map(({ service }) => service);
  if (!failed.length && !skipped.length) return false;
  const seen = new Set([...inventory.resources()].flatMap(({ role, kind }) => (role === 'machine' ? [kind] : [])));
  if (!seen.size && !kinds.some(({ role }) => role === 'machine')) return true;
  const vital = new Set(kinds.filter(({ name, role }) => role ?? seen.has(name)).map(({ service }) => service));
  // A service that removes nothing may be the one that lists everything, as a vCenter's inventory does.
  const mayList = (name: string): boolean => vital.has(name) || !kinds.some(({ service }) => service === name);
  return failed.some(mayList) || skipped.some((name) => (seen.size ? vital.has(name) : mayList(name)));
}
