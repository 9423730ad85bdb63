// Runs the daemon in the test's process, where the test gives the ticks.
import { PassThrough } from 'node:stream';
import { Cron } from 'croner';
import { onTestFinished, vi } from 'vitest';
import type { Io } from '../../src/cli/io.ts';
import type { Site } from '../sweeper/support.ts';
import { until } from './process.ts';

export const RARELY = { schedule: { cron: '30 4 29 2 *', timezone: 'Asia/Tokyo' }, sweep: { grace: 0 } };

/** A daemon in this process, on a free port, once it has had its first look at each provider's one target. */
export async function start(site: Site, flags: string[] = [], io: Partial<Io> = {}) {
  const scheduled = vi.spyOn(Cron.prototype, 'schedule');
  onTestFinished(() => scheduled.mockRestore());
  const stopper = new AbortController();
  let log = '';
  const stderr = new PassThrough().on('data', (chunk) => (log += chunk));
  const running = site.run(['daemon', '--listen', '0', '--rate', '1000', ...flags], {
    signal: stopper.signal,
    stderr,
    ...io,
  });
  const stop = async () => (stopper.abort(new Error('interrupted')), (await running).code);
  onTestFinished(async () => {
    await stop();
  });
  const { url, next } = JSON.parse(await until(() => /^.*"listening".*$/m.exec(log)?.[0]));
  const get = async (path: string, method = 'GET') => {
    const response = await fetch(url + path, { method, headers: { connection: 'close' } });
    return { status: response.status, body: await response.text() };
  };
  const cron = scheduled.mock.contexts.at(-1) as Cron;
  const ended = () => log.split('"pass ended"').length - 1;
  const tick = () => cron.trigger();
  /** Ticks, and waits for one target's pass. */
  const pass = async () => {
    const before = ended();
    await tick();
    await until(() => ended() > before);
  };
  await until(() => ended() >= (io.providers?.length ?? 1));
  return { url, next, get, stop, tick, pass, log: () => log };
}
