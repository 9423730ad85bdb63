import { randomBytes } from 'node:crypto';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { messageOf } from '../plugin/index.ts';

/** A reader, or a run after a crash, sees the old text or the new, never a part. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const real = await realpath(path).catch(() => path);
  const draft = `${real}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    // A pipe or a device is written to, never replaced.
    if ((await stat(real).catch(() => undefined))?.isFile() === false) return await writeFile(path, text);
    await writeFile(draft, text, { flag: 'wx', flush: true });
    await rename(draft, real);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw new Error(`cannot write ${path}: ${messageOf(error)}`);
  }
}
