import { resolvePath } from '../files/paths.ts';
import { formatFlag } from '../report/phrases.ts';
import { findProvider, type TargetSpec } from './open.ts';
import type { Runtime } from './runtime.ts';
import { shareableSettings } from './shareable.ts';

/**
 * Returns the flags with which another command reaches the same target. For a target from the config at `configPath`,
 * `given` holds the flags that overrode its settings.
 */
export function formatTargetFlags(
  runtime: Runtime,
  spec: TargetSpec,
  configPath?: string,
  given: object & { keepRules?: string } = {},
): string[] {
  const named = configPath !== undefined && spec.name !== undefined;
  const where = named
    ? ['--config', resolvePath(configPath, runtime), '--target', spec.name ?? '']
    : ['--provider', spec.provider];
  const known = findProvider(runtime.providers, spec.provider).settings;
  // Settings that came from the environment become flags, because the command may be pasted into a shell whose
  // variables name another target.
  const implied = known.map(({ key, env = '' }) => [
    key,
    spec.settings[key] ?? (named ? undefined : runtime.env[env] || undefined),
  ]);
  const settings = shareableSettings(runtime, { ...spec, settings: Object.fromEntries(implied) });
  const overrides = { ...given, ...spec.site?.settings };
  const own = known.flatMap((setting) => {
    // The config supplies every setting that was not overridden.
    if (named && !(setting.key in overrides)) return [];
    const value = settings[setting.key];
    if (typeof value === 'boolean') return value ? [formatFlag(setting.key)] : [];
    return [value ?? []].flat().flatMap((one) => [formatFlag(setting.key), one]);
  });
  const keepRules = given.keepRules === undefined ? [] : ['--keep-rules', resolvePath(given.keepRules, runtime)];
  return [...where, ...own, ...keepRules, ...[...new Set(spec.skip)].flatMap((service) => ['--skip', service])];
}
