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
    path.replace(/^~(?=$|[/\\])/, () => env.HOME || homedir()),
  );
}
