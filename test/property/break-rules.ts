// Shows that the safety tests can fail: breaks one rule at a time in a scratch copy, and names the tests that notice.
// Arguments choose rules by a part of their names.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

interface Breakage {
  rule: string;
  file: string;
  edits: [from: string | RegExp, to: string][];
}

const READ_MARK = 'return this.#claims.decisive(resource).map((claim) => {';
const WANTED = 'this.#naming.cluster';
const AS_WANTED = `{ ...claim, cluster: ${WANTED} }`;

const BREAKAGES: Breakage[] = [
  {
    rule: 'stamping',
    file: 'src/engine/execute/step-runner.ts',
    edits: [['kind.stamp?.(resource, context)', 'Promise.resolve()']],
  },
  {
    rule: 'the project check',
    file: 'providers/openstack/client/project-lister.ts',
    edits: [
      ['{ [filter]: this.#projectId }', '{}'],
      ['(readOwner(item) ?? defaultOwner) === this.#projectId', 'true'],
    ],
  },
  {
    rule: 'whole-id matching',
    file: 'src/core/names/names.ts',
    edits: [[READ_MARK, `$&claim = claim.cluster.startsWith(${WANTED}) ? ${AS_WANTED} : claim;`]],
  },
  {
    rule: 'letter case in ids',
    file: 'src/core/names/names.ts',
    edits: [[READ_MARK, `$&claim = claim.cluster.toLowerCase() === ${WANTED}?.toLowerCase() ? ${AS_WANTED} : claim;`]],
  },
  {
    rule: 'gap handling: a gap is recorded',
    file: 'src/plugin/kit/scan-log.ts',
    edits: [[/this\.addGap\(.*\);/, '']],
  },
  {
    rule: 'gap handling: a gap holds steps back',
    file: 'src/core/plan/blocks.ts',
    edits: [['resource.needs?.includes(scope)', 'false']],
  },
  {
    rule: 'the verifying scan',
    file: 'src/engine/execute/rounds.ts',
    edits: [
      ['this.#plan = await this.#work.planAfresh();', 'this.#plan = { ...this.#plan, steps: [], going: new Map() };'],
    ],
  },
  {
    rule: 'the fresh judgement',
    file: 'src/engine/execute/fresh-check.ts',
    edits: [['if (!change) return;', 'return;']],
  },
  {
    rule: 'asking Kubernetes again',
    file: 'src/engine/prune/recheck.ts',
    edits: [['if (!readRoots) return undefined;', 'return undefined;']],
  },
  {
    rule: "a sweep's grace period",
    file: 'src/core/sweep/policy.ts',
    edits: [["startedAt < destroyAfter ? 'wait' : 'destroy'", "'destroy'"]],
  },
  {
    rule: 'keep marks',
    file: 'src/core/keep.ts',
    edits: [["value !== 'false'", "value === 'true'"]],
  },
  {
    rule: 'whole tag values',
    file: 'src/core/names/user-marks.ts',
    edits: [['split(label).value === value', 'split(label).value?.startsWith(value)']],
  },
  {
    rule: "a selection's states",
    file: 'src/core/guards/guards.ts',
    edits: [['(states.includes(state) || hasDeclined)', 'true']],
  },
  {
    rule: 'sparing hibernating clusters',
    file: 'src/core/batch/select.ts',
    edits: [["= ['remains'];", "= ['stopped', 'remains'];"]],
  },
  {
    rule: 'proof of death',
    file: 'src/core/guards/life.ts',
    edits: [['if (stranger) {', 'if (false) {']],
  },
  {
    rule: 'the guards during a run',
    file: 'src/engine/guards/checkpoints.ts',
    edits: [['await this.#check()', 'undefined']],
  },
  {
    rule: 'finishing a killed selection',
    file: 'src/core/guards/begun.ts',
    edits: [['if (!begun.length) return undefined;', 'return undefined;']],
  },
  {
    rule: 'data goes last',
    file: 'src/core/plan/data-last.ts',
    edits: [['if (!dataSteps.length) return [];', 'return [];']],
  },
  {
    rule: 'transitive blocks',
    file: 'src/core/plan/blocks.ts',
    edits: [['queue.push([resource, value]);', '']],
  },
];

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COPIED = ['src', 'providers', 'simulators', 'test', 'package.json', 'tsconfig.json', 'vitest.config.ts'];
const SUITES = [
  ['test/property/openstack.test.ts', 'test/property/prune.test.ts', 'test/property/tenant.test.ts'],
  ['test/property/guards.test.ts'],
  ['test/core/ownership', 'test/core/plan', 'test/core/keep', 'test/engine/destroy', 'test/engine/verification'],
];

/** The first test of each suite that fails. One that cannot even load has caught nothing, so that is an error. */
function failures(scratch: string): string[] {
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

function broken(source: string, { file, edits }: Breakage) {
  return edits.reduce((text, [from, to]) => {
    const edited = text.replace(from, to);
    if (edited === text) throw new Error(`${file} no longer holds ${from}; update this script`);
    return edited;
  }, source);
}

const wanted = process.argv.slice(2);
const chosen = BREAKAGES.filter(({ rule }) => !wanted.length || wanted.some((part) => rule.includes(part)));
if (!chosen.length) throw new Error(`no such rule; choose from: ${BREAKAGES.map(({ rule }) => rule).join(', ')}`);

const scratch = mkdtempSync(join(tmpdir(), 'cloudreap-broken-'));
try {
  for (const path of COPIED) cpSync(join(ROOT, path), join(scratch, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
  const [already] = failures(scratch);
  if (already) throw new Error(`a test fails with no rule broken: ${already}`);
  for (const breakage of chosen) {
    const path = join(scratch, breakage.file);
    const source = readFileSync(path, 'utf8');
    writeFileSync(path, broken(source, breakage));
    const caught = failures(scratch);
    writeFileSync(path, source);
    console.log([`${breakage.rule}: ${caught.length ? 'caught' : 'NOT CAUGHT'}`, ...caught].join('\n  '));
    if (!caught.length) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
