// Adds to an audit who owns each cluster and what protects it, which is what `cloudreap list` shows.
import type { GuardFacts } from '../guards/facts.ts';
import { findProtectingGuard } from '../guards/guards.ts';
import { findOwnerNames } from '../owner-tags.ts';
import { formatIsoSeconds } from '../time.ts';
import type { AuditPart, ClusterProtection } from './types.ts';

export function addClusterStatus(part: AuditPart, facts: GuardFacts, ownerTags?: readonly string[]): void {
  for (const cluster of part.clusters) {
    cluster.owner = findOwnerNames(facts.ownership, cluster.id, ownerTags);
    cluster.protection = describeProtection(facts, cluster.id);
  }
}

function describeProtection(facts: GuardFacts, cluster: string): ClusterProtection | undefined {
  const objection = findProtectingGuard(facts, cluster);
  if (!objection) return undefined;
  const { reason } = objection;
  if (objection.guard !== 'protected') return { type: 'live', reason };
  const { until } = objection.protection;
  return until === undefined ? { type: 'keep', reason } : { type: 'until', reason, until: formatIsoSeconds(until) };
}
