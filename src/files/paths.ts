import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { checkPath, type Host } from '../plugin/index.ts';

export interface Surroundings {
  env: Host['env'];
  cwd: string;
}

/** Every path that a user gives passes through here, so that no later message quotes a file's content in its place. */
export function resolvePath(path: string, { env, cwd }: Surroundings, source = 'one of the specified paths'): string {
  const resolved = resolve(
    cwd,
    path.replace(/^~(?=$|[/\\])/, () => env.HOME || findHomeDir()),
  );
  if (!existsSync(resolved)) checkPath(path, source);
  return resolved;
}

/** A pod's user id may have no account. Container runtimes give such a user the root as its home. */
function findHomeDir(): string {
  try {
    return homedir();
  } catch {
    return '/';
  }
}
