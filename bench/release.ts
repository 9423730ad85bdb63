// Builds release 0.2.0 from git, so that a part can measure it in the same run.
import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inScratchDir } from './program.ts';

export const RELEASE = '1d523a1';
const ROOT = fileURLToPath(new URL('..', import.meta.url));

export function lacksRelease(): string | undefined {
  if (spawnSync('git', ['cat-file', '-e', `${RELEASE}^{commit}`], { cwd: ROOT }).status === 0) return undefined;
  return `the commit ${RELEASE} (release 0.2.0) is not in this clone; get it with \`git fetch --unshallow\`, or clone in full`;
}

/** `work` gets the release's entry. It runs on today's packages. */
export function withRelease<Value>(work: (main: string) => Promise<Value>): Promise<Value> {
  return inScratchDir((dir) => {
    execFileSync('git', ['archive', '--output', join(dir, 'release.tar'), RELEASE], { cwd: ROOT });
    execFileSync('tar', ['-xf', 'release.tar'], { cwd: dir });
    symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'));
    execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: dir });
    return work(join(dir, 'dist/src/main.js'));
  });
}
