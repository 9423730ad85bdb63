import { stat, writeFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../plugin/index.ts';

/**
 * Writes a file so that a reader, or a run after a crash, sees either the old or the new text, and never a part of it.
 */
export async function writeAtomically(path: string, text: string): Promise<void> {
  // A pipe or a device is written to, never replaced.
  const isSpecial = (await stat(path).catch(() => undefined))?.isFile() === false;
  await (isSpecial ? writeFile(path, text) : writeFileAtomic(path, text)).catch((error: unknown) => {
    throw new Error(`cannot write ${path}: ${messageOf(error)}`);
  });
}
