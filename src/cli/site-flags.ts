// The flags that pick a place, which an audit takes several times, and those that stand for all places.
import { type ProviderEntry, type Settings, UsageError } from '../plugin/index.ts';
import type { TargetSpec } from '../targets/open.ts';
import { narrowToSite } from '../targets/survey.ts';
import { flagOf } from './command.ts';

/** `--project` replaces a config's `allProjects`, and the other way round. */
export function overrideSettings(configured: Settings, given: Settings, { settings }: ProviderEntry): Settings {
  const merged = { ...configured, ...given };
  for (const { key, every } of settings) {
    if (every === undefined) continue;
    if (given[key] && given[every])
      throw new UsageError(`pass ${flagOf({ key: every })} or ${flagOf({ key })}, not both`);
    if (given[key]) delete merged[every];
    if (given[every]) delete merged[key];
  }
  return merged;
}

export function expandTargets<Spec extends TargetSpec>(
  spec: Spec,
  given: Settings,
  { settings }: ProviderEntry,
): Spec[] {
  let specs = [spec];
  for (const { key } of settings.filter((setting) => setting.picksPlace && given[setting.key] !== undefined)) {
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

/** The last of two values must not quietly win where something may be deleted. */
export function refuseRepeatedSiteFlags(specs: readonly TargetSpec[]): void {
  const [key] = specs.flatMap(({ site }) => Object.keys(site?.settings ?? {}));
  if (key !== undefined)
    throw new UsageError(`${flagOf({ key })} is given twice, with different values; only an audit takes several`);
}
