import { shellLine } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import { checkSingleId } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { whyMaybeElsewhere } from '../sweep/age.ts';
import type { ClusterSummary } from './summary.ts';
import type { AuditedCluster, Removal } from './types.ts';

type Subject = ClusterSummary & Pick<AuditedCluster, 'maybeInstalling'>;

/** It never holds `--yes`, so whoever pastes it sees the plan and is asked. `flags` say where to connect. */
export function removalOf(
  ownership: Ownership,
  cluster: Subject,
  flags: readonly string[],
): (include?: string) => Removal {
  const caution = cautionAbout(ownership, cluster);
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

function cautionAbout(ownership: Ownership, cluster: Subject): string | undefined {
  const { state } = cluster;
  if (state === 'unknown') return 'this destroys the whole cluster, which may be running: not every machine was seen';
  if (state !== 'remains') return `this destroys the whole cluster, which is ${state}, not only its leaks`;
  return whyMaybeAlive(ownership, cluster);
}

/** For a cluster with no machine left. */
export function whyMaybeAlive(ownership: Ownership, { id, maybeInstalling }: Subject): string | undefined {
  if (ownership.suspectsOf(id).some(isMachine)) {
    return 'a suspected machine is still there, so the cluster may be alive';
  }
  const elsewhere = whyMaybeElsewhere(ownership.membersOf(id));
  if (elsewhere) return elsewhere;
  if (maybeInstalling) return 'part of it is new, so its machines may be yet to come';
  if (!ownership.hasOnlyControllersMarks(id)) return undefined;
  return "only controllers use this name, so check that it is not a live cluster's alias";
}
