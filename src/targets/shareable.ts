import { resolvePath } from '../files/paths.ts';
import type { Settings } from '../plugin/index.ts';
import { findProvider, type TargetSpec } from './open.ts';
import type { Runtime } from './runtime.ts';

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
