import type { Answer } from '../../core/ask/answer.ts';
import type { DataInUse } from '../../core/guards/data-in-use.ts';
import { type GuardFacts, type Memory, NO_MEMORY, type OtherPlace } from '../../core/guards/facts.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { Target } from '../target.ts';

/** What a config tells the guards beyond one scan. */
export interface OutsideFacts extends Pick<GuardFacts, 'live' | 'memory' | 'others'> {
  dataInUse?: DataInUse;
  /** By cluster, what its own Kubernetes API says. */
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
    // Whichever clock is wrong, the earlier time makes no cluster look older, and ends no protection early.
    now: Math.min(Date.now(), target.cloudTime()),
    clockAheadMs: target.clockAheadMs,
    machinesHidden: areMachinesHidden(target, ownership.inventory),
    skippedVitalService: target.skippedVitalService,
    live,
    memory,
    others,
  };
}

/** One scan as the guards of another place see it. */
export function describePlace(target: Target, ownership: Ownership, memory?: Memory): Omit<OtherPlace, 'isSameTarget'> {
  const { name, provider, id, label } = target.description;
  const [gap] = ownership.inventory.gaps;
  const hidesMachines = areMachinesHidden(target, ownership.inventory)
    ? 'a gap or a skipped service could hide them'
    : undefined;
  const hidesProtection = gap && `${gap.scope} could not be listed`;
  return { name: name ?? label, provider, id, ownership, memory, hidesMachines, hidesProtection };
}

export function describeUnreached(name: string, provider: string, message: string): Omit<OtherPlace, 'isSameTarget'> {
  return { name, provider, hidesMachines: message, hidesProtection: message };
}

/**
 * Whether a gap or a skipped service could hide a machine, or whose it is. A sweep trusts the answer, so a service is
 * cleared only when it is known to serve something else.
 */
export function areMachinesHidden({ kinds, skipped }: Target, inventory: InventoryIndex): boolean {
  const failed = inventory.gaps.map(({ service }) => service);
  if (!failed.length && !skipped.length) return false;
  const seen = inventory.machineKinds;
  if (!seen.size && !kinds.some(({ role }) => role === 'machine')) return true;
  const vital = new Set(kinds.filter(({ name, role }) => role ?? seen.has(name)).map(({ service }) => service));
  // A service that removes nothing may be the one that lists everything, as a vCenter's inventory does.
  const mayList = (name: string): boolean => vital.has(name) || !kinds.some(({ service }) => service === name);
  return failed.some(mayList) || skipped.some((name) => (seen.size ? vital.has(name) : mayList(name)));
}
