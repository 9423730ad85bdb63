// Installs the committed HEAD outside the checkout, from a tarball and from a git URL, and uses each install.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const QUIET = ['--no-audit', '--no-fund', '--prefer-offline'];
const SHIPPED =
  /^(dist\/(src|providers|simulators)\/.+\.(js|d\.ts)|node_modules\/commander\/.+|schemas\/.+\.json|(config|prices)\.example\.yaml|LICENSE|README\.md|package\.json)$/;
const CONSUMER = `
import { type ClusterReport, connect } from 'cloudreap';
import { type ProviderEntry, ScanLog } from 'cloudreap/plugin';

const provider: ProviderEntry = {
  name: 'empty',
  settings: [],
  detect: () => false,
  load: async () => ({
    name: 'empty',
    services: {},
    connect: async () => ({ place: { id: 'a', label: 'a' }, kinds: [], scan: async (r) => new ScanLog(r).inventory([]) }),
  }),
};
const cloud = await connect({ provider });
const report: ClusterReport = await cloud.plan({ cluster: 'ci-x7k2p' });
// @ts-expect-error This line compiles if the types have decayed to any.
report.outcome satisfies number;
console.log(report.outcome);
await cloud.close();
`;

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'cloudreap-install-'));
// Under `npm run`, these would point the inner npm back at the checkout.
const inherited = /^(npm_(config_(local_|global_)?prefix|package_.*|lifecycle_.*)|INIT_CWD|PATH)$/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
  PATH: process.env.PATH.replace(/[^:]*node_modules\/\.bin:/g, ''),
};

function run(cwd, command, ...args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  assert.equal(status, 0, `${command} ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
  return stdout;
}

function checkProgram(how, program, version) {
  assert.equal(run(scratch, program, '--version').trim(), version);
  assert.match(run(scratch, program, 'demo'), /^Destroyed: .*A final scan found nothing left to delete/m);
  console.log(`ok: cloudreap demo runs when installed from ${how}`);
}

try {
  const [clone, project, prefix] = ['clone', 'project', 'prefix'].map((name) => join(scratch, name));
  run(scratch, 'git', 'clone', '--quiet', root, clone);
  const [{ filename, files, version, size }] = JSON.parse(run(clone, 'npm', 'pack', '--json', ...QUIET));
  const paths = files.map(({ path }) => path);
  assert.deepEqual(
    paths.filter((path) => !SHIPPED.test(path)),
    [],
    'the package holds files that do not run',
  );
  for (const wanted of [
    'LICENSE',
    'config.example.yaml',
    'prices.example.yaml',
    'schemas/',
    'node_modules/commander/',
  ]) {
    assert.ok(
      paths.some((path) => path.startsWith(wanted)),
      `the package lacks ${wanted}`,
    );
  }
  console.log(`ok: a fresh clone packs to ${paths.length} files, ${Math.round(size / 1024)} KB`);

  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"type": "module", "private": true}');
  run(project, 'npm', 'install', ...QUIET, join(clone, filename));
  checkProgram('a tarball', join(project, 'node_modules/.bin/cloudreap'), version);
  assert.match(readFileSync(join(project, 'node_modules/cloudreap/LICENSE'), 'utf8'), /Apache License\s+Version 2\.0/);

  writeFileSync(join(project, 'use.ts'), CONSUMER);
  run(
    project,
    join(clone, 'node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    'use.ts',
  );
  assert.equal(run(project, process.execPath, 'use.js').trim(), 'nothing-found');
  console.log('ok: a TypeScript program compiles against the package and runs');

  // Without --install-links, npm leaves a link to a folder that it has deleted. CONTRIBUTING.md says why this route
  // needs a bundled dependency.
  const url = `git+${pathToFileURL(clone).href}`;
  run(scratch, 'npm', 'install', '--global', '--prefix', prefix, '--install-links', ...QUIET, url);
  checkProgram('a git URL', join(prefix, 'bin/cloudreap'), version);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
