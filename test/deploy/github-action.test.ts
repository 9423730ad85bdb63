import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startOpenStack } from '../../simulators/openstack/index.ts';
import { clusterTag } from '../../simulators/openstack/producers.ts';
import { ACTION_INPUTS, buildActionArguments } from '../../src/cli/github-action.ts';
import { cli, scratchDir } from '../support/cli.ts';

const action = parse(readFileSync('action.yml', 'utf8'));
const [MINE, OTHER] = ['ci-a-x7k2p', 'ci-b-m4n5q'];

/** The runner sets a variable for every input: to what the step gives, to its default, or to empty text. */
function toVariables(given: Record<string, string>) {
  const defaults = Object.entries<any>(action.inputs).map(([name, input]) => [name, input.default ?? '']);
  const inputs = [...defaults, ...Object.entries(given)];
  return Object.fromEntries(inputs.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]));
}

async function startJob() {
  const { cloud, env: login, close } = await startOpenStack();
  onTestFinished(close);
  const seed = cloud.seed({ ageMs: 86_400_000 });
  for (const id of [MINE, OTHER]) seed.network({ name: `${id}-openshift`, tags: [clusterTag(id)] });
  const cwd = scratchDir();
  const env = { ...login, HOME: cwd, GITHUB_OUTPUT: join(cwd, 'output'), GITHUB_STEP_SUMMARY: join(cwd, 'summary') };
  return {
    cwd,
    read: (file: string) => readFileSync(join(cwd, file), 'utf8'),
    listClusters: async () => (await cli(['list', '--format', 'json'], { env })).json().clusters.map(({ id }) => id),
    /** Runs the inputs' command line in this process, which is much cheaper than `runScript`. */
    run: (inputs) => cli(buildActionArguments({ ...env, ...toVariables(inputs) }), { env, cwd }),
    runScript: (inputs) =>
      new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
        const options = { cwd, env: { ...env, ...toVariables(inputs) } };
        execFile(process.execPath, [resolve(action.runs.main)], options, (error, stdout, stderr) =>
          done({ code: error?.code ?? 0, stdout, stderr }),
        );
      }),
  };
}

describe("the action's script", () => {
  it('destroys one cluster, and writes the summary and the exit code', async () => {
    const job = await startJob();
    const { code, stdout } = await job.runScript({ command: 'destroy', 'cluster-id': MINE, summary: 'true' });
    expect([code, job.read('output'), await job.listClusters()]).toEqual([0, 'exit-code=0\n', [OTHER]]);
    expect(job.read('summary')).toMatch(new RegExp(`^#.*${MINE}`, 'm'));
    expect(stdout).toMatch(/^::stop-commands::[\w-]{36}\n$/);
  });

  it('fails with the exit code of an audit that finds leaks, and keeps its inputs as text', async () => {
    const job = await startJob();
    const out = '$(touch a); `touch b` "c".json';
    const { code } = await job.runScript({ command: 'audit', 'fail-on-leaks': 'true', format: 'json', out });
    expect([code, job.read('output')]).toEqual([4, 'exit-code=4\n']);
    expect(JSON.parse(job.read(out)).leaks).toHaveLength(2);
    expect(readdirSync(job.cwd).sort()).toEqual([out, 'output']);
  });

  it('deletes nothing if dry-run is misspelt', async () => {
    const job = await startJob();
    const { code, stderr } = await job.runScript({ command: 'destroy', 'cluster-id': MINE, dry_run: 'true' });
    expect([code, job.read('output'), await job.listClusters()]).toEqual([2, 'exit-code=2\n', [MINE, OTHER]]);
    expect(stderr).toContain('the action has no input dry_run');
  });
});

describe("the action's inputs", () => {
  it('are those of action.yml', () => {
    expect(Object.keys(action.inputs)).toEqual(ACTION_INPUTS);
  });

  it.each([
    [{ 'cluster-id': MINE, 'dry-run': 'True', 'keep-data': 'true', timeout: '5m', provider: 'openstack' }, 0],
    [{ 'cluster-id': 'ci-typo-b2c4d', 'fail-if-not-found': 'true' }, 3],
    [{ 'cluster-id': '' }, 2],
    [{ 'cluster-id': `${MINE} --cluster-id ${OTHER}` }, 2],
    [{ 'cluster-id': '--select=*' }, 2],
    [{ 'cluster-id': '*' }, 2],
    [{ args: '--select=ci-*\n--state=remains\n--older-than=' }, 2],
  ])('of a destroy with %j delete nothing, and exit with %i', async (inputs, code) => {
    const job = await startJob();
    // An empty id must not fall back to the cluster of the workspace.
    writeFileSync(join(job.cwd, 'metadata.json'), JSON.stringify({ infraID: MINE, openstack: {} }));
    const result = await job.run({ command: 'destroy', ...inputs });
    expect([result.code, await job.listClusters()], result.stderr).toEqual([code, [MINE, OTHER]]);
  });

  it('give further flags, one on each line', async () => {
    const job = await startJob();
    const { code } = await job.run({ command: 'destroy', args: '--select=ci-b-*\r\n\r\n  --state=remains\r\n' });
    expect([code, await job.listClusters()]).toEqual([0, [MINE]]);
  });

  it.each([
    [{ command: 'sweep' }, 'must be audit or destroy'],
    [{ 'dry-run': 'yes' }, 'must be true or false'],
    [{ 'dry-run': '' }, 'but it is empty'],
    [{ 'cluster-id': `${MINE}\n--select=*` }, 'has several lines'],
    [{ dir: 'x'.repeat(20_001) }, 'longer than 20000 characters'],
    [{ summary: 'true', out: 'a' }, 'cannot be used together'],
    [{ summary: 'true' }, 'has no job summaries'],
    [{ args: '--verbose\n--select ci-*' }, 'line 2 of the input args must be one flag'],
    [{ args: '--select=ci-* --dry-run' }, 'must be one flag'],
    [{ args: OTHER }, 'must be one flag'],
    [{ args: "--select='ci-*'" }, 'has quotes'],
  ])('are refused if they are doubtful (%#)', (inputs, message) => {
    expect(() => buildActionArguments(toVariables({ command: 'destroy', ...inputs }))).toThrow(message);
  });
});
