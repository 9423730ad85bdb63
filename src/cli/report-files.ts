import { access, constants, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { resolvePath } from '../files/paths.ts';
import { messageOf, UsageError } from '../plugin/index.ts';
import type { Context } from './context.ts';
import type { Io } from './io.ts';

/** Checks that a result can be written, before the run changes anything. It leaves the file's content alone. */
export async function checkWritable(file: string | undefined, io: Io): Promise<void> {
  if (file === undefined || file === '-') return;
  const path = resolvePath(file, io);
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error('it is a folder');
    if (!existing && !(await stat(dirname(path))).isDirectory()) throw new Error(`${dirname(path)} is not a folder`);
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

type Files = Record<string, string | undefined>;

/**
 * Refuses a result file that cannot be written, or that would overwrite an input or another result. The keys of
 * `inputs` and `results` are the names that the error message uses for the files.
 */
export async function checkResultFiles(
  context: Context,
  flags: { config?: string; keepRules?: string; prices?: string; out?: string },
  inputs: Files = {},
  results: Files = {},
): Promise<void> {
  for (const file of [...Object.values(results), flags.out]) await checkWritable(file, context.io);
  const written = { ...results, '--out': flags.out };
  const files = {
    ...inputs,
    'the config': flags.config ?? flags.keepRules,
    'the price list': flags.prices,
    ...written,
  };
  const seen = new Map<string, string>();
  for (const [role, file] of Object.entries(files)) {
    if (file === undefined || file === '-') continue;
    const path = resolvePath(file, context);
    const real = await realpath(path).catch(() => path);
    if (seen.has(real) && role in written)
      throw new UsageError(`${role} would overwrite ${seen.get(real)}, ${path}. Choose another file`);
    seen.set(real, role);
  }
}
