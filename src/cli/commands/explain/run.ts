import { Explainer, type ExplainReport } from '../../../core/explain.ts';
import { missingResourceNotes } from '../../../core/names/near-miss.ts';
import { Ownership } from '../../../core/ownership/ownership.ts';
import { UsageError } from '../../../plugin/index.ts';
import { explainText } from '../../../report/explain.ts';
import { toJson } from '../../../report/plain.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { namingFrom, onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';

export async function run(context: Context, flags: Flags, [query = '']: string[]): Promise<number> {
  if (query.trim() === '') throw new UsageError('the resource is empty; give its id or name');
  const naming = namingFrom(flags);
  const timeoutMs = parseTimeout(flags.timeout);
  await checkResultFiles(context, flags);
  const selection = await resolveTargets(context, flags);
  const spec = { ...onlyTarget(selection), clusterId: naming.cluster };

  const report = await withTargetInTime(context, spec, timeoutMs, async (target, signal): Promise<ExplainReport> => {
    const inventory = await target.scan(signal);
    const ownership = new Ownership(inventory, { ...naming, keep: selection.keep, keepData: flags.keepData });
    const explainer = new Explainer(ownership);
    const resources = inventory.find(query).map((resource) => explainer.explain(resource));
    const gaps = [...inventory.gaps];
    return {
      schemaVersion: 1,
      type: 'explanation',
      query,
      target: target.description,
      outcome: gaps.length ? 'incomplete' : resources.length ? 'found' : 'nothing-found',
      exitCode: gaps.length ? 1 : 0,
      scanned: [...inventory.scanned],
      skipped: [...target.skipped],
      gaps,
      notes: [...(resources.length ? [] : missingResourceNotes(ownership, query)), ...inventory.warningNotes()],
      resources,
    };
  });
  await context.emit(flags.format === 'json' ? toJson(report) : explainText(report), flags.out);
  return report.exitCode;
}
