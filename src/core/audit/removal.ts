import { shellLine } from '../../plugin/index.ts';
import type { GuardFacts } from '../guards/facts.ts';
import { checkSingleId } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findCaution } from '../plan/standing.ts';
import type { ClusterSummary } from './summary.ts';
import type { Removal } from './types.ts';

/** It never holds `--yes`, so whoever pastes it sees the plan and is asked. `flags` say where to connect. */
export function removalOf(
  facts: GuardFacts,
  cluster: ClusterSummary,
  flags: readonly string[],
  minAgeMs?: number,
): (include?: string) => Removal {
  const { ownership } = facts;
  const caution =
    cluster.state === 'remains'
      ? findCaution(facts, cluster, minAgeMs)
      : `this destroys the whole cluster, which is ${cluster.state}, not only its leaks`;
  const removal = (more: readonly string[]): Removal => {
    const command = commandFor(ownership, 'destroy', cluster.id, [...flags, ...more]);
    return command === undefined ? { caution: UNNAMEABLE } : { command, caution };
  };
  const whole = removal([]);
  return (include) => (include === undefined ? whole : removal(['--include', include]));
}

export function commandFor(
  { policy }: Ownership,
  name: string,
  cluster: string,
  flags: readonly string[],
): string | undefined {
  const aliases = (policy.aliases ?? []).flatMap((alias) => ['--alias', alias]);
  return isAccepted(cluster)
    ? shellLine(['cloudreap', name, '--cluster-id', cluster, ...aliases, ...flags])
    : undefined;
}

const UNNAMEABLE = "no command line can safely name it; remove it with the cloud's own tools";

export function isAccepted(id: string): boolean {
  try {
    checkSingleId(id);
    return true;
  } catch {
    return false;
  }
}
