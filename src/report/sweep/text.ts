import type { SweepReport, SweptTarget } from '../../core/sweep/result.ts';
import { type Layout, layOut, type Part } from '../layout.ts';
import { toSentence } from '../../core/words.ts';
import {
  buildPurgeTable,
  buildSweptClusterRows,
  buildSweptOrphanRows,
  CLUSTER_COLUMNS,
  formatSweepSummary,
  formatTargetTitle,
  listTargetProblems,
  ORPHAN_COLUMNS,
} from './wording.ts';

export function renderSweepText(report: SweepReport, layout: Layout = {}): string {
  const parts = [
    ...report.targets.flatMap((target) => describeTarget(report, target)),
    ...report.warnings.map((warning) => `Warning: ${toSentence(warning)}`),
    formatSweepSummary(report),
  ];
  return layOut(parts, layout);
}

/** Lists every cluster, however many there are, because this output records why each was destroyed or kept. */
function describeTarget(report: SweepReport, target: SweptTarget): Part[] {
  const clusters = buildSweptClusterRows(report, target.name);
  const orphans = buildSweptOrphanRows(report, target.name);
  const { head, rows } = buildPurgeTable(report, target.name);
  const problems = listTargetProblems(report, target).map((problem) => `  ${problem}`);
  const blocks: Part[][] = [
    clusters.length ? [{ head: CLUSTER_COLUMNS, rows: clusters, isComplete: true }] : [],
    orphans.length ? [{ head: ORPHAN_COLUMNS, rows: orphans, isComplete: true }] : [],
    rows.length ? [{ head, rows, isComplete: true }] : [],
    problems,
  ];
  const body = blocks.flatMap((block) => (block.length ? [...block, ''] : []));
  return [formatTargetTitle(target), ...(body.length ? body : ['  No clusters were found.', ''])];
}
