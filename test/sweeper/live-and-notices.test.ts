import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { CloudError } from '../../src/plugin/index.ts';
import { parseIdList } from '../../src/sweeper/live/id-list.ts';
import { thing, uses } from '../support/memory-cloud.ts';
import { A, B, cluster, endpoint, fakeDate, Site } from './support.ts';

const SECRET = '/services/T000/s3cr3t-path';
const noGrace = { sweep: { grace: 0 } };

describe('a list of ids', () => {
  it.each(['a\n012345\n', '# live\r\n a # why\r\n\r\n012345', '["a", "012345"]', '---\n- a\n- 012345', '"a",012345\n'])(
    'is read from %j',
    async (text) => {
      expect(await parseIdList(text, 'list')).toEqual(['a', '012345']);
    },
  );

  it.each(['[]', '# none today\n[]'])('is empty on purpose as %j', async (text) => {
    expect(await parseIdList(text, 'list')).toEqual([]);
  });

  it.each([
    '',
    ' \n',
    '# live clusters, written by cron\n',
    '""',
    '<html>\n</html>',
    '{"error":"x"}',
    '["a", "b',
    '[{"id": "a"}]',
    'Bad Gateway',
    'ci-*',
    'ids:\n- a',
    'null\0',
  ])('is not guessed from %j', async (text) => {
    await expect(parseIdList(text, 'list')).rejects.toThrow('list');
  });
});

describe('live sources', () => {
  it('spare what any of them lists, in any encoding and letter case', async () => {
    const list = await endpoint({ status: 200, body: JSON.stringify([B]) });
    const live = [{ file: 'live.txt' }, { url: list.url, token: { env: 'TOKEN' } }];
    const site = new Site(
      [A, B, 'ci-c'].flatMap((id) => cluster(id, 9)),
      { live },
    );
    site.env.TOKEN = 'opensesame';
    writeFileSync(join(site.dir, 'live.txt'), Buffer.from(`\ufeff${A.toUpperCase()}\r\n`, 'utf16le'));
    expect((await site.sweep()).states).toEqual({ [A]: 'live', [B]: 'live', 'ci-c': 'marked' });
    expect(list.requests[0].headers.authorization).toBe('Bearer opensesame');
  });

  it.each([
    { status: 404, body: B },
    { status: 204 },
    { status: 206, body: B },
    { status: 302, headers: { location: '/login' } },
    { status: 200, body: '' },
    { status: 200, body: 'null\n' },
    { status: 200, body: 'Unauthorized' },
    { status: 200, body: 'NAME\nci-a\n' },
    { status: 200, body: `clusterdeployment.hive.openshift.io/${A}\n` },
    { status: 200, body: `["${B}"]\n["${A}"]\n` },
    { status: 200, body: `- ${B}\n---\n- ${A}\n` },
    { status: 200, body: `${B} ${A}` },
    { status: 200, headers: { 'content-type': 'text/html' }, body: 'Welcome' },
    { status: 200, headers: { link: '<?page=2>; rel="next"' }, body: B },
  ])('stop all deletion when one answers %j', async (reply) => {
    const list = await endpoint({ status: 200, body: '[]' });
    const site = new Site(cluster(A, 9), { ...noGrace, live: [{ url: { env: 'LIST' } }] });
    site.env.LIST = list.url + SECRET;
    expect((await site.sweep()).states[A]).toBe('marked');
    list.reply = reply;
    const { code, states, stdout, stderr } = await site.sweep(['--log-level', 'debug']);
    expect([code, states[A], site.cloud.writes]).toEqual([1, 'unknown', []]);
    expect(stdout + stderr).not.toContain('s3cr3t');
  });

  it('may list only ids that people chose, if one is a cluster of the pass', async () => {
    const site = new Site([...cluster(A, 9), ...cluster('ci-shop', 9)], { live: [{ file: 'live.txt' }] });
    writeFileSync(join(site.dir, 'live.txt'), 'ci-shop\nci-elsewhere\n');
    expect((await site.sweep()).states).toEqual({ [A]: 'marked', 'ci-shop': 'live' });
  });

  it('are given up at a signal when a file never answers', async () => {
    const site = new Site(cluster(A, 9), { ...noGrace, live: [{ file: 'live.txt' }] });
    execFileSync('mkfifo', [join(site.dir, 'live.txt')]);
    const stop = new AbortController();
    const pass = site.sweep([], { signal: stop.signal });
    await vi.waitUntil(() => site.cloud.scans > 0, { timeout: 20_000 });
    stop.abort(new Error('interrupted'));
    expect([(await pass).code, site.cloud.writes]).toEqual([1, []]);
  });

  it('are given up at the time limit when a file never answers', async () => {
    const site = new Site(cluster(A, 9), { sweep: { timeout: '1s' }, live: [{ file: 'live.txt' }] });
    execFileSync('mkfifo', [join(site.dir, 'live.txt')]);
    expect((await site.sweep()).report.targets[0].errors.join()).toContain('time limit');
  });

  it('stop all deletion when a file is missing', async () => {
    const site = new Site(cluster(A, 9), noGrace);
    await site.sweep();
    site.configure({ ...noGrace, live: [{ file: 'absent' }] });
    expect([(await site.sweep()).code, site.cloud.writes]).toEqual([1, []]);
  });
});

