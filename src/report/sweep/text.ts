import type { SweepReport } from '../../core/sweep/result.ts';
import { columns } from '../plain.ts';
import { page } from '../text-layout.ts';
import {
  CLUSTER_COLUMNS,
  clusterRows,
  ORPHAN_COLUMNS,
  orphanRows,
  sweepSummary,
  targetProblems,
  targetTitle,
} from './wording.ts';

/** Every cluster gets a line, however many there are: this is the record of why each was taken or spared. */
export function sweepText(report: SweepReport): string {
  const targets = report.targets.flatMap((target) => {
    const rows = clusterRows(report, target.name);
    const orphans = orphanRows(report, target.name);
    return [
      targetTitle(target),
      ...(rows.length ? columns([CLUSTER_COLUMNS, ...rows]) : []),
      ...(orphans.length ? ['', ...columns([ORPHAN_COLUMNS, ...orphans])] : []),
      ...targetProblems(report, target).map((problem) => `  ${problem}`),
      '',
    ];
  });
  return page([...targets, ...report.warnings.map((warning) => `Warning: ${warning}`), sweepSummary(report)]);
}
