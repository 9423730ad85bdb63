import { toSavedPrune } from '../../../engine/prune/apply.ts';
import {
  checkKinds,
  checkKubeconfigs,
  checkUnownedKinds,
  planOrphans,
  type PruneRequest,
  reportPrune,
} from '../../../operations/prune/plan.ts';
import { resolvePath } from '../../../files/paths.ts';
import { resolveJournalFile } from '../../../journal/location.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { checkConsentPossible } from '../../consent.ts';
import type { Context } from '../../context.ts';
import { kubeconfigFiles, withKubeconfigs } from '../../kubeconfigs.ts';
import { checkResultFiles } from '../../report-files.ts';
import { checkSavePlan, connectionOf, savePlan } from '../../saved-plans.ts';
import { namingFrom, onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import { collectGarbage } from './collect.ts';
import type { Flags } from './command.ts';

export async function run(context: Context, flags: Flags): Promise<number> {
  const naming = namingFrom(flags);
  const [olderThanMs, timeoutMs] = [parseDuration(flags.olderThan, '--older-than'), parseTimeout(flags.timeout)];
  const { data, unowned, yes, dryRun, kubeconfig: files = [] } = flags;
  const kinds = flags.kind?.flatMap((list) => list.split(','));
  checkCombination(flags);
  checkSavePlan(flags);
  if (!dryRun) checkConsentPossible(context, yes);
  await checkResultFiles(context, flags, kubeconfigFiles(files), { '--save-plan': flags.savePlan });
  const selection = await resolveTargets(context, flags);
  const spec = { ...onlyTarget(selection), clusterId: naming.cluster };
  const journal = { command: 'prune', file: resolveJournalFile(context, selection.config) } as const;

  const report = await withKubeconfigs(context, files, (readRoots) =>
    withTargetInTime(context, spec, timeoutMs, async (target, signal) => {
      checkKinds(target, kinds);
      const request: PruneRequest = { ...naming, olderThanMs, kinds, data, unowned, keep: selection.keep, readRoots };
      const scan = await target.scan(signal);
      if (unowned) checkUnownedKinds(target, scan, kinds);
      const plan = await planOrphans(target, scan, request, signal);
      checkKubeconfigs(target, plan, request);
      if (!dryRun) return collectGarbage(context, target, request, plan, { yes, timeoutMs, signal, journal });
      const result = reportPrune('plan', target, plan);
      const ways = {
        connection: connectionOf(context, spec, target),
        kubeconfigs: files.map((file) => resolvePath(file, context)),
      };
      if (flags.savePlan !== undefined)
        await savePlan(context, toSavedPrune(request, result, ways, Date.now()), flags.savePlan);
      return result;
    }),
  );
  await context.emit(await render(report, flags.format), flags.out);
  return report.exitCode;
}

function checkCombination({ unowned, kind, clusterId, data, kubeconfig, yes, dryRun }: Flags): void {
  if (unowned && !kind) throw new UsageError('--unowned takes only the kinds that you name; pass --kind too');
  if (unowned && clusterId !== undefined)
    throw new UsageError('--unowned takes what no cluster claims; leave --cluster-id out');
  if (data && !unowned && !kubeconfig)
    throw new UsageError('only Kubernetes can tell which data is needed; pass --kubeconfig with --data');
  if (data && yes && !dryRun) {
    throw new UsageError(
      'data goes only from a plan that a person has seen; leave --yes out, or pass --dry-run --save-plan FILE and then apply it',
    );
  }
}
