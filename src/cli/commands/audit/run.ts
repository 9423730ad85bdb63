import PQueue from 'p-queue';
import { type Comparable, compareAudits } from '../../../core/audit/compare.ts';
import { assembleAudit } from '../../../core/audit/report.ts';
import type { AuditPart } from '../../../core/audit/types.ts';
import type { InventoryIndex } from '../../../core/inventory.ts';
import { Ownership } from '../../../core/ownership/ownership.ts';
import { DEFAULT_OLDER_THAN_MS, type PrunePlan } from '../../../core/prune/plan.ts';
import { prove } from '../../../core/prune/proof.ts';
import { auditScan, unreachedTarget } from '../../../engine/audit.ts';
import { checkKubeconfigs, planOrphans, type ReadRoots } from '../../../engine/prune/plan.ts';
import type { Target } from '../../../engine/target.ts';
import { resolvePath } from '../../../files/paths.ts';
import { messageOf, parseDuration, UsageError } from '../../../plugin/index.ts';
import { renderPieces } from '../../../report/formats.ts';
import type { TargetSpec } from '../../../targets/open.ts';
import type { Context } from '../../context.ts';
import { kubeconfigFiles, withKubeconfigs } from '../../kubeconfigs.ts';
import { checkResultFiles } from '../../report-files.ts';
import { flagsForTarget } from '../../target-flags.ts';
import { namingFrom, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';

/** Each holds a whole scan in memory. */
const TARGETS_AT_ONCE = 4;

export async function run(context: Context, flags: Flags): Promise<number> {
  const naming = namingFrom(flags);
  const [minAgeMs, timeoutMs] = [parseDuration(flags.minAge, '--min-age'), parseTimeout(flags.timeout)];
  const [olderThanMs, files] = [parseDuration(flags.olderThan, '--older-than'), flags.kubeconfig ?? []];
  await checkResultFiles(context, flags, kubeconfigFiles(files));
  const earlier = flags.compare === undefined ? undefined : await readEarlier(context, flags.compare);
  const { specs, keep } = await resolveTargets(context, flags);
  const request = { ...naming, keep, minAgeMs, olderThanMs };
  const served = new Set<string>();

  /** Among several targets, a kubeconfig serves those whose machines it shows. */
  const askKubernetes = async (
    target: Target,
    inventory: InventoryIndex,
    readRoots: ReadRoots,
    signal: AbortSignal,
  ): Promise<PrunePlan> => {
    const all = await readRoots({ data: true }, signal);
    const proofs = prove(new Ownership(inventory, naming), all);
    const roots = specs.length === 1 ? all : proofs.flatMap((proof) => (proof.refusal ? [] : proof.roots));
    for (const { source } of roots) served.add(source);
    const plan = await planOrphans(target, inventory, { ...request, data: true, readRoots: async () => roots }, signal);
    if (specs.length === 1) checkKubeconfigs(target, plan);
    return plan;
  };
  const auditOne = async (spec: TargetSpec, readRoots: ReadRoots | undefined): Promise<AuditPart> => {
    try {
      return await withTargetInTime(
        context,
        { ...spec, clusterId: naming.cluster },
        timeoutMs,
        async (target, signal) => {
          const inventory = await target.scan(signal);
          const orphans = readRoots && (await askKubernetes(target, inventory, readRoots, signal));
          const kubeconfigs = orphans?.references.proofs.flatMap(({ roots }) => [
            '--kubeconfig',
            resolvePath(roots.source, context),
          ]);
          const pruneFlags = [
            ...(kubeconfigs ?? []),
            ...(olderThanMs === DEFAULT_OLDER_THAN_MS ? [] : ['--older-than', flags.olderThan]),
          ];
          const targetFlags = flagsForTarget(context, spec, flags.config, flags);
          return auditScan(target, inventory, { ...request, now: Date.now(), flags: targetFlags, orphans, pruneFlags });
        },
      );
    } catch (error) {
      if (specs.length === 1) throw error;
      return unreachedTarget(spec, context.secrets.redact(messageOf(error)));
    }
  };
  // Two password prompts cannot share a terminal.
  const queue = new PQueue({ concurrency: context.interactive ? 1 : TARGETS_AT_ONCE });
  const parts = await withKubeconfigs(context, files, (readRoots) =>
    queue.addAll(specs.map((spec) => () => auditOne(spec, readRoots))),
  );
  const stray = parts.some(({ gaps }) => gaps.length) ? undefined : files.find((file) => !served.has(file));
  if (stray !== undefined) throw new UsageError(`${stray} is for no cluster in these targets`);

  const failOn = [...(flags.failOn ?? []), ...(flags.failOnLeaks ? (['leaks'] as const) : [])];
  const audit = assembleAudit(parts, { now: Date.now(), cluster: naming.cluster, failOn });
  await context.emit(await renderPieces(earlier ? compareAudits(audit, earlier) : audit, flags.format), flags.out);
  return audit.exitCode;
}

async function readEarlier(context: Context, file: string): Promise<Comparable> {
  const { comparableSchema: schema } = await import('../../../report/schemas/audit.ts');
  const { readStored } = await import('../../read-stored.ts');
  return readStored(context, file, { noun: 'an audit', madeBy: 'audit --format json', schemas: { audit: schema } });
}
