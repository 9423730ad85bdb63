import { randomBytes } from 'node:crypto';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startOpenStack } from '../../../simulators/openstack/index.ts';
import { CINDER_CLUSTER } from '../../../simulators/openstack/producers.ts';
import { json } from '../../../simulators/shared/server.ts';
import { sleep } from '../../../src/plugin/index.ts';
import { Scene, timed } from '../../providers/azure/scene.ts';
import { cli } from '../../support/cli.ts';

const ID = 'ci-a-x7k2p';

async function openStack() {
  const site = await startOpenStack();
  onTestFinished(() => site.close());
  const plan = (...flags: string[]) =>
    cli(['destroy', '--cluster-id', ID, '--dry-run', '--format', 'json', ...flags], { env: site.env });
  return { ...site, plan };
}

it('an error page that echoes the token shows no part of it, although the message is cut short', async () => {
  const { front, plan } = await openStack();
  const token = `gAAAAAB${randomBytes(300).toString('base64url')}`;
  let issued;
  front.middleware.push(async (exchange, next) => {
    const sent = exchange.headers['x-auth-token'];
    if (exchange.service === 'image' && sent) return { status: 400, body: `<pre>X-Auth-Token: ${sent}</pre>` };
    if (sent === token) exchange.headers['x-auth-token'] = issued;
    const reply = await next();
    if (reply.headers?.['x-subject-token'])
      [issued, reply.headers['x-subject-token']] = [reply.headers['x-subject-token'], token];
    return reply;
  });
  const { stdout, stderr } = await plan('--log-level', 'debug');
  expect(stdout).toContain('X-Auth-Token: [hidden]');
  expect(stdout + stderr).not.toContain(token.slice(0, 12));
});

it(
  'an error of Azure that echoes the token shows no part of it either',
  timed(async () => {
    const scene = new Scene();
    let token = '';
    scene.front.middleware.push((exchange, next) => {
      if (!exchange.url.pathname.endsWith('/disks')) return next();
      token = exchange.headers.authorization.replace('Bearer ', '');
      // The cut falls inside the token, however long that is.
      return Promise.resolve(json(400, { error: { code: 'BadRequest', message: `${'.'.repeat(585)} ${token}` } }));
    });
    const { stdout, stderr } = await scene.run(['destroy', '--cluster-id', ID, '--dry-run']);
    expect(stdout).toContain('. [hidden]');
    expect(stdout + stderr).not.toContain(token.slice(0, 12));
  }),
);

describe('a number that becomes a delay', () => {
  it('is refused as a rate that would never end', async () => {
    const { front, plan } = await openStack();
    const { code, stderr } = await plan('--rate', '0.0000001');
    expect([code, stderr, front.log]).toEqual([2, expect.stringContaining('at least 0.001'), []]);
  });

  it('does not overflow a timer', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const woke = vi.fn<() => void>();
    void sleep(1e13, new AbortController().signal).then(woke);
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(woke).not.toHaveBeenCalled();
  });
});

describe('backups', () => {
  it('are a gap where Cinder’s version document cannot be found', async () => {
    const { front, plan } = await openStack();
    front.middleware.push((exchange, next) =>
      exchange.service === 'block-storage' && exchange.url.pathname.endsWith('/')
        ? { status: 404, body: '{}' }
        : next(),
    );
    const { code, json } = await plan();
    expect([code, json().gaps.map(({ scope }) => scope)]).toEqual([1, ['backup']]);
  });

  it('each wait for the increment that was made on them, whatever order they are listed in', async () => {
    const { cloud, plan } = await openStack();
    const seed = cloud.seed();
    const [volume, metadata] = [seed.volume({}), { [CINDER_CLUSTER]: ID }];
    const chain = [1, 2, 3].map((day) => seed.backup(volume, { metadata, incremental: day > 1 }));
    for (const [index, day] of [1, 3, 2].entries()) chain[index].created_at = `2026-01-0${day}T00:00:00`;
    // Cinder flags each base, so the bases have to agree with those dates.
    cloud.tables.backup.update(chain[2], { parent_id: chain[0].id });
    cloud.tables.backup.update(chain[1], { parent_id: chain[2].id });
    const { resources } = (await plan()).json();
    const waits = chain.map((one) => resources.find(({ id }) => id === one.id).waitsFor);
    expect(waits).toEqual([[`backup/${chain[2].id}`], [], [`backup/${chain[1].id}`]]);
  });
});
