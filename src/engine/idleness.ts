// Asks the cloud what a scan cannot tell about idleness, such as whether a load balancer's pools have members.
import { isClaimed } from '../core/audit/idle.ts';
import type { InspectedIdleness } from '../core/audit/scan.ts';
import type { Ownership } from '../core/ownership/ownership.ts';
import { formatKind, pluralize } from '../core/words.ts';
import { type IdleFacts, type Kind, messageOf, type Resource } from '../plugin/index.ts';
import type { Target } from './target.ts';

/** A resource that is already known to be idle can gain only a date, which is not worth a long wait. */
const MAX_DATE_LOOKUPS = 100;

/** A resource that cannot be inspected keeps the facts of the scan, and a warning says so. */
export async function inspectIdleness(
  target: Target,
  ownership: Ownership,
  signal: AbortSignal,
): Promise<InspectedIdleness> {
  const kinds = new Map(target.kinds.filter((kind) => kind.inspectIdleness).map((kind) => [kind.name, kind]));
  const facts = new Map<Resource, IdleFacts>();
  const failures = new Map<string, { count: number; message: string }>();
  async function inspect(kind: Kind, resource: Resource): Promise<void> {
    try {
      signal.throwIfAborted();
      const { idleUnlessUsed, idleSince } = resource;
      facts.set(resource, { idleUnlessUsed, idleSince, ...(await kind.inspectIdleness?.(resource, signal)) });
    } catch (error) {
      signal.throwIfAborted();
      const count = (failures.get(kind.name)?.count ?? 0) + 1;
      failures.set(kind.name, { count, message: target.redact(messageOf(error)) });
    }
  }
  const reads: Promise<void>[] = [];
  let dateLookups = 0;
  for (const resource of ownership.inventory.resources()) {
    const kind = kinds.get(resource.kind);
    if (!kind || resource.running || isClaimed(ownership, resource)) continue;
    if (resource.idle !== undefined && ++dateLookups > MAX_DATE_LOOKUPS) continue;
    reads.push(target.queue(kind.service).add(() => inspect(kind, resource)));
  }
  await Promise.all(reads);
  const warnings = [...failures].map(
    ([kind, { count, message }]) =>
      `warning: could not check the use of ${pluralize(count, formatKind(kind))}, so there may be more waste: ${message}`,
  );
  return { facts, warnings };
}
