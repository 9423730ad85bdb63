// A rule that checks nothing passes too, so this plants faults in a copy and sees the linter find each.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { scratchDir } from '../support/cli.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const FORBIDDEN = [
  ['src/plugin', '../core/plan.ts'],
  ['src/core', '../engine/target.ts'],
  ['src/core/audit', '../../report/plain.ts'],
  ['src/core', 'node:fs/promises'],
  ['src/net', '../core/plan.ts'],
  ['src/engine', '../net/http.ts'],
  ['src/engine', '../config/files.ts'],
  ['src/report/html', '../../engine/target.ts'],
  ['src/plugin/kit', '../../files/text.ts'],
  ['src/core/sweep', '../../sweeper/notify.ts'],
  ['src/files', '../config/config.ts'],
  ['src/engine/guards', '../../kubernetes/lease.ts'],
  ['src/engine', '../operations/repair.ts'],
  ['src/operations/prune', '../../targets/open.ts'],
  ['src/stored', '../cli/context.ts'],
  ['src/library', '../cli/context.ts'],
  ['src/kubernetes', '../config/config.ts'],
  ['src/targets', '../cli/context.ts'],
  ['src/config', '../sweeper/sweeper.ts'],
  ['src/sweeper/live', '../../daemon/daemon.ts'],
  ['providers/azure/client', 'node:https'],
  ['providers/azure/auth', '../../../src/files/text.ts'],
  ['src/cli', '../../providers/index.ts'],
  ['src/daemon', '../../simulators/index.ts'],
  ['providers/openstack', '../../src/core/plan/plan.ts'],
  ['providers/openstack/kinds', '../../../src/net/http.ts'],
  ['providers/openstack', '../azure/provider.ts'],
  ['providers/vsphere', 'undici'],
  ['providers/vsphere', 'cloudreap'],
];
const ALLOWED = [
  ['src/core', '../plugin/index.ts'],
  ['src/core/audit', '../plan.ts'],
  ['src/net', '../plugin/index.ts'],
  ['src/engine', '../core/plan.ts'],
  ['src/plugin/kit', '../errors.ts'],
  ['src/operations', '../engine/operation.ts'],
  ['src/daemon', '../sweeper/sweeper.ts'],
  ['src/cli', '../engine/target.ts'],
  ['providers/openstack/kinds', 'cloudreap/plugin'],
];

it('the linter refuses exactly the imports that cross a layer', () => {
  const dir = scratchDir();
  copyFileSync(join(ROOT, '.oxlintrc.json'), join(dir, '.oxlintrc.json'));
  const files = [...FORBIDDEN, ...ALLOWED].map(([folder, module], index) => {
    const file = `${folder}/planted-${index}.ts`;
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), `import type { Thing } from '${module}';\n\nexport type Other = Thing;\n`);
    return file;
  });
  const oxlint = join(ROOT, 'node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format', 'json'], { cwd: dir, encoding: 'utf8' });
  const refused = JSON.parse(stdout).diagnostics.filter(({ code }) => code.includes('no-restricted-imports'));
  expect(new Set(refused.map(({ filename }) => filename))).toEqual(new Set(files.slice(0, FORBIDDEN.length)));
});
