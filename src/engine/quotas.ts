import { describeQuotas } from '../core/audit/quota.ts';
import type { AuditPart } from '../core/audit/types.ts';
import type { InventoryIndex } from '../core/inventory.ts';
import { messageOf, withLifetime } from '../plugin/index.ts';
import type { Target } from './target.ts';

/** An audit is complete without quotas, so it does not wait long for them. */
const QUOTA_TIMEOUT_MS = 30_000;

/**
 * Adds the quotas to an audit, and never rejects. With `onlyIfLeaking`, a service's quotas are read only if the audit
 * found a leak, an orphan or an idle resource among that service's kinds.
 */
export async function addQuotas(
  target: Target,
  inventory: InventoryIndex,
  part: AuditPart,
  signal: AbortSignal,
  onlyIfLeaking = false,
): Promise<AuditPart> {
  const kinds = new Set([...part.leaks, ...part.orphans, ...part.unowned].map(({ kind }) => kind));
  const leaking = new Set(target.kinds.flatMap(({ name, service }) => (kinds.has(name) ? service : [])));
  const sources = target.quotaSources().filter(({ service }) => !onlyIfLeaking || leaking.has(service));
  const warnings = new Set<string>();
  const reads = sources.map(async ({ service, read }) => {
    try {
      return (await withLifetime(signal, QUOTA_TIMEOUT_MS, read)).map((quota) => ({ ...quota, service }));
    } catch (error) {
      warnings.add(`warning: could not read the ${service} quota: ${target.redact(messageOf(error))}`);
      return [];
    }
  });
  const quotas = describeQuotas(part, inventory, (await Promise.all(reads)).flat());
  return { ...part, quotas, notes: [...part.notes, ...[...warnings].sort()] };
}
