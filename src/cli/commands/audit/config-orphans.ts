// Finds an audit's orphans with the kubeconfigs that the config gives a target's sweep, so that the two agree.
import type { Config } from '../../../config/config.ts';
import { listPruneOptions } from '../../../core/audit/removal.ts';
import type { AuditRequest } from '../../../core/audit/scan.ts';
import type { Ownership } from '../../../core/ownership/ownership.ts';
import { proveKubeconfigs } from '../../../core/prune/proof.ts';
import { KUBERNETES, type Roots, type Subject } from '../../../core/prune/roots.ts';
import { listPrunableClusters, type PruneRules } from '../../../core/sweep/prune.ts';
import type { Target } from '../../../engine/target.ts';
import { formatKubeconfigName, listKubeconfigOptions } from '../../../kubernetes/kubeconfig-choice.ts';
import { type OrphanQuery, planOrphans } from '../../../operations/prune/plan.ts';
import { messageOf } from '../../../plugin/index.ts';
import { withRoots } from '../../../sweeper/kubeconfigs.ts';
import type { Runtime } from '../../../targets/runtime.ts';

export type FoundOrphans = Pick<AuditRequest, 'orphans' | 'pruneFlags' | 'clustersWithoutCommand' | 'warnings'>;

interface Job {
  runtime: Runtime;
  config: Config;
  rules: PruneRules;
  target: Target;
  ownership: Ownership;
  request: OrphanQuery;
}

export async function findOrphansWithConfig(job: Job, signal: AbortSignal): Promise<FoundOrphans | undefined> {
  const { runtime, config, rules, target, ownership, request } = job;
  const clusters = listPrunableClusters(ownership, rules).filter((id) => (request.cluster ?? id) === id);
  if (!clusters.length) return undefined;
  const plan = (roots: Roots[] | undefined, data: boolean): ReturnType<typeof planOrphans> =>
    planOrphans(target, ownership.inventory, { ...request, data, readRoots: roots && (async () => roots) }, signal);

  let readings: Roots[] | undefined;
  try {
    readings = await withRoots({ runtime, config }, rules, clusters, signal, async (read) =>
      read?.({ data: true, clusters }, signal),
    );
  } catch (error) {
    signal.throwIfAborted();
    // Hive could not be asked for the kubeconfigs. What the cloud alone shows is still worth reporting.
    const gap = { service: KUBERNETES, scope: "Hive's kubeconfigs", message: target.redact(messageOf(error)) };
    const fromCloud = await plan(undefined, false);
    const orphans = { ...fromCloud, gaps: [...fromCloud.gaps, gap] };
    return { orphans, pruneFlags: listPruneOptions([], request.olderThanMs) };
  }
  if (!readings) return undefined;

  const proofs = proveKubeconfigs(ownership, readings);
  const accepted = proofs.filter(({ refusal }) => !refusal);
  const warnings = proofs.flatMap(({ refusal }) => (refusal ? `warning: ${refusal}, so it was not used` : []));
  // A sweep never prunes data, so its logins need not be allowed to read volumes and snapshots.
  const lacksData = accepted.filter(
    ({ roots }) => roots.read.has('identity') && [...roots.failures.keys()].some(isAboutData),
  );
  for (const { roots } of lacksData)
    warnings.push(
      `warning: could not read the volumes or snapshots in ${roots.source}, so orphaned data is not listed`,
    );
  const roots = accepted.map(({ roots }) => (lacksData.length ? withoutData(roots) : roots));

  const sources = new Set(roots.map(({ source }) => source));
  const files = rules.kubeconfigs.filter((choice) => sources.has(formatKubeconfigName(choice)));
  const choices = files.map((choice) => ({ ...choice, kubeconfig: config.resolve(choice.kubeconfig) }));
  const fromHive = accepted.flatMap(({ roots, cluster }) => (roots.expected !== undefined && cluster) || []);
  return {
    orphans: await plan(roots, !lacksData.length),
    pruneFlags: [...listKubeconfigOptions(choices, runtime), ...listPruneOptions([], request.olderThanMs)],
    clustersWithoutCommand: new Set(fromHive),
    warnings,
  };
}

function isAboutData(subject: Subject): boolean {
  return subject === 'data' || subject === 'copies';
}

function withoutData(roots: Roots): Roots {
  return { ...roots, failures: new Map([...roots.failures].filter(([subject]) => !isAboutData(subject))) };
}
