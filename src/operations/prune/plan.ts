import type { InventoryIndex } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import type { Naming } from '../../core/names/names.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { option, phrase } from '../../core/phrase.ts';
import { findAmbiguity } from '../../core/plan/refusal.ts';
import { ControllerNames } from '../../core/prune/controller-names.ts';
import { type Finding, Orphans, type Selection } from '../../core/prune/orphans.ts';
import { planPrune, type PrunePlan, type PrunePolicy } from '../../core/prune/plan.ts';
import { validateProofs } from '../../core/prune/proof.ts';
import { References } from '../../core/prune/references.ts';
import type { Roots } from '../../core/prune/roots.ts';
import { CLOCK_SLACK_MS } from '../../core/sweep/facts.ts';
import { areMachinesHidden } from '../../engine/guards/facts.ts';
import type { ReadRoots } from '../../engine/guards/ports.ts';
import type { Target } from '../../engine/target.ts';
import { type Gap, type Inspection, messageOf, type Resource, UsageError } from '../../plugin/index.ts';
import { refuse } from '../input.ts';

export interface OrphanQuery extends PrunePolicy, KeepPolicy, Naming {
  readRoots?: ReadRoots;
}

/**
 * Plans a prune from one scan. Kubernetes is read after the scan, because a controller creates a resource before it
 * writes the reference to it.
 */
export async function planOrphans(
  target: Target,
  scan: InventoryIndex,
  request: OrphanQuery,
  signal: AbortSignal,
): Promise<PrunePlan> {
  const { cluster, aliases, keep, keepData, readRoots } = request;
  const inventory = readRoots ? scan.addServiceParts() : scan;
  const selection = { ...request, clusters: cluster === undefined ? request.clusters : [cluster] };
  const byCloud = new Ownership(inventory, { cluster, aliases, keep, keepData });
  const { ownership, references, notes } = joinControllerNames(byCloud, await readRoots?.(request, signal), selection);
  const findings = new Orphans(ownership).find(references, selection);
  const candidates = findings.filter(({ cause }) => !cause);
  const inspections = new Map(await Promise.all(candidates.map((finding) => inspect(target, finding, signal))));
  const now = readTimeForAges(target);
  const kinds = new Set(target.kinds.flatMap(({ name, labeller }) => (labeller ? name : [])));
  // Only the first round writes tags, so a cloud that refuses them still lets the second round delete.
  const tagging = request.olderThanMs > 0 && !request.aged ? { now, kinds } : undefined;
  const facts = { references, findings, inspections, now, tagging, quirks: target.quirks };
  const plan = {
    ...planPrune(ownership, request, { ...facts, machinesHidden: areMachinesHidden(target, scan) }),
    notes,
  };
  const ambiguity = cluster === undefined ? undefined : findAmbiguity(ownership, cluster);
  return { ...plan, refusal: ambiguity };
}

/**
 * Uses the kubeconfigs to attribute to each cluster the resources that its controllers created under a name of their
 * own.
 */
function joinControllerNames(
  byCloud: Ownership,
  readings: readonly Roots[] | undefined,
  { clusters, unowned }: Selection,
): Pick<PrunePlan, 'ownership' | 'references' | 'notes'> {
  const references = new References(byCloud, readings);
  if (!readings || unowned) return { ownership: byCloud, references };
  const { assigned, notes } = new ControllerNames(byCloud, references).assign(clusters ?? byCloud.clusters());
  if (!assigned.size) return { ownership: byCloud, references, notes };
  const ownership = new Ownership(byCloud.inventory, { ...byCloud.policy, assigned });
  return { ownership, references: new References(ownership, readings), notes };
}

async function inspect(
  target: Target,
  { resource }: Finding,
  signal: AbortSignal,
): Promise<[Resource, Inspection | Gap]> {
  const kind = target.kinds.find(({ name }) => name === resource.kind);
  try {
    return [resource, (await kind?.inspect?.(resource, signal)) ?? {}];
  } catch (error) {
    signal.throwIfAborted();
    const scope = `the state of ${resource.kind} ${resource.id}`;
    return [resource, { service: kind?.service ?? '*', scope, message: target.redact(messageOf(error)) }];
  }
}

/**
 * Returns the current time, corrected if this host's clock is ahead of the cloud's. Such a clock would make everything
 * look old.
 */
export function readTimeForAges({ clockAheadMs = 0 }: Target): number {
  return Date.now() - (clockAheadMs > CLOCK_SLACK_MS ? clockAheadMs : 0);
}

export function checkKinds({ kinds }: Target, wanted: readonly string[] = []): void {
  const names = kinds.map(({ name }) => name);
  const unknown = wanted.find((kind) => !names.includes(kind));
  if (unknown !== undefined)
    throw new UsageError(
      `"${unknown}" is not a kind of resource in this cloud. Choose one of: ${names.sort().join(', ')}`,
    );
}

/** Refuses a kind that is never reported as idle, since finding nothing would not mean that nothing is unused. */
export function checkUnownedKinds(
  { kinds, wording }: Target,
  scan: InventoryIndex,
  wanted: readonly string[] = [],
): void {
  const judged = new Set(kinds.flatMap(({ name, reportsIdle }) => (reportsIdle ? name : [])));
  // A plugin does not have to declare `reportsIdle`, so the scan counts too.
  for (const { kind, idle } of scan.resources()) if (idle !== undefined) judged.add(kind);
  const unjudged = wanted.find((kind) => !judged.has(kind));
  if (unjudged === undefined) return;
  const advice = judged.size ? `Choose one of: ${[...judged].sort().join(', ')}` : 'It supports no kind in this cloud';
  refuse(
    wording,
    phrase`${option('unowned')} cannot tell whether resources of the kind "${unjudged}" are in use. ${advice}`,
  );
}

/**
 * Refuses a kubeconfig that belongs to another cluster, except with `--unowned`, which accepts references from any
 * cluster. If machines could not be listed, no kubeconfig can be proved right or wrong, and the plan reports a failed
 * listing instead.
 */
export function checkKubeconfigs(
  target: Target,
  { references, ownership, cluster, refusal }: PrunePlan,
  { unowned }: Selection = {},
): void {
  if (unowned || refusal !== undefined || areMachinesHidden(target, ownership.inventory)) return;
  const reason = validateProofs(references.proofs, cluster || undefined);
  if (reason !== undefined)
    throw new UsageError(`${reason}. Nothing was changed. Check that you passed the right kubeconfig`);
}
