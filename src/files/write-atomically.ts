import { stat, writeFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../plugin/index.ts';

/** A reader, or a run after a crash, sees the old text or the new, never a part. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  // A pipe or a device is written to, never replaced.
  const isSpecial = (await stat(path).catch(() => undefined))?.isFile() === false;
  await (isSpecial ? writeFile(path, text) : writeFileAtomic(path, text)).catch((error: unknown) => {
    throw new Error(`cannot write ${path}: ${messageOf(error)}`);
  });
}
