import { auditInventory, type AuditRequest } from '../core/audit/scan.ts';
import type { AuditPart } from '../core/audit/types.ts';
import type { Ownership } from '../core/ownership/ownership.ts';
import { gatherFacts, type OutsideFacts } from './guards/facts.ts';
import type { Target } from './target.ts';

/** Audits a scan whose ownership the caller has already worked out, so that a sweep can reuse its own scan. */
export function auditScan(
  target: Target,
  ownership: Ownership,
  request: AuditRequest,
  outside?: OutsideFacts,
): AuditPart {
  const { description, skipped, quirks, kinds, wording, prices } = target;
  const facts = gatherFacts(target, ownership, outside);
  return auditInventory(facts, { target: description, skipped, quirks, kinds, wording, prices }, request);
}

/** Describes a target whose login or scan failed. It is reported as one failed listing that covers everything. */
export function describeUnreachedTarget(
  { name, provider }: { name?: string; provider: string },
  message: string,
): AuditPart {
  const key = name ?? provider;
  const label = `${provider}, not reached`;
  return {
    target: { key, provider, name, label, reached: false, scanned: [], skipped: [], resources: 0 },
    gaps: [{ target: key, service: '*', scope: 'everything', message }],
    notes: [],
    actions: [],
    clusters: [],
    leaks: [],
    orphans: [],
    unowned: [],
    untagged: [],
    groups: [],
    quotas: [],
  };
}
