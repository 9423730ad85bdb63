import { existsSync } from 'node:fs';
import type { Host } from '../host.ts';

/** For a search of the usual places. A login that came with its own files is not mixed with one on the disk. */
export function findsFile(name: string, host: Host): boolean {
  const path = host.resolvePath(name);
  return host.files ? host.files.has(path) : existsSync(path);
}
