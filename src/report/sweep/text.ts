import type { SweepReport } from '../../core/sweep/result.ts';
import { alignColumns, joinLines } from '../text-layout.ts';
import {
  CLUSTER_COLUMNS,
  buildSweptClusterRows,
  ORPHAN_COLUMNS,
  buildSweptOrphanRows,
  formatSweepSummary,
  listTargetProblems,
  formatTargetTitle,
} from './wording.ts';

/** Lists every cluster, however many there are, because this output records why each was destroyed or kept. */
export function renderSweepText(report: SweepReport): string {
  const targets = report.targets.flatMap((target) => {
    const rows = buildSweptClusterRows(report, target.name);
    const orphans = buildSweptOrphanRows(report, target.name);
    return [
      formatTargetTitle(target),
      ...(rows.length ? alignColumns([CLUSTER_COLUMNS, ...rows]) : []),
      ...(orphans.length ? ['', ...alignColumns([ORPHAN_COLUMNS, ...orphans])] : []),
      ...listTargetProblems(report, target).map((problem) => `  ${problem}`),
      '',
    ];
  });
  return joinLines([
    ...targets,
    ...report.warnings.map((warning) => `Warning: ${warning}`),
    formatSweepSummary(report),
  ]);
}
