import type { ReprieveReport } from '../core/protect/candidates.ts';
import { adviseOnIncomplete } from './advice.ts';
import { columns } from './plain.ts';
import { noteLines, page, section } from './text-layout.ts';
import { gapText } from './wording.ts';

export function reprieveText(report: ReprieveReport): string {
  const { command, cluster, target, resources, gaps, notes, outcome } = report;
  const inState = (wanted: string): ReprieveReport['resources'] => resources.filter(({ state }) => state === wanted);
  const rows = (entries: Readonly<ReprieveReport['resources']>): string[] =>
    columns(
      entries.map(({ kind, name, id, reason, remedy }) => [
        kind,
        name || id,
        [reason, remedy].filter(Boolean).join('; '),
      ]),
    );
  const verdict = {
    done: 'Done.',
    unchanged: 'Nothing had to change.',
    incomplete: `Incomplete: no scan shows what you asked for. ${adviseOnIncomplete(report)}`,
    blocked: 'Blocked. A person has to decide.',
  }[outcome];
  return page([
    `Cluster ${cluster} in ${target.label}`,
    ...section(command === 'unkeep' ? 'Mark lifted from' : 'Mark written on', inState('written'), rows),
    ...section('Refused', inState('failed'), rows),
    ...section('Could not see', gaps, () => columns(gaps.map((gap) => [gap.scope, gapText(gap)]))),
    '',
    ...noteLines(notes),
    `${verdict} ${whatHolds(report)}`,
  ]);
}

function whatHolds({ cluster, kept, notBefore }: ReprieveReport): string {
  if (kept !== undefined) return `${cluster} is kept, and no sweep takes it: ${kept}.`;
  if (notBefore !== undefined) return `No sweep takes ${cluster} before ${notBefore}.`;
  return `Nothing that was seen keeps a sweep from taking ${cluster}.`;
}
