// Compiles to dist/, and leaves there only what the sources make, since all of it is packed.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const compiler = join(root, 'node_modules/typescript');
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function run(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

run('scripts/ensure-installed.mjs');
run(join(compiler, manifestIn(compiler).bin.tsc), '-p', 'tsconfig.json');
for (const output of readdirSync(join(root, 'dist'), { recursive: true })) {
  const source = output.replace(/\.(js|d\.ts)$/, '.ts');
  if (source !== output && !existsSync(join(root, source))) rmSync(join(root, 'dist', output), { force: true });
}

chmodSync(join(root, manifestIn(root).bin.cloudreap), 0o755);
