import type { Check, DoctorReport } from '../core/doctor.ts';
import { groupBy } from '../plugin/index.ts';
import { pluralize } from '../core/words.ts';
import { alignColumns, joinLines } from './text-layout.ts';

export function renderDoctorText({ checks }: DoctorReport): string {
  const failed = checks.filter(({ status }) => status === 'failed').length;
  const groups = [...groupBy(checks, ({ target }) => target)];
  return joinLines([
    ...groups.flatMap(([target, group]) => [
      target === undefined ? 'Setup' : `Target ${target}`,
      ...renderChecks(group),
      '',
    ]),
    failed
      ? `${pluralize(failed, 'check')} failed.`
      : 'Nothing failed. The right to delete is not tested, since doctor changes nothing.',
  ]);
}

function renderChecks(checks: readonly Check[]): string[] {
  return alignColumns(
    checks.flatMap(({ status, name, detail, remedy }) => [
      ...detail.split('\n').map((line, index) => (index ? ['', '', line] : [status, name, line])),
      ...(remedy ? [['', '', `To fix it: ${remedy}.`]] : []),
    ]),
  );
}
