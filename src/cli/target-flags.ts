import { resolvePath } from '../files/paths.ts';
import type { Settings } from '../plugin/index.ts';
import { findProvider, type TargetSpec } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import { flagOf } from './command.ts';

const USER_INFO = /^((?:[a-z][a-z\d+.-]*:\/\/)?)[^/]*:.*@/i;

/**
 * A target's settings as a report or a saved plan may hold them: with paths that work from any folder, and without a
 * password that someone has put in a URL.
 */
export function shareableSettings(runtime: Runtime, spec: TargetSpec): Settings {
  const shared = findProvider(runtime.providers, spec.provider).settings.flatMap(({ key, placeholder }) => {
    const share = (text: string): string =>
      placeholder === 'file' || placeholder === 'dir' ? resolvePath(text, runtime) : text.replace(USER_INFO, '$1');
    const value = spec.settings[key];
    if (value === undefined) return [];
    return [[key, typeof value === 'boolean' ? value : typeof value === 'string' ? share(value) : value.map(share)]];
  });
  return Object.fromEntries(shared);
}

/**
 * The flags with which another command reaches the same target. For a target of the config at `configPath`,
 * `given` holds the flags that overrode it.
 */
export function flagsForTarget(runtime: Runtime, spec: TargetSpec, configPath?: string, given: object = {}): string[] {
  const named = configPath !== undefined && spec.name !== undefined;
  const where = named
    ? ['--config', resolvePath(configPath, runtime), '--target', spec.name ?? '']
    : ['--provider', spec.provider];
  const known = findProvider(runtime.providers, spec.provider).settings;
  // The command may be pasted in a shell whose variables name another target.
  const implied = known.map(({ key, env = '' }) => [
    key,
    spec.settings[key] ?? (named ? undefined : runtime.env[env] || undefined),
  ]);
  const settings = shareableSettings(runtime, { ...spec, settings: Object.fromEntries(implied) });
  const own = known.flatMap((setting) => {
    const value = named && !(setting.key in { ...given, ...spec.site?.settings }) ? undefined : settings[setting.key];
    if (typeof value === 'boolean') return value ? [flagOf(setting)] : [];
    return [value ?? []].flat().flatMap((one) => [flagOf(setting), one]);
  });
  return [...where, ...own, ...[...new Set(spec.skip)].flatMap((service) => ['--skip', service])];
}
