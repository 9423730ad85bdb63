import type { RepairEntry, RepairReport } from '../core/repair/report.ts';
import { adviseOnIncomplete } from './advice.ts';
import { columns, plural } from './plain.ts';
import { capped, noteLines, page, section } from './text-layout.ts';
import { gapText, holdText } from './wording.ts';

export function repairText(report: RepairReport): string {
  const { cluster, target, resources, gaps, notes, outcome } = report;
  const inState = (wanted: RepairEntry['state']): RepairEntry[] => resources.filter(({ state }) => state === wanted);
  const rows = (entries: readonly RepairEntry[]): string[] =>
    capped(
      columns(
        entries.map((one) => [
          one.kind,
          one.name || one.id,
          holdText(one) ?? `${one.mark}; ${one.verdict}: ${one.evidence[0]}`,
        ]),
      ),
    );
  const marks = plural(inState(report.dryRun ? 'planned' : 'marked').length, 'mark');
  const summary = {
    planned: `Plan: ${marks} to put back. Nothing has been changed.`,
    repaired: `Repaired: ${marks} put back, as a fresh scan shows.`,
    'nothing-found': 'No mark can be put back.',
    incomplete: `Incomplete: ${marks} ${report.dryRun ? 'to ' : ''}put back. ${adviseOnIncomplete(report)}`,
    blocked: 'Blocked. A person has to decide.',
  }[outcome];
  return page([
    `Missing marks ${cluster === undefined ? '' : `of cluster ${cluster} `}in ${target.label}`,
    ...section('To mark', inState('planned'), rows),
    ...section('Marked', inState('marked'), rows),
    ...section('Left unmarked', inState('stays'), rows),
    ...section('Failed', inState('failed'), rows),
    ...section('Held back', inState('held'), rows),
    ...section('Could not see', gaps, () => columns(gaps.map((gap) => [gap.scope, gapText(gap)]))),
    '',
    ...noteLines(notes),
    summary,
  ]);
}
