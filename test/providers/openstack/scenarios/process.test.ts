// The built program as a real process, over real sockets.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startOpenStack } from '../../../../simulators/openstack/index.ts';
import { seedCluster } from '../../../../simulators/openstack/producers.ts';
import { MAIN, scratchDir } from '../../../support/cli.ts';
import { A, B } from '../support/scenario.ts';

function startDestroy(env: Record<string, string>) {
  const home = scratchDir();
  const argv = [MAIN, 'destroy', '--cluster-id', A, '--yes', '--rate', '1000', '--format', 'json'];
  const child = spawn(process.execPath, argv, {
    cwd: home,
    env: { ...env, HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'exit'), text(child.stdout)]).then(([[code], stdout]) => ({ code, stdout }));
  return { child, ended };
}

/** Sends `signal` as the first server is deleted, and holds that request until the program has ended. */
async function interrupt(signal: NodeJS.Signals) {
  const { cloud, front, env, close } = await startOpenStack();
  onTestFinished(close);
  seedCluster(cloud.seed(), B, { masters: 1, workers: 0 });
  const before = cloud.snapshot();
  const { network } = seedCluster(cloud.seed(), A, { masters: 1, workers: 1, untaggedWorkers: true });
  const { child, ended } = startDestroy(env);
  front.middleware.push(async (exchange, next) => {
    const reply = await next();
    if (exchange.write && exchange.service === 'compute') {
      // A second signal would end the program at once.
      if (!child.killed) child.kill(signal);
      await ended;
    }
    return reply;
  });
  const first = await ended;
  expect(cloud.tables.network.get(network.id)).toBeDefined();

  front.middleware.length = 0;
  expect((await startDestroy(env).ended).code).toBe(0);
  expect(cloud.snapshot()).toEqual(before);
  return { ...first, network };
}

describe('a destroy that is interrupted, and run again', () => {
  it.each(['SIGINT', 'SIGTERM'] as const)('%s: prints what is left and exits 1', async (signal) => {
    const { code, stdout, network } = await interrupt(signal);
    const report = JSON.parse(stdout);
    expect([code, report.outcome]).toEqual([1, 'incomplete']);
    expect(report.notes.join()).toContain(signal);
    expect(report.resources.find(({ id }) => id === network.id).state).toBe('left');
  });

  it('SIGKILL: leaves the next run all that it needs', async () => {
    expect((await interrupt('SIGKILL')).code).toBeNull();
  });
});
