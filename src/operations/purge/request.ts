import type { ClusterState } from '../../core/audit/summary.ts';
import { DEFAULT_STATES } from '../../core/guards/select.ts';
import type { KeepRule } from '../../core/keep.ts';
import { DEFAULT_PURGE_AGE_MS, indexReferences, type PurgePolicy } from '../../core/purge/policy.ts';
import { isVague, listMatchingNames, type Named } from '../../core/purge/scope.ts';
import { toPlural } from '../../core/words.ts';
import type { Target } from '../../engine/target.ts';
import { UsageError } from '../../plugin/index.ts';
import { checkKinds } from '../prune/plan.ts';

/** Each resource group in a scan is compared with each name. */
const MAX_NAMES = 1000;

/** What a person asks a purge for, with flags or through the library. */
export interface PurgeChoices {
  /** What to empty: the connected OpenStack project, Azure resource groups or patterns, or a vSphere VM folder. */
  within: string | readonly string[];
  /** By default one hour. With 0, resources whose age is unknown are deleted too. */
  olderThanMs?: number;
  /** The states that a cluster may be in. By default only `remains`. */
  states?: readonly ClusterState[];
  /** Deletes only these kinds, named as a plan prints them. */
  kinds?: readonly string[];
  excludeKinds?: readonly string[];
  /** Deletes only the resources with these ids. */
  only?: readonly string[];
  /** Also deletes volumes, snapshots, containers and other data. */
  data?: boolean;
  keep?: readonly KeepRule[];
}

export interface PurgeRequest extends PurgeChoices, Pick<PurgePolicy, 'expiry'> {
  within: readonly string[];
  olderThanMs: number;
  states: readonly ClusterState[];
  data: boolean;
  keepData?: boolean;
  /** For a sweep: the ids of the deletion notices whose grace period is over. Only those resources are deleted. */
  announced?: ReadonlySet<string>;
}

export function parsePurgeOptions(options: PurgeChoices): PurgeRequest {
  const { olderThanMs = DEFAULT_PURGE_AGE_MS, states = DEFAULT_STATES, data = false } = options;
  const { kinds, excludeKinds, only, keep } = options;
  return { within: [...new Set([options.within].flat())], olderThanMs, states, kinds, excludeKinds, only, data, keep };
}

/** Refuses a request that is wrong in any cloud. */
export function checkPurgeRequest({ within, kinds, excludeKinds }: PurgeRequest): void {
  if (within.length > MAX_NAMES) throw new UsageError(`a purge takes at most ${MAX_NAMES} names. Use a pattern`);
  const vague = within.find(isVague);
  if (vague !== undefined)
    throw new UsageError(
      `${JSON.stringify(vague)} does not say what to purge. Pass a name, or a pattern with more than wildcards, and check that no variable in it is unset`,
    );
  const both = kinds?.find((kind) => excludeKinds?.includes(kind));
  if (both !== undefined)
    throw new UsageError(`the kind "${both}" is both selected and excluded. Remove one of the two`);
}

/** Checks the request against the target, and has the target's scans read what a purge needs to know. */
export function prepareTarget(target: Target, request: PurgeRequest): Named {
  const { within: names, kinds, excludeKinds, olderThanMs } = request;
  const { purgeSetting, projectName, description, skippedVitalService } = target;
  if (!purgeSetting) throw new UsageError(`the provider ${description.provider} does not support purges`);
  const { noun, takes } = purgeSetting;
  if (takes !== 'names' && names.length > 1)
    throw new UsageError(`a purge empties one ${noun} at a time, but ${names.length} ${toPlural(noun)} were given`);
  const [name = ''] = names;
  if (takes === 'target' && name.toLowerCase() !== projectName?.toLowerCase() && name !== target.projectId)
    throw new UsageError(`the purge is for the ${noun} ${name}, but this login reached ${description.label}`);
  if (skippedVitalService !== undefined)
    throw new UsageError(
      `a purge cannot skip ${skippedVitalService}, because it has to see every machine, network and keep tag. Stop skipping that service`,
    );
  checkKinds(target, [...(kinds ?? []), ...(excludeKinds ?? [])]);
  const named = { noun, takes, names: takes === 'target' ? [projectName ?? name] : names };
  target.purge = { covers: (location) => listMatchingNames(named, location).length > 0 };
  target.needsAges = olderThanMs > 0;
  return named;
}

export function toPolicy(request: PurgeRequest, now: number): PurgePolicy {
  const { olderThanMs, kinds, excludeKinds, only, data, keepData, expiry } = request;
  return {
    olderThanMs,
    now,
    kinds,
    excludeKinds,
    only: only && indexReferences(only),
    data: data && !keepData,
    expiry,
  };
}
