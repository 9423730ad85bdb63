// Shows that the safety tests can fail: breaks one rule at a time in a scratch copy, and names a test that notices.
// Arguments choose rules by a part of their names.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { applyBreakage, BREAKAGES } from './breakages.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COPIED = [
  'src',
  'providers',
  'simulators',
  'schemas',
  'test',
  'package.json',
  'tsconfig.json',
  'vitest.config.ts',
];
/** A suite runs first for the rules whose names match `first`. Otherwise the quickest runs first. */
const SUITES = [
  {
    tests: [
      'test/core/ownership',
      'test/core/plan',
      'test/core/keep',
      'test/engine/destroy',
      'test/engine/verification',
    ],
  },
  { tests: ['test/property/guards.test.ts'] },
  { tests: ['test/property/openstack.test.ts', 'test/property/prune.test.ts', 'test/property/tenant.test.ts'] },
  { tests: ['test/controller'], first: /controller/ },
  { tests: ['test/purge', 'test/property/purge.test.ts'], first: /purge/ },
];

/** Names the first test that fails. A file that cannot even load has caught nothing, so that is an error. */
function findFailure(scratch: string, rule = ''): string | undefined {
  const output = join(scratch, 'result.json');
  const flags = ['--project=unit', '--maxWorkers=1', '--bail=1', '--reporter=json', `--outputFile=${output}`];
  const rank = ({ first }: (typeof SUITES)[number]): number => (first?.test(rule) ? 0 : 1);
  for (const { tests } of SUITES.toSorted((a, b) => rank(a) - rank(b))) {
    rmSync(output, { force: true });
    spawnSync(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...flags, ...tests], {
      cwd: scratch,
      env: { ...process.env, PROPERTY_SHRINK_MS: '0' },
      stdio: 'ignore',
    });
    for (const { name, message, assertionResults } of JSON.parse(readFileSync(output, 'utf8')).testResults) {
      if (message && !assertionResults.length) throw new Error(`${name} did not run: ${message}`);
      const failed = assertionResults.find(({ status }) => status === 'failed');
      if (!failed) continue;
      const promise = /broken: (.*)/.exec(failed.failureMessages.join('\n'))?.[1];
      return `${relative(scratch, name)}: ${promise ?? failed.fullName}`;
    }
  }
  return undefined;
}

const wanted = process.argv.slice(2);
const chosen = BREAKAGES.filter(({ rule }) => !wanted.length || wanted.some((part) => rule.includes(part)));
if (!chosen.length) throw new Error(`no such rule; choose from: ${BREAKAGES.map(({ rule }) => rule).join(', ')}`);

const scratch = mkdtempSync(join(tmpdir(), 'cloudreap-broken-'));
try {
  for (const path of COPIED) cpSync(join(ROOT, path), join(scratch, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
  const already = findFailure(scratch);
  if (already) throw new Error(`a test fails with no rule broken: ${already}`);
  for (const breakage of chosen) {
    const path = join(scratch, breakage.file);
    const source = readFileSync(path, 'utf8');
    writeFileSync(path, applyBreakage(source, breakage));
    const caught = findFailure(scratch, breakage.rule);
    writeFileSync(path, source);
    console.log(`${breakage.rule}: ${caught ? `caught by ${caught}` : 'NOT CAUGHT'}`);
    if (!caught) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
