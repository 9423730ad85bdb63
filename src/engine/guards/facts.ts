// Collects the facts that the guards in the core decide on.
import type { Answer } from '../../core/ask/answer.ts';
import type { DataInUse } from '../../core/guards/data-in-use.ts';
import { type GuardFacts, type Memory, NO_MEMORY, type OtherTarget } from '../../core/guards/facts.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { Target } from '../target.ts';

/** The facts that come from outside the scan: live sources, the sweep's state, other targets and kubeconfigs. */
export interface OutsideFacts extends Pick<GuardFacts, 'live' | 'memory' | 'others'> {
  dataInUse?: DataInUse;
  /** What each cluster's own Kubernetes API says, by cluster id. */
  answers?: ReadonlyMap<string, Answer>;
}

export const NO_OUTSIDE_FACTS: OutsideFacts = {
  live: { wanted: new Map(), errors: [] },
  memory: NO_MEMORY,
  others: [],
};

export function gatherFacts(target: Target, ownership: Ownership, outside = NO_OUTSIDE_FACTS): GuardFacts {
  const { live, memory, others } = outside;
  return {
    ownership,
    provider: target.description.provider,
    now: readEarliestTime(target),
    clockAheadMs: target.clockAheadMs,
    machinesHidden: areMachinesHidden(target, ownership.inventory),
    skippedVitalService: target.skippedVitalService,
    live,
    memory,
    others,
  };
}

/** Reads the earlier of the two clocks. Whichever is wrong, nothing then looks older and no protection ends early. */
export function readEarliestTime(target: Target): number {
  return Math.min(Date.now(), target.cloudTime());
}

/** Describes one scan for the guards of another project, subscription or vCenter. */
export function describeOtherTarget(
  target: Target,
  ownership: Ownership,
  memory?: Memory,
): Omit<OtherTarget, 'isSameTarget'> {
  const { name, provider, id, label } = target.description;
  const [gap] = ownership.inventory.gaps;
  const hidesMachines = areMachinesHidden(target, ownership.inventory)
    ? 'a listing failed there, or a service was skipped'
    : undefined;
  const hidesProtection = gap && `could not list ${gap.scope}`;
  return { name: name ?? label, provider, id, ownership, memory, hidesMachines, hidesProtection };
}

export function describeUnreached(name: string, provider: string, message: string): Omit<OtherTarget, 'isSameTarget'> {
  return { name, provider, hidesMachines: message, hidesProtection: message };
}

/**
 * Whether a failed listing or a skipped service could hide a machine or its owner. A sweep trusts the answer, so a
 * service counts as harmless only if it is known to serve other resources.
 */
export function areMachinesHidden({ kinds, skipped }: Target, inventory: InventoryIndex): boolean {
  const failed = inventory.gaps.map(({ service }) => service);
  if (!failed.length && !skipped.length) return false;
  const seen = inventory.machineKinds;
  if (!seen.size && !kinds.some(({ role }) => role === 'machine')) return true;
  const vital = new Set(kinds.filter(({ name, role }) => role ?? seen.has(name)).map(({ service }) => service));
  // A service that has no kinds of its own may be the one that lists everything, as a vCenter's inventory does.
  const mayList = (name: string): boolean => vital.has(name) || !kinds.some(({ service }) => service === name);
  return failed.some(mayList) || skipped.some((name) => (seen.size ? vital.has(name) : mayList(name)));
}
