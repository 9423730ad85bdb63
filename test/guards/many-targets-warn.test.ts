import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { startOpenStack } from '../../simulators/openstack/index.ts';
import { MAIN, scratchDir } from '../support/cli.ts';

it.each(['sweep', 'audit'])('%s over a dozen targets makes Node print no warning', async (command) => {
  const openstack = await startOpenStack();
  onTestFinished(() => openstack.close());
  const dir = scratchDir();
  const target = { provider: 'openstack', rate: 1000, sweep: { select: ['ci-*'] } };
  const targets = Array.from({ length: 12 }, (_, index) => ({ name: `t${index}`, ...target }));
  writeFileSync(join(dir, 'config.json'), JSON.stringify({ targets, state: { dir: 'state' } }));
  const argv = [MAIN, command, '--config', 'config.json', '--format', 'json'];
  const env = { ...openstack.env, HOME: dir };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, argv, { cwd: dir, env });
  expect(JSON.parse(stdout).targets).toHaveLength(12);
  expect(stderr).not.toContain('Warning');
});
