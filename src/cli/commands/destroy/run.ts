import { join } from 'node:path';
import { nearMissNotes } from '../../../core/names/near-miss.ts';
import { toSavedPlan } from '../../../engine/apply.ts';
import { checkRequest, type ClusterRequest, planFrom, reportPlan } from '../../../engine/plan.ts';
import { resolvePath } from '../../../files/paths.ts';
import { UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { toJson } from '../../../report/plain.ts';
import { type ClusterMetadata, readMetadata } from '../../../targets/metadata.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { shareableSettings } from '../../target-flags.ts';
import { onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';
import { checkConsentPossible, tearDown } from './teardown.ts';

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const metadataFile = metadataPath(context, flags, args.length > 0);
  const metadata = metadataFile === undefined ? undefined : await readMetadata(metadataFile, context.providers);
  const cluster = clusterFrom(flags, metadata);
  const { alias: aliases, include, keepData, yes, savePlan } = flags;
  checkRequest({ cluster, aliases });
  const timeoutMs = parseTimeout(flags.timeout);
  if (savePlan !== undefined && !flags.dryRun) {
    throw new UsageError('--save-plan stores a plan for apply to carry out later; pass --dry-run too');
  }
  if (savePlan === '-') throw new UsageError('--save-plan needs a file');
  if (!flags.dryRun) checkConsentPossible(context, yes);
  await checkResultFiles(context, flags, { 'metadata.json': metadataFile }, { '--save-plan': savePlan });
  const selection = await resolveTargets(context, flags, metadata);
  const spec = { ...onlyTarget(selection), clusterId: cluster };
  const request: ClusterRequest = { cluster, aliases, include, keepData, keep: selection.keep };

  const report = await withTargetInTime(context, spec, timeoutMs, async (target, signal) => {
    const plan = planFrom(target, await target.scan(signal), request);
    const result = flags.dryRun
      ? reportPlan(target, plan, request)
      : await tearDown(context, target, request, plan, { yes, timeoutMs, signal });
    if (savePlan !== undefined) {
      const { rate, concurrency } = spec;
      const settings = shareableSettings(context, spec);
      const connection = { settings, skip: result.skipped, rate, concurrency, metadataFile };
      await context.emit(toJson(toSavedPlan(plan, result, connection, Date.now())), savePlan);
      context.say(`Saved the plan; cloudreap apply ${savePlan} carries it out`);
    }
    if (plan.refusal || plan.ownership.membersOf(plan.cluster).length) return result;
    return { ...result, notes: [...result.notes, ...nearMissNotes(plan.ownership, plan.cluster)] };
  });
  await context.emit(await render(report, flags.format), flags.out);
  return report.exitCode;
}

/** `destroy cluster` with nothing else means the current folder, as it does to openshift-install. */
function metadataPath(context: Context, flags: Flags, saidCluster: boolean): string | undefined {
  if (flags.dir !== undefined && flags.metadata !== undefined)
    throw new UsageError('pass --dir or --metadata, not both');
  const dir = flags.dir ?? (saidCluster && flags.clusterId === undefined ? '.' : undefined);
  const path = flags.metadata ?? (dir === undefined ? undefined : join(dir, 'metadata.json'));
  return path === undefined ? undefined : resolvePath(path, context);
}

function clusterFrom({ clusterId }: Flags, metadata: ClusterMetadata | undefined): string {
  const cluster = clusterId ?? metadata?.cluster;
  if (cluster === undefined) throw new UsageError('name the cluster with --cluster-id, --dir or --metadata');
  if (metadata && metadata.cluster !== cluster) {
    throw new UsageError(`--cluster-id is ${cluster}, but metadata.json is for ${metadata.cluster}`);
  }
  return cluster;
}
