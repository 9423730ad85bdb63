import { Explainer, type ExplainReport } from '../../../core/explain.ts';
import { suggestResources } from '../../../core/names/suggestions.ts';
import { Ownership } from '../../../core/ownership/ownership.ts';
import type { ReadRoots } from '../../../engine/guards/ports.ts';
import type { Target } from '../../../engine/target.ts';
import { withReferences } from '../../../kubernetes/readers.ts';
import { checkKubeconfigs, planOrphans } from '../../../operations/prune/plan.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { renderExplainText } from '../../../report/explain.ts';
import { toJson } from '../../../report/plain.ts';
import type { OrphanFlags, OutputFlags, TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { chooseKubeconfigs, listKubeconfigInputs } from '../../kubeconfigs.ts';
import { checkResultFiles } from '../../report-files.ts';
import { readNamingFlags, requireOneTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';

export interface Flags extends TargetFlags, OutputFlags<'text' | 'json'>, OrphanFlags {
  clusterId?: string;
  alias?: string[];
  keepData?: boolean;
  timeout: string;
}

export async function run(context: Context, flags: Flags, [query = '']: string[]): Promise<number> {
  if (query.trim() === '') throw new UsageError('the resource argument is empty. Give its id or name');
  const naming = readNamingFlags(flags);
  const timeoutMs = parseTimeout(flags.timeout);
  const olderThanMs = parseDuration(flags.olderThan, '--older-than');
  const kubeconfigs = chooseKubeconfigs(flags, context);
  await checkResultFiles(context, flags, listKubeconfigInputs(kubeconfigs));
  const selection = await resolveTargets(context, flags);
  const spec = { ...requireOneTarget(selection), clusterId: naming.cluster };

  const explain = async (
    target: Target,
    readRoots: ReadRoots | undefined,
    signal: AbortSignal,
  ): Promise<ExplainReport> => {
    const inventory = await target.scan(signal);
    const policy = { ...naming, keep: selection.keep, keepData: flags.keepData };
    const prune = await planOrphans(target, inventory, { ...policy, olderThanMs, data: true, readRoots }, signal);
    checkKubeconfigs(target, prune);
    const isSameView = prune.ownership.inventory === inventory && !prune.ownership.policy.assigned;
    const ownership = isSameView ? prune.ownership : new Ownership(inventory, policy);
    const found = prune.ownership.inventory.find(query);
    // A Service's listeners or front end on a load balancer exist as a resource only in the prune's inventory.
    const explainer = new Explainer(
      found.every(({ key }) => inventory.get(key)) ? ownership : prune.ownership,
      target.wording,
      prune,
    );
    const resources = found.map((resource) => explainer.explain(resource));
    const { gaps } = prune;
    const outcomeIfComplete = resources.length ? 'found' : 'nothing-found';
    return {
      schemaVersion: 1,
      type: 'explanation',
      query,
      target: target.description,
      outcome: gaps.length ? 'incomplete' : outcomeIfComplete,
      exitCode: gaps.length ? 1 : 0,
      scanned: [...inventory.scanned],
      skipped: [...target.skipped],
      gaps,
      notes: [
        ...(resources.length ? [] : suggestResources(ownership, query).map(target.wording.say)),
        ...inventory.listWarningNotes(),
      ],
      resources,
    };
  };
  const report = await withReferences(kubeconfigs, context, context.io.signal, (readRoots) =>
    withTargetInTime(context, spec, timeoutMs, (target, signal) => explain(target, readRoots, signal)),
  );
  await context.emit(
    flags.format === 'json' ? toJson(report) : renderExplainText(report, context.chooseLayout(flags)),
    flags.out,
  );
  return report.exitCode;
}
