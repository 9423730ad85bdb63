// Cinder accepts a delete, and the program is stopped before it ends. The same command is then run again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { startOpenStack } from '../../simulators/openstack/index.ts';
import { seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { command, DAY } from '../prune/support.ts';
import { cli, MAIN, scratchDir } from '../support/cli.ts';

const ID = 'ci-a-x7k2p';

it.each(['SIGINT', 'SIGKILL'] as const)('history shows a delete that was in flight at %s', async (signal) => {
  const { cloud, front, env: login, close } = await startOpenStack({ deleteMs: { volume: 0 } });
  onTestFinished(close);
  const env = { ...login, HOME: scratchDir() };
  const volume = seedPersistentVolume(cloud.seed({ ageMs: DAY }), ID, 'pvc-orders', 100);
  const argv = ['destroy', '--cluster-id', ID, '--yes'];
  const child = spawn(process.execPath, [MAIN, ...argv], { env, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  front.middleware.push(async (exchange, next) => {
    const reply = await next();
    if (exchange.method === 'DELETE' && !child.killed) {
      child.kill(signal);
      await exited;
    }
    return reply;
  });
  await exited;
  expect((await command(argv, { env })).report.outcome).toBe('nothing-found');

  for (const filter of [[], ['pvc-orders'], [volume.id], ['--cluster-id', ID], ['--since', '1h']]) {
    expect((await command(['history', ...filter], { env })).report).toMatchObject({
      outcome: 'found',
      resources: [{ id: volume.id, state: 'unconfirmed', command: 'destroy', evidence: [expect.stringContaining(ID)] }],
    });
  }
  const { stdout } = await cli(['history', '--verbose'], { env });
  expect(stdout).toContain(`unconfirmed  volume  pvc-orders  ${volume.id}`);
  expect(stdout).toContain('1 unconfirmed delete.');
  expect((await cli(['history', '--format', 'csv'], { env })).stdout).toMatch(/,unconfirmed,.*,pvc-orders,destroy,/);
});
