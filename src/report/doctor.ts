import type { Check, DoctorReport } from '../core/doctor.ts';
import { pluralize, toSentence } from '../core/words.ts';
import { groupBy } from '../plugin/index.ts';
import { type Layout, layOut, type Part } from './layout.ts';

export function renderDoctorText({ checks }: DoctorReport, layout?: Layout): string {
  const setup = checks.filter(({ target }) => target === undefined);
  const others = checks.filter(({ target }) => target !== undefined);
  const targets = [...groupBy(others, ({ target }) => target)];
  return layOut(
    [
      ...renderChecks('Setup', setup),
      ...targets.flatMap(([target, group]) => renderChecks(`Target ${target}`, group)),
      ...renderRemedies(checks),
      summarise(checks),
    ],
    layout,
  );
}

function renderChecks(title: string, checks: readonly Check[]): Part[] {
  if (!checks.length) return [];
  const rows = checks.map(({ status, name, detail }) => [status, name, detail]);
  return [`${title}:`, { head: ['status', 'check', 'detail'], rows, isComplete: true }, ''];
}

/** Checks that need the same fix share one line, since one cause often fails many services. */
function renderRemedies(checks: readonly Check[]): Part[] {
  const fixable = checks.filter(({ remedy }) => remedy);
  const rows = [...groupBy(fixable, ({ remedy = '' }) => remedy)].map(([remedy, group]) => {
    const names = group.map(({ target, name }) => (target === undefined ? name : `${name} in ${target}`));
    return [`${[...new Set(names)].join(', ')}:`, toSentence(remedy)];
  });
  return rows.length ? ['What to do:', { rows, isComplete: true }, ''] : [];
}

function summarise(checks: readonly Check[]): string {
  const count = (wanted: Check['status']): number => checks.filter(({ status }) => status === wanted).length;
  const warnings = count('warning') ? `, with ${pluralize(count('warning'), 'warning')}` : '';
  if (count('failed')) return `${pluralize(count('failed'), 'check')} failed${warnings}.`;
  return `No check failed${warnings}. Permission to delete was not tested, because doctor changes nothing.`;
}
