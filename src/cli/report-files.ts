import { realpath } from 'node:fs/promises';
import { resolvePath } from '../config/files.ts';
import { UsageError } from '../plugin/index.ts';
import type { Context } from './context.ts';

/** Refuses to write a result over an input or over another result. Keys name the files in the message. */
export async function checkDistinct(context: Context, files: Record<string, string | undefined>): Promise<void> {
  const seen = new Map<string, string>();
  for (const [role, file] of Object.entries(files)) {
    if (file === undefined || file === '-') continue;
    const path = resolvePath(file, context);
    const real = await realpath(path).catch(() => path);
    if (seen.has(real)) throw new UsageError(`${role} would overwrite ${seen.get(real)}, ${path}`);
    seen.set(real, role);
  }
}
