// Suggests `prune` for the orphans of running clusters, and for idle resources that belong to no cluster.
import { listPruneFlags } from '../../core/audit/removal.ts';
import { command, option } from '../../core/phrase.ts';
import { type Finding, isData, type Selection } from '../../core/prune/orphans.ts';
import { DEFAULT_OLDER_THAN_MS, planPrune, type PrunePlan } from '../../core/prune/plan.ts';
import { validateProofs } from '../../core/prune/proof.ts';
import type { Roots } from '../../core/prune/roots.ts';
import { groupBy } from '../../plugin/index.ts';
import { planOrphans } from '../prune/plan.ts';
import type { Audited, Draft } from './draft.ts';

/** Lists what the audit has read with the kubeconfigs that a printed command names. It cannot name Hive's. */
function listNamedRoots({ request }: Audited): Roots[] {
  return request.orphans?.references.proofs.flatMap(({ roots }) => (roots.expected === undefined ? roots : [])) ?? [];
}

/** Judges the whole target once. `narrow` then makes each command's plan from its own findings. */
function planWholeTarget(audited: Audited, selection: Selection, roots: Roots[]): Promise<PrunePlan> {
  const { target, ownership, request, signal } = audited;
  const { olderThanMs = DEFAULT_OLDER_THAN_MS } = request;
  const readRoots = roots.length ? async (): Promise<Roots[]> => roots : undefined;
  return planOrphans(
    target,
    ownership.inventory,
    { ...ownership.policy, olderThanMs, readRoots, ...selection },
    signal,
  );
}

function narrow({ request }: Audited, whole: PrunePlan, findings: readonly Finding[], cluster?: string): PrunePlan {
  const { olderThanMs = DEFAULT_OLDER_THAN_MS } = request;
  return planPrune(whole.ownership, { cluster, olderThanMs }, { ...whole.facts, findings });
}

export async function suggestPrunes(audited: Audited): Promise<Draft[]> {
  const { part, request } = audited;
  const orphans = part.orphans.filter((orphan) => orphan.command !== undefined);
  if (!orphans.length) return [];
  const index = (whole: PrunePlan): { whole: PrunePlan; byCluster: Map<string, Finding[]> } => ({
    whole,
    byCluster: groupBy(whole.facts.findings, ({ cluster }) => cluster),
  });
  const fromScan = index(await planWholeTarget(audited, {}, []));
  const roots = listNamedRoots(audited);
  const hasAllRoots = roots.length === request.orphans?.references.proofs.length;
  const asked = hasAllRoots ? request.orphans : roots.length && (await planWholeTarget(audited, { data: true }, roots));
  const fromKubeconfigs = asked && index(asked);
  return [...groupBy(orphans, (orphan) => orphan.command).values()].map((findings) => {
    const { cluster, command: line, type } = findings[0] as (typeof orphans)[number];
    // A prune refuses kubeconfigs that are all for other clusters, so the command then has none.
    const isAsked = fromKubeconfigs && validateProofs(fromKubeconfigs.whole.references.proofs, cluster) === undefined;
    const { whole, byCluster } = isAsked ? fromKubeconfigs : fromScan;
    const judged = (byCluster.get(cluster) ?? []).filter((one) => type === 'data' || !isData(one));
    const plan = narrow(audited, whole, judged, cluster);
    return { type: type === 'data' ? 'orphaned-data' : 'orphans', cluster, findings, command: line, plan };
  });
}

/** `prune --unowned` works by kind, so each kind gets one command. */
export async function suggestIdlePrunes(audited: Audited): Promise<Draft[]> {
  const { target, part, request } = audited;
  const candidates = part.unowned.filter(({ reportOnly, kept }) => !reportOnly && !kept);
  if (request.cluster !== undefined || !candidates.length) return [];
  const roots = listNamedRoots(audited);
  const whole = await planWholeTarget(audited, { unowned: true, data: true }, roots);
  const byKind = groupBy(whole.facts.findings, ({ resource }) => resource.kind);
  return [...groupBy(candidates, ({ kind }) => kind)].map(([kind, idle]) => {
    const judged = byKind.get(kind) ?? [];
    const plan = narrow(audited, whole, judged);
    const deleted = new Set([...plan.removals.keys()].map(({ key }) => key));
    const hasData = judged.some((finding) => isData(finding) && deleted.has(finding.resource.key));
    const args = [option('unowned'), option('kinds', kind), ...listPruneFlags(request, { hasData })];
    // The command would not see a reference that only one of Hive's kubeconfigs shows.
    const isWanted = [...plan.removals.keys()].some((one) => request.orphans?.references.findReferrer(one, ''));
    // If the audit could not read the volumes in a kubeconfig, it cannot tell what the command would make of them.
    const isKnown = !hasData || roots.every(({ read }) => read.has('data'));
    return {
      type: 'idle',
      findings: isWanted ? [] : idle.filter(({ key }) => deleted.has(key)),
      command: target.wording.formatCommandLine(command('prune', ...args)),
      plan: isKnown ? plan : undefined,
    };
  });
}
