import type { GuardFacts } from '../guards/facts.ts';
import { isSingleId } from '../names/cluster-id.ts';
import { command, type CommandUse, option, type OptionUse, type Wording } from '../phrase.ts';
import { findCaution } from '../plan/standing.ts';
import { DEFAULT_OLDER_THAN_MS } from '../prune/plan.ts';
import type { ClusterSummary } from './summary.ts';
import type { Removal } from './types.ts';

const UNNAMEABLE =
  "no command is suggested, because an id or a name in it is not safe to paste into a shell. Delete the resources with the cloud's own tools";

/**
 * Builds the commands that an audit suggests. None of them skips the prompt, so whoever pastes one sees the plan and
 * has to confirm it.
 */
export class SuggestedCommands {
  readonly #facts: GuardFacts;
  readonly #wording: Wording;

  constructor(facts: GuardFacts, wording: Wording) {
    this.#facts = facts;
    this.#wording = wording;
  }

  /**
   * Returns undefined if the cluster's id cannot be passed on a command line. `args` must include the flags that
   * connect to the target.
   */
  format(name: string, cluster: string, args: CommandUse['args']): string | undefined {
    if (!isSingleId(cluster)) return undefined;
    const { aliases = [] } = this.#facts.ownership.policy;
    return this.#wording.formatCommandLine(
      command(name, option('cluster', cluster), option('aliases', aliases), ...args),
    );
  }

  /**
   * Returns a function that builds the cluster's destroy command. Its argument is the key of a suspected resource to
   * delete as well.
   */
  prepareDestroy(cluster: ClusterSummary, args: readonly string[], minAgeMs?: number): (include?: string) => Removal {
    const caution =
      cluster.state === 'remains'
        ? findCaution(this.#facts, cluster, minAgeMs)
        : `this command destroys the whole cluster and not only the listed resources. The cluster's state is ${cluster.state}`;
    const suggest = (more: readonly OptionUse[]): Removal => {
      const line = this.format('destroy', cluster.id, [...args, ...more]);
      return line === undefined ? { caution: UNNAMEABLE } : { command: line, caution };
    };
    const whole = suggest([]);
    return (include) => (include === undefined ? whole : suggest([option('include', include)]));
  }
}

/** Lists the options that make a suggested prune find the same orphans as the audit. */
export function listPruneOptions(kubeconfigs: readonly string[], olderThanMs: number): OptionUse[] {
  const age = olderThanMs === DEFAULT_OLDER_THAN_MS ? [] : [option('olderThanMs', formatExactDuration(olderThanMs))];
  return [option('kubeconfigs', kubeconfigs), ...age];
}

/** Lists the arguments that a suggested prune ends with. */
export function listPruneFlags(
  { flags = [], pruneFlags = [] }: { flags?: readonly string[]; pruneFlags?: readonly OptionUse[] },
  { hasData, hasKubeconfigs = true }: { hasData: boolean; hasKubeconfigs?: boolean },
): CommandUse['args'] {
  const options = pruneFlags.filter((use) => hasKubeconfigs || use.option === 'olderThanMs');
  return [...options, ...(hasData ? [option('data')] : []), ...flags];
}

/** Formats a duration as a person would type it, in the largest unit that needs no rounding. */
export function formatExactDuration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (!seconds) return '0';
  for (const [unit, size] of Object.entries({ d: 86_400, h: 3600, m: 60 }))
    if (seconds % size === 0) return `${seconds / size}${unit}`;
  return `${seconds}s`;
}
