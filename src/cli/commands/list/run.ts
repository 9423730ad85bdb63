import { assembleList } from '../../../core/audit/listing.ts';
import { parseRequiredTags } from '../../../operations/input.ts';
import { UsageError } from '../../../plugin/index.ts';
import { type ListFormat, renderList } from '../../../report/list.ts';
import type { OutputFlags, TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { withGuardSources } from '../../guard-sources.ts';
import { checkResultFiles } from '../../report-files.ts';
import { parseTimeout, resolveTargets } from '../../targets.ts';
import { Auditor } from '../audit/auditor.ts';

export interface Flags extends TargetFlags, OutputFlags<ListFormat> {
  resources?: boolean;
  requireTag?: string[];
  ownerTag?: string[];
  timeout: string;
}

/** The list comes from an audit, so that both always agree on a cluster's state. */
export async function run(context: Context, flags: Flags): Promise<number> {
  const { resources: listsResources = false } = flags;
  if (flags.requireTag && !listsResources) throw new UsageError('--require-tag applies to resources. Add --resources');
  const requiredTags = parseRequiredTags(flags.requireTag, undefined);
  const timeoutMs = parseTimeout(flags.timeout);
  await checkResultFiles(context, flags);
  const selection = await resolveTargets(context, flags);
  const { specs, keep, config } = selection;
  const request = { keep, ownerTags: flags.ownerTag ?? config?.owners.tags, requiredTags, listsResources };
  const scope = { skipsQuotas: true, onlyClusters: !listsResources };
  const auditor = new Auditor({ context, flags, specs, config, request, timeoutMs, ...scope });
  const parts = await withGuardSources(context, selection, timeoutMs, (open) => auditor.run(open));
  const report = assembleList(parts, listsResources);
  await context.emit(await renderList(report, flags.format, context.chooseLayout(flags)), flags.out);
  return report.exitCode;
}
