// Converts the shared report model to the JSON that each command was released with. The types of that JSON are in
// core/reports/released.ts.
import type { Entry, Report } from '../core/reports/model.ts';
import type { BatchReport, ClusterReport, ProtectionReport, RepairReport } from '../core/reports/released.ts';

const REPAIR_STATES: Partial<Record<Entry['state'], string>> = {
  tagged: 'marked',
  unconfirmed: 'failed',
  left: 'failed',
};

/** A command that is not listed here prints the model as it is. */
const CONVERSIONS: Readonly<Record<string, (report: Report) => object>> = {
  destroy: toDestroyJson,
  purge: (report) => ({ ...report, clusters: report.clusters?.map(({ refusal: _refusal, ...part }) => part) }),
  repair: toRepairJson,
  extend: toProtectionJson,
  keep: toProtectionJson,
  unkeep: toProtectionJson,
};

export function toReleasedJson({ refusal: _refusal, ...report }: Report): object {
  return CONVERSIONS[report.command]?.(report) ?? report;
}

/** The released JSON of a destroy has no `command` field. */
export function toDestroyJson({
  command: _command,
  refusal: _refusal,
  ...report
}: Report): ClusterReport | BatchReport {
  const json = report.clusters ? { ...report, clusters: report.clusters.map(toDestroyJson) } : report;
  return json as ClusterReport | BatchReport;
}

function toRepairJson({ type, command: _command, resources, ...report }: Report): RepairReport {
  const entries = resources.map(({ action: _action, ...entry }) => ({
    ...entry,
    state: REPAIR_STATES[entry.state] ?? entry.state,
  }));
  return { ...report, type: 'repair', dryRun: type === 'plan', resources: entries } as RepairReport;
}

function toProtectionJson({ scanned: _scanned, skipped: _skipped, resources, ...report }: Report): ProtectionReport {
  const entries = resources.map(({ key, kind, id, name, state, reason, remedy }) =>
    state === 'tagged' || state === 'unconfirmed'
      ? { key, kind, id, name, state: 'written' }
      : { key, kind, id, name, state: 'failed', reason, remedy },
  );
  return { ...report, type: 'reprieve', resources: entries } as ProtectionReport;
}
