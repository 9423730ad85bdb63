// Shows that the safety tests can fail: breaks one rule at a time in a scratch copy, and names the tests that notice.
// Arguments choose rules by a part of their names.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { applyBreakage, BREAKAGES } from './breakages.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COPIED = ['src', 'providers', 'simulators', 'test', 'package.json', 'tsconfig.json', 'vitest.config.ts'];
const SUITES = [
  ['test/property/openstack.test.ts', 'test/property/prune.test.ts', 'test/property/tenant.test.ts'],
  ['test/property/guards.test.ts'],
  ['test/core/ownership', 'test/core/plan', 'test/core/keep', 'test/engine/destroy', 'test/engine/verification'],
  ['test/controller'],
  ['test/purge', 'test/property/purge.test.ts'],
];

/** The first test of each suite that fails. One that cannot even load has caught nothing, so that is an error. */
function listFailures(scratch: string): string[] {
  return SUITES.flatMap((suite) => {
    const output = join(scratch, 'result.json');
    rmSync(output, { force: true });
    const flags = ['--project=unit', '--maxWorkers=1', '--bail=1', '--reporter=json', `--outputFile=${output}`];
    spawnSync(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...flags, ...suite], {
      cwd: scratch,
      env: { ...process.env, PROPERTY_SHRINK_MS: '0' },
      stdio: 'ignore',
    });
    return JSON.parse(readFileSync(output, 'utf8')).testResults.flatMap(({ name, message, assertionResults }) => {
      if (message && !assertionResults.length) throw new Error(`${name} did not run: ${message}`);
      return assertionResults
        .filter(({ status }) => status === 'failed')
        .map(({ fullName, failureMessages }) => {
          const promise = /broken: (.*)/.exec(failureMessages.join('\n'))?.[1];
          return `${relative(scratch, name)}: ${promise ?? fullName}`;
        });
    });
  });
}

const wanted = process.argv.slice(2);
const chosen = BREAKAGES.filter(({ rule }) => !wanted.length || wanted.some((part) => rule.includes(part)));
if (!chosen.length) throw new Error(`no such rule; choose from: ${BREAKAGES.map(({ rule }) => rule).join(', ')}`);

const scratch = mkdtempSync(join(tmpdir(), 'cloudreap-broken-'));
try {
  for (const path of COPIED) cpSync(join(ROOT, path), join(scratch, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
  const [already] = listFailures(scratch);
  if (already) throw new Error(`a test fails with no rule broken: ${already}`);
  for (const breakage of chosen) {
    const path = join(scratch, breakage.file);
    const source = readFileSync(path, 'utf8');
    writeFileSync(path, applyBreakage(source, breakage));
    const caught = listFailures(scratch);
    writeFileSync(path, source);
    console.log([`${breakage.rule}: ${caught.length ? 'caught' : 'NOT CAUGHT'}`, ...caught].join('\n  '));
    if (!caught.length) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
