import { join } from 'node:path';
import { nearMissNotes } from '../../../core/names/near-miss.ts';
import { toSavedPlan } from '../../../engine/apply.ts';
import { checkRequest, type ClusterRequest, planFrom, reportPlan } from '../../../engine/plan.ts';
import { resolvePath } from '../../../files/paths.ts';
import { UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { type ClusterMetadata, readMetadata } from '../../../targets/metadata.ts';
import { checkConsentPossible } from '../../consent.ts';
import type { Context } from '../../context.ts';
import { checkResultFiles } from '../../report-files.ts';
import { checkSavePlan, connectionOf, savePlan } from '../../saved-plans.ts';
import { onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';
import { tearDown } from './teardown.ts';

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const metadataFile = metadataPath(context, flags, args.length > 0);
  const metadata = metadataFile === undefined ? undefined : await readMetadata(metadataFile, context.providers);
  const cluster = clusterFrom(flags, metadata);
  const { alias: aliases, include, keepData, yes } = flags;
  checkRequest({ cluster, aliases });
  const timeoutMs = parseTimeout(flags.timeout);
  checkSavePlan(flags);
  if (!flags.dryRun) checkConsentPossible(context, yes);
  await checkResultFiles(context, flags, { 'metadata.json': metadataFile }, { '--save-plan': flags.savePlan });
  const selection = await resolveTargets(context, flags, metadata);
  const spec = { ...onlyTarget(selection), clusterId: cluster };
  const request: ClusterRequest = { cluster, aliases, include, keepData, keep: selection.keep };

  const report = await withTargetInTime(context, spec, timeoutMs, async (target, signal) => {
    const plan = planFrom(target, await target.scan(signal), request);
    const result = flags.dryRun
      ? reportPlan(target, plan, request)
      : await tearDown(context, target, request, plan, { yes, timeoutMs, signal });
    if (flags.savePlan !== undefined) {
      const connection = { ...connectionOf(context, spec, target), metadataFile };
      await savePlan(context, toSavedPlan(plan, result, connection, Date.now()), flags.savePlan);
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
