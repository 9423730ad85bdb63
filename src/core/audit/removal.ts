import type { GuardFacts } from '../guards/facts.ts';
import { isSingleId } from '../names/cluster-id.ts';
import { command, type CommandUse, option, type OptionUse, type Wording } from '../phrase.ts';
import { findCaution } from '../plan/standing.ts';
import { DEFAULT_OLDER_THAN_MS } from '../prune/plan.ts';
import type { ClusterSummary } from './summary.ts';
import type { Removal } from './types.ts';

const UNNAMEABLE = "no command line can safely name it; remove it with the cloud's own tools";

/** Builds the commands that an audit suggests. None skips the prompt, so whoever pastes one sees the plan and is asked. */
export class SuggestedCommands {
  readonly #facts: GuardFacts;
  readonly #wording: Wording;

  constructor(facts: GuardFacts, wording: Wording) {
    this.#facts = facts;
    this.#wording = wording;
  }

  /** Gives undefined if no command line can name the cluster. `args` include those that say where to connect. */
  format(name: string, cluster: string, args: CommandUse['args']): string | undefined {
    if (!isSingleId(cluster)) return undefined;
    const { aliases = [] } = this.#facts.ownership.policy;
    return this.#wording.formatCommandLine(
      command(name, option('cluster', cluster), option('aliases', aliases), ...args),
    );
  }

  /** Gives the cluster's destroy, which can also take one resource that is only suspected. */
  prepareDestroy(cluster: ClusterSummary, args: readonly string[], minAgeMs?: number): (include?: string) => Removal {
    const caution =
      cluster.state === 'remains'
        ? findCaution(this.#facts, cluster, minAgeMs)
        : `this destroys the whole cluster, which is ${cluster.state}, not only its leaks`;
    const suggest = (more: readonly OptionUse[]): Removal => {
      const line = this.format('destroy', cluster.id, [...args, ...more]);
      return line === undefined ? { caution: UNNAMEABLE } : { command: line, caution };
    };
    const whole = suggest([]);
    return (include) => (include === undefined ? whole : suggest([option('include', include)]));
  }
}

/** The options with which a suggested prune finds the same orphans as the audit. */
export function listPruneOptions(kubeconfigs: readonly string[], olderThanMs: number): OptionUse[] {
  const age = olderThanMs === DEFAULT_OLDER_THAN_MS ? [] : [option('olderThanMs', formatExactDuration(olderThanMs))];
  return [option('kubeconfigs', kubeconfigs), ...age];
}

/** In the largest unit that loses nothing, as a person would type it. */
function formatExactDuration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  const [unit, size] = Object.entries({ d: 86_400, h: 3600, m: 60 }).find(([, length]) => seconds % length === 0) ?? [
    's',
    1,
  ];
  return seconds ? `${seconds / size}${unit}` : '0';
}
