import { assembleList } from '../../../core/audit/listing.ts';
import { DEFAULT_OLDER_THAN_MS } from '../../../core/prune/plan.ts';
import { renderListText } from '../../../report/list.ts';
import { toJson } from '../../../report/plain.ts';
import type { OutputFlags, TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { withGuardSources } from '../../guard-sources.ts';
import { checkResultFiles } from '../../report-files.ts';
import { parseTimeout, resolveTargets } from '../../targets.ts';
import { Auditor } from '../audit/auditor.ts';

export interface Flags extends TargetFlags, OutputFlags<'text' | 'json'> {
  ownerTag?: string[];
  timeout: string;
}

/** The list comes from an audit, so that both always agree on a cluster's state. */
export async function run(context: Context, flags: Flags): Promise<number> {
  const timeoutMs = parseTimeout(flags.timeout);
  await checkResultFiles(context, flags);
  const selection = await resolveTargets(context, flags);
  const { specs, keep, config } = selection;
  const request = { keep, olderThanMs: DEFAULT_OLDER_THAN_MS, ownerTags: flags.ownerTag ?? config?.owners.tags };
  const auditor = new Auditor({ context, flags, specs, request, timeoutMs, skipsQuotas: true });
  const report = assembleList(await withGuardSources(context, selection, timeoutMs, (open) => auditor.run(open)));
  const text = flags.format === 'json' ? toJson(report) : renderListText(report, context.chooseLayout(flags));
  await context.emit(text, flags.out);
  return report.exitCode;
}
