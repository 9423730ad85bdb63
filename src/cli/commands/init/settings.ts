import type { Target } from '../../../engine/target.ts';
import type { Settings } from '../../../plugin/index.ts';
import { findProvider, type TargetSpec } from '../../../targets/open.ts';
import type { Runtime } from '../../../targets/runtime.ts';
import { shareableSettings } from '../../../targets/shareable.ts';

/**
 * Returns settings that name the project, subscription or vCenter that the login reached, so that the config still means
 * the same cloud in a shell with other variables. Flags come first, then what the cloud reported, then the variables.
 */
export function pinSettings(runtime: Runtime, spec: TargetSpec, target: Target): Settings {
  const reached = target.address ?? readSubscription(target);
  const pinned = findProvider(runtime.providers, spec.provider).settings.map(({ key, env = '' }) => [
    key,
    spec.settings[key] ?? reached[key] ?? (runtime.env[env] || undefined),
  ]);
  return shareableSettings(runtime, { ...spec, settings: Object.fromEntries(pinned) });
}

/** An Azure session has no `address`, because its notices suggest no command. Its id ends with the subscription. */
function readSubscription({ description }: Target): Settings {
  return { subscription: /\/subscriptions\/([^/]+)$/.exec(description.id)?.[1] };
}
