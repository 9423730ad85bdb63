import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { demos } from '../../simulators/index.ts';
import { runTool } from '../lab/kubernetes/api-server.ts';
import { cli } from '../support/cli.ts';
import { Site } from './support.ts';

const RULES = 'deploy/alerts/rules.yaml';

it('promtool accepts the metrics, which hold every series that the alerts name', async () => {
  const demo = await demos.openstack();
  onTestFinished(() => demo.close());
  const site = new Site([], { target: { provider: 'openstack' } });
  const file = join(site.dir, 'metrics.prom');
  await cli(['sweep', '--config', site.configPath, '--metrics-file', file], { env: { ...site.env, ...demo.env } });
  const metrics = readFileSync(file, 'utf8');
  expect(await runTool('promtool', ['check', 'metrics'], metrics)).toMatchObject({ stderr: '' });
  for (const name of readFileSync(RULES, 'utf8').match(/cloudreap_\w+/g)!) expect(metrics).toContain(`\n${name}{`);
});

it.each([
  ['check', RULES],
  ['test', 'test/lab/kubernetes/alerts.test.yaml'],
  ['test', 'test/lab/kubernetes/controller-alerts.test.yaml'],
])('promtool can %s the alert rules in %s', async (verb, file) => {
  expect((await runTool('promtool', [verb, 'rules', file])).stdout).toContain('SUCCESS');
});
