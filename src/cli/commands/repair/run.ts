import { Ownership } from '../../../core/ownership/ownership.ts';
import { planRepair } from '../../../core/repair/plan.ts';
import { repairMarks, reportRepair } from '../../../operations/repair.ts';
import { UsageError, withLifetime } from '../../../plugin/index.ts';
import { toJson } from '../../../report/plain.ts';
import { repairText } from '../../../report/repair.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { namingFrom, onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';

export async function run(context: Context, flags: Flags): Promise<number> {
  const naming = namingFrom(flags);
  const timeoutMs = parseTimeout(flags.timeout);
  await checkResultFiles(context, flags);
  const selection = await resolveTargets(context, flags);
  const spec = { ...onlyTarget(selection), clusterId: naming.cluster };

  const report = await withTargetInTime(context, spec, timeoutMs, async (target, signal) => {
    const plan = planRepair(
      new Ownership(await target.scan(signal), { ...naming, keep: selection.keep }),
      target.kinds,
    );
    if (flags.dryRun) return reportRepair(target, plan);
    if (flags.yes || !context.interactive || !plan.steps.length) return repairMarks(target, plan, signal);
    context.io.stderr.write(`${repairText(reportRepair(target, plan))}\n`);
    const answer = await context.ask('Type yes to go ahead: ');
    if (answer.trim() !== 'yes') throw new UsageError('that is not yes; nothing was changed');
    return withLifetime(context.io.signal, timeoutMs, (afresh) => repairMarks(target, plan, afresh));
  });
  await context.emit(flags.format === 'json' ? toJson(report) : repairText(report), flags.out);
  return report.exitCode;
}
