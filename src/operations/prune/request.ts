import type { KeepRule } from '../../core/keep.ts';
import { capitalize, option, type OptionUse, phrase, type Wording } from '../../core/phrase.ts';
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
    refuse(
      wording,
      phrase`${option('unowned')} needs to know which kinds of resource to delete. Name them with ${option('kinds')}`,
    );
  if (unowned && naming.cluster !== undefined)
    refuse(
      wording,
      phrase`${option('unowned')} deletes resources that belong to no cluster, so it cannot be combined with ${option('cluster')}. Remove one of the two`,
    );
  if (data && !unowned && !hasKubeconfig)
    refuse(
      wording,
      phrase`${option('data')} needs a kubeconfig to check which volumes the cluster still uses. Pass one with ${option('kubeconfigs')}`,
    );
  if (data && isUnseen) {
    const save = phrase`save the plan with ${option('dryRun')} and ${option('savePlan')}, review it, and then apply it`;
    const ask = skipsPrompt ? phrase`remove ${skipsPrompt} to confirm at the prompt, or ` : '';
    refuse(
      wording,
      phrase`${option('data')} deletes data, so a person must review the plan first. ${capitalize(phrase`${ask}${save}`)}`,
    );
  }
  return { ...naming, olderThanMs, kinds, data, unowned, keep };
}
