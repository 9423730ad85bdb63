// Checks a sweep's `purge` block against its target. Nobody watches a sweep, so the block has to say what it empties.
import type { PurgeRules } from '../core/sweep/purge.ts';
import { isVague } from '../core/purge/scope.ts';
import type { ProviderEntry, PurgeSetting } from '../plugin/index.ts';
import { findPurgeSetting } from '../targets/open.ts';
import type { TargetSection } from './schema.ts';

type PurgeBlock = NonNullable<NonNullable<TargetSection['sweep']>['purge']>;

const SCOPE_KEYS: Readonly<Record<PurgeSetting['takes'], 'resourceGroups' | 'vmFolder' | undefined>> = {
  target: undefined,
  names: 'resourceGroups',
  path: 'vmFolder',
};

/** Each problem's `keys` lead from the `sweep` block to its cause. */
export function checkPurgeBlock(target: TargetSection, entry: ProviderEntry): { message: string; keys: string[] }[] {
  const { purge, keepData } = target.sweep ?? {};
  if (!purge) return [];
  const setting = findPurgeSetting(entry);
  if (!setting) return [{ message: `is not supported by the provider ${entry.name}`, keys: ['purge'] }];
  const problems: { message: string; keys: string[] }[] = [];
  const add = (key: string, message: string): number => problems.push({ message, keys: ['purge', key] });
  for (const key of ['resourceGroups', 'vmFolder'] as const) {
    const isNeeded = SCOPE_KEYS[setting.takes] === key;
    if (isNeeded && purge[key] === undefined) add(key, `is required, to say what to purge on ${entry.name}`);
    if (!isNeeded && purge[key] !== undefined) add(key, `does not apply to the provider ${entry.name}`);
    if ([purge[key] ?? []].flat().some(isVague)) add(key, 'must have more than wildcards');
  }
  const given: Record<string, unknown> = target;
  const wildcard = entry.settings.find(({ key, every }) => every !== undefined && given[key] === true);
  const lacksProject = setting.takes === 'target' ? given[setting.key] === undefined : wildcard !== undefined;
  if (lacksProject && !purge.projects)
    add(
      'projects',
      'is required, because the target does not name one project or subscription. List the names or patterns to purge',
    );
  if (purge.data && keepData) add('data', 'cannot be used together with keepData. Remove one of them');
  return problems;
}

export function toPurgeRules({ resourceGroups, vmFolder, olderThan, ...rest }: PurgeBlock): PurgeRules {
  return { ...rest, within: vmFolder === undefined ? resourceGroups : [vmFolder], olderThanMs: olderThan };
}
