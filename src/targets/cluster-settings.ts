import { option, phrase, type Wording } from '../core/phrase.ts';
import { refuse } from '../operations/input.ts';
import type { ProviderEntry } from '../plugin/index.ts';
import { findProvider, type TargetSpec } from './open.ts';

/** For a run on several clusters or on tags. Whoever gives it a resource group takes that for a filter, which it is not. */
export function refuseClusterSettings(
  providers: readonly ProviderEntry[],
  { provider, settings }: TargetSpec,
  wording: Wording,
): void {
  const given = findProvider(providers, provider).settings.find(
    ({ key, describesCluster }) => describesCluster && settings[key] !== undefined,
  );
  if (given)
    refuse(
      wording,
      phrase`${option(given.key)} applies to a single cluster, so it cannot be used with tags or several clusters`,
    );
}
