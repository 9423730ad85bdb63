import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Host } from '../plugin/index.ts';

export interface Surroundings {
  env: Host['env'];
  cwd: string;
}

export function resolvePath(path: string, { env, cwd }: Surroundings): string {
  return resolve(
    cwd,
    path.replace(/^~(?=$|[/\\])/, () => env.HOME || accountHome()),
  );
}

/** A pod's user id may have no account. Container runtimes give such a user the root as its home. */
function accountHome(): string {
  try {
    return homedir();
  } catch {
    return '/';
  }
}
