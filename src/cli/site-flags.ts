// Handles the flags that select a site, which is a project, subscription or vCenter. An audit accepts a flag such as
// `--project` several times, and a wildcard such as `--all-projects` selects every site.
import { type ProviderEntry, type Settings, UsageError } from '../plugin/index.ts';
import { formatFlag } from '../report/phrases.ts';
import type { TargetSpec } from '../targets/open.ts';
import { narrowToSite } from '../targets/survey.ts';

/**
 * Applies the flags to a config's settings. `--project` replaces `allProjects`, and `--all-projects` replaces
 * `project`.
 */
export function overrideSettings(configured: Settings, given: Settings, { settings }: ProviderEntry): Settings {
  const merged = { ...configured, ...given };
  for (const { key, every } of settings) {
    if (every === undefined) continue;
    if (given[key] && given[every]) throw new UsageError(`use ${formatFlag(every)} or ${formatFlag(key)}, not both`);
    if (given[key]) delete merged[every];
    if (given[every]) delete merged[key];
  }
  return merged;
}

/** Returns one spec for each combination of the values of the flags that select a site. */
export function expandTargets<Spec extends TargetSpec>(
  spec: Spec,
  given: Settings,
  { settings }: ProviderEntry,
): Spec[] {
  let specs = [spec];
  for (const { key, picksPlace } of settings) {
    if (!picksPlace || given[key] === undefined) continue;
    const values = [...new Set([given[key]].flat() as string[])];
    specs = specs.flatMap((one) =>
      values.map((value) =>
        values.length > 1
          ? narrowToSite(one, { id: value, name: value, settings: { [key]: value } })
          : { ...one, settings: { ...one.settings, [key]: value } },
      ),
    );
  }
  return specs;
}

/** A command that may delete refuses two values for such a flag, instead of silently using the last one. */
export function refuseRepeatedSiteFlags(specs: readonly TargetSpec[]): void {
  const [key] = specs.flatMap(({ site }) => Object.keys(site?.settings ?? {}));
  if (key !== undefined)
    throw new UsageError(
      `${formatFlag(key)} is given twice, with different values. This command works on one project, subscription or vCenter at a time`,
    );
}
