import type { SweepReport } from '../../core/sweep/result.ts';
import { columns } from '../plain.ts';
import { page } from '../text-layout.ts';
import {
  CLUSTER_COLUMNS,
  clusterRows,
  ORPHAN_COLUMNS,
  orphanRows,
  formatSweepSummary,
  listTargetProblems,
  formatTargetTitle,
} from './wording.ts';

/** Every cluster gets a line, however many there are: this is the record of why each was taken or spared. */
export function renderSweepText(report: SweepReport): string {
  const targets = report.targets.flatMap((target) => {
    const rows = clusterRows(report, target.name);
    const orphans = orphanRows(report, target.name);
    return [
      formatTargetTitle(target),
      ...(rows.length ? columns([CLUSTER_COLUMNS, ...rows]) : []),
      ...(orphans.length ? ['', ...columns([ORPHAN_COLUMNS, ...orphans])] : []),
      ...listTargetProblems(report, target).map((problem) => `  ${problem}`),
      '',
    ];
  });
  return page([...targets, ...report.warnings.map((warning) => `Warning: ${warning}`), formatSweepSummary(report)]);
}
