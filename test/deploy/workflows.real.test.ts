import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { runTool, tool } from '../lab/kubernetes/api-server.ts';
import { parseObjects } from '../lab/kubernetes/chart.ts';
import { scratchDir } from '../support/cli.ts';

const lint = (path: string) => runTool('actionlint', ['-shellcheck', tool('shellcheck'), path]);

/** Checks the text as a workflow of a repository that has the action, so that `uses: ./` is checked against action.yml. */
function lintWorkflow(text: string) {
  const root = scratchDir();
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(root, folder), { recursive: true });
  for (const path of ['action.yml', 'scripts']) cpSync(path, join(root, path), { recursive: true });
  writeFileSync(join(root, '.github/workflows/example.yml'), text);
  return lint(join(root, '.github/workflows/example.yml'));
}

it.each(readdirSync('.github/workflows'))('actionlint accepts %s', async (name) => {
  expect(await lint(`.github/workflows/${name}`)).toEqual({ stdout: '', stderr: '' });
});

it("actionlint accepts the manual's workflows, and would notice an input that the action lacks", async () => {
  const page = readFileSync('docs/how-to/github-actions.md', 'utf8').replace(/OWNER\/cloudreap@\w+/g, './');
  const workflows = page.match(/(?<=```yaml\n)name:[^`]+/g)!;
  expect(workflows).toHaveLength(2);
  for (const workflow of workflows) {
    await lintWorkflow(workflow);
    const misspelt = lintWorkflow(workflow.replace('command:', 'comand:'));
    await expect(misspelt).rejects.toMatchObject({ stdout: expect.stringContaining('"comand" is not defined') });
  }
});

it("the release's chart installs the release's image by default", async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  const dir = scratchDir();
  const env = { ...process.env, PATH: `${dirname(tool('helm'))}:${process.env.PATH}` };
  await promisify(execFile)('scripts/package-chart', ['registry.example.com/ops/cloudreap', dir], { env });
  const settings = 'mode=controller,prometheusRule.enabled=true';
  const { stdout } = await runTool('helm', ['template', join(dir, `cloudreap-${version}.tgz`), '--set', settings]);
  const specs = Object.fromEntries(parseObjects(stdout).map(({ kind, spec }) => [kind, spec]));
  expect(specs.Deployment.template.spec.containers[0].image).toBe(`registry.example.com/ops/cloudreap:${version}`);
  expect(specs.PrometheusRule.groups).toHaveLength(1);
});