describe('notices', () => {
  async function hooked(resources, config = {}, webhook = {}) {
    const hook = await endpoint();
    const site = new Site(resources, { ...noGrace, notify: [{ url: { file: 'hook' }, ...webhook }], ...config });
    writeFileSync(join(site.dir, 'hook'), `${hook.url}${SECRET}\n`);
    const passes = async (count: number) => {
      for (let pass = 0; pass < count; pass++) await site.sweep();
      return hook.bodies().map(({ event }) => event);
    };
    return { site, hook, passes };
  }

  it('tell of the mark and of the end, and never in a dry run', async () => {
    const { site, hook, passes } = await hooked(cluster(A, 9));
    await site.sweep(['--dry-run']);
    expect(await passes(3)).toEqual(['marked', 'destroyed']);
    expect(hook.requests[0].url.pathname).toBe(SECRET);
    expect(hook.bodies()[0]).toMatchObject({
      schemaVersion: 1,
      target: { name: 'ci', id: 'memory-1' },
      clusters: [{ id: A, rule: 'ttl', destroyAfter: expect.any(String) }],
    });
  });

  it('must arrive before the grace period starts, and keep the URL secret', async () => {
    const wait = fakeDate();
    const { site, hook } = await hooked(cluster(A, 9), { sweep: {} });
    hook.reply = { status: 403, body: `no hook at ${SECRET}` };
    const failed = await site.sweep(['--log-level', 'debug']);
    expect(failed).toMatchObject({ code: 1, states: { [A]: 'unannounced' } });
    expect(failed.stdout + failed.stderr + readFileSync(site.statePath)).not.toContain('s3cr3t');
    wait(5);
    hook.reply = { status: 204 };
    expect([(await site.sweep()).states[A], (await site.sweep()).states[A]]).toEqual(['marked', 'waiting']);
  });

  it('reach a sound webhook once while another is dead, and then say that nothing goes', async () => {
    const [sound, dead] = [await endpoint(), await endpoint({ status: 404 })];
    const site = new Site(cluster(A, 9), { ...noGrace, notify: [{ url: { env: 'SOUND' } }, { url: { env: 'DEAD' } }] });
    Object.assign(site.env, { SOUND: sound.url, DEAD: dead.url });
    for (let pass = 0; pass < 3; pass++) expect((await site.sweep()).states[A]).toBe('unannounced');
    expect(sound.bodies().map(({ event }) => event)).toEqual(['marked', 'failing']);
    expect(sound.bodies()[1].text).toContain(`${A} cannot be deleted, because`);
    dead.reply = { status: 204 };
    expect([(await site.sweep()).states[A], (await site.sweep()).states[A]]).toEqual(['marked', 'destroyed']);
    expect(sound.bodies().map(({ event }) => event)).toEqual(['marked', 'failing', 'destroyed']);
  });

  it('tell of a block once', async () => {
    const { passes } = await hooked([...cluster(A, 9), thing('port/foreign', { links: uses(`network/${A}`) })]);
    expect(await passes(4)).toEqual(['marked', 'blocked']);
  });

  it('tell of a limit once', async () => {
    const { passes } = await hooked(cluster(A, 9), { limits: { clusters: 0 } });
    expect(await passes(4)).toEqual(['marked', 'blocked']);
  });

  it('tell of the second and fourth failed teardown', async () => {
    const { site, passes } = await hooked(cluster(A, 9), {}, { events: ['failing'] });
    site.cloud.behaviour.server = { remove: () => Promise.reject(new CloudError('denied', 'HTTP 403')) };
    expect([await passes(2), await passes(2), await passes(1)]).toEqual([[], ['failing'], ['failing', 'failing']]);
  });

  it('tell of a target that cannot be read again', async () => {
    const { site, passes } = await hooked(cluster(A, 9));
    site.cloud.unreadable.add('port');
    expect([await passes(1), await passes(1)]).toEqual([[], ['failing']]);
  });

  it("keep a cloud's text from becoming a Slack command", async () => {
    const { hook, passes } = await hooked(cluster('ci-<!channel>', 9), {}, { type: 'slack' });
    await passes(1);
    expect(hook.bodies()[0].text).toContain('ci-&lt;!channel&gt;');
  });

  it.each([undefined, 'hooks.example/s3cr3t'])('refuse to start with the URL %s', async (url) => {
    const site = new Site(cluster(A, 9), { notify: [{ url: { env: 'HOOK' } }] });
    if (url) site.env.HOOK = url;
    const { code, stderr } = await site.run(['sweep']);
    expect([code, site.cloud.scans, stderr.includes('HOOK'), stderr.includes('s3cr3t')]).toEqual([2, 0, true, false]);
  });
});
