import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import type { ProviderEntry } from '../plugin/index.ts';
import { commonTarget } from './schema.ts';

const callable = z.custom((value) => typeof value === 'function');
const entryShape = z.object({
  name: z.string().min(1),
  settings: z.array(z.object({ key: z.string(), type: z.enum(['string', 'boolean', 'strings']) })),
  detect: callable,
  load: callable,
});

/**
 * Resolves a module as `import` would from the config file, and falls back to a package that is installed next to
 * cloudreap.
 */
async function locate(specifier: string, configPath: string, { env }: Surroundings): Promise<string> {
  if (/^[./~]/.test(specifier)) return pathToFileURL(resolvePath(specifier, { env, cwd: dirname(configPath) })).href;
  if (specifier.includes(':')) throw new Error('it must be a package name or a path');
  const { resolve } = await import('import-meta-resolve');
  try {
    return resolve(specifier, pathToFileURL(configPath).href);
  } catch {
    try {
      return resolve(specifier, import.meta.url);
    } catch {
      throw new Error(
        'no such package is installed next to the config or next to cloudreap. To load a file, start its path with ./',
      );
    }
  }
}

export async function loadProvider(specifier: string, configPath: string, at: Surroundings): Promise<ProviderEntry> {
  const module = (await import(await locate(specifier, configPath, at))) as { default?: unknown };
  const { error } = entryShape.safeParse(module.default);
  if (error) {
    const fields = [...new Set(error.issues.flatMap(({ path }) => path.slice(0, 1)))].join(', ');
    throw new Error(`its default export is not a ProviderEntry${fields && `. Check these fields: ${fields}`}`);
  }
  const entry = module.default as ProviderEntry;
  const clash = entry.settings.find(({ key }) => Object.hasOwn(commonTarget.shape, key));
  if (clash)
    throw new Error(`its setting "${clash.key}" has the name of a key that every target has. Rename the setting`);
  return entry;
}
