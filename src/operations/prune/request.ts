import type { KeepRule } from '../../core/keep.ts';
import { option, type OptionUse, passOption, phrase, type Wording } from '../../core/phrase.ts';
import { DEFAULT_OLDER_THAN_MS } from '../../core/prune/plan.ts';
import { parseNaming, refuse } from '../input.ts';

/** What a person asks a prune for, with flags or through the library. */
export interface OrphanOptions {
  /** Deletes only this cluster's orphans. */
  cluster?: string;
  aliases?: readonly string[];
  /** An orphan must have been unchanged for this long. By default 24 hours. */
  olderThanMs?: number;
  /** Deletes only these kinds, named as a plan prints them. */
  kinds?: readonly string[];
  /** Also deletes volumes, Manila shares, disks and unowned VMs. A person has to see the plan first. */
  data?: boolean;
  /** With `kinds`: deletes idle resources that no cluster claims, instead of orphans. */
  unowned?: boolean;
  keep?: readonly KeepRule[];
}

export interface PruneRequest extends OrphanOptions {
  olderThanMs: number;
  keepData?: boolean;
  /** For a sweep: the clusters to look at, and the only orphans that may be deleted. */
  clusters?: readonly string[];
  approved?: ReadonlySet<string>;
}

export interface PruneCircumstances {
  hasKubeconfig: boolean;
  /** The run would delete without anybody having looked at the plan. */
  isUnseen: boolean;
  /** The option that skips the prompt, where there is one. */
  skipsPrompt?: OptionUse;
}

export function parsePruneOptions(
  options: OrphanOptions,
  { hasKubeconfig, isUnseen, skipsPrompt }: PruneCircumstances,
  wording: Wording,
): PruneRequest {
  const { olderThanMs = DEFAULT_OLDER_THAN_MS, kinds, data = false, unowned = false, keep } = options;
  const naming = parseNaming(options, wording);
  if (unowned && !kinds?.length)
    refuse(wording, phrase`${option('unowned')} takes only the kinds that you name; ${passOption('kinds')} too`);
  if (unowned && naming.cluster !== undefined)
    refuse(wording, phrase`${option('unowned')} takes what no cluster claims; leave ${option('cluster')} out`);
  if (data && !unowned && !hasKubeconfig)
    refuse(
      wording,
      phrase`only Kubernetes can tell which data is needed; ${passOption('kubeconfigs')} with ${option('data')}`,
    );
  if (data && isUnseen) {
    const save = phrase`${passOption('dryRun')} ${option('savePlan', 'FILE')} and then apply it`;
    const ask = skipsPrompt ? phrase`leave ${skipsPrompt} out, or ` : '';
    refuse(wording, phrase`data goes only from a plan that a person has seen; ${ask}${save}`);
  }
  return { ...naming, olderThanMs, kinds, data, unowned, keep };
}
