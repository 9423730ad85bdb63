import { expect, it } from 'vitest';
import { thing } from '../support/memory-cloud.ts';
import { A, cluster, endpoint, hoursAgo, Site } from './support.ts';

const LINKS = {
  owners: { tags: ['Owner'], helpUrl: 'https://wiki.test/owner' },
  daemon: { url: 'https://reap.test/' },
};

async function told(type: string, resources, config = {}) {
  const hook = await endpoint();
  const site = new Site(resources, { notify: [{ type, url: { env: 'HOOK' } }], ...LINKS, ...config });
  site.env.HOOK = hook.url;
  await site.sweep();
  return { site, hook, text: hook.bodies()[0].text };
}

const data = (key: string, usage?: object) => thing(key, { of: A, holdsData: true, usage, createdAt: hoursAgo(9) });

it('says which cluster, where, why, what data, when and whose, and ends with the command and the links', async () => {
  const resources = [
    ...cluster(A, 9, { labels: ['owner=ana@example.com'] }),
    data('volume/a', { diskGb: 100 }),
    data('volume/b', { diskGb: 20 }),
    data('container/c'),
  ];
  const { text, site, hook } = await told('webhook', resources);
  expect(text.split('\n')).toEqual([
    expect.stringMatching(/^cloudreap, ci \(.+\): 1 cluster will be deleted$/),
    expect.stringMatching(
      /^- ci-a-x7k2p: Older than 8h \(ttl\)\. It will be deleted after \S+Z, with 5 resources\. Data that will be lost: 120 GB in 2 resources, and 1 resource of unknown size\. Owner: ana@example.com$/,
    ),
    'To postpone the deletion, run this with your own cloud login:',
    // A plugin that gives no address can be reached only through the config.
    `cloudreap extend ${A} --for 2d --config ${site.configPath} --target ci`,
    'Help: https://wiki.test/owner',
    'Latest pass: https://reap.test/',
  ]);
  expect(hook.bodies()[0].clusters).toMatchObject([
    { owner: 'ana@example.com', data: { count: 3, gb: 120, unsized: 1 } },
  ]);
});

it.each([
  '<!channel>',
  '<@U024BE7LH>',
  '<https://evil.test|pay>',
  'https://evil.test/x',
  'www.evil.test',
  '@here',
  '#general',
])('lets %s from the cloud neither mention nor link in Slack', async (hostile) => {
  const resources = [...cluster(A, 9, { labels: [`owner=${hostile}`] }), ...cluster(`ci-${hostile}`, 9)];
  const { text } = await told('slack', resources);
  const [foreign, own] = text.split('\nHelp: ');
  expect(foreign).toContain(`cloudreap extend ${A}`);
  expect(foreign).not.toMatch(/[<>]|:\/\/|evil\.test|[@#]\w/);
  expect(own).toBe('<https://wiki.test/owner>\nLatest pass: <https://reap.test/>');
});

it('follows once when a marked cluster is spared, but not when a gap only hides it', async () => {
  const { site, hook } = await told('webhook', cluster(A, 9));
  site.cloud.unreadable.add('volume');
  await site.sweep();
  site.cloud.unreadable.clear();
  site.put(...cluster(A, 9, { labels: ['cloudreap-keep'] }));
  await site.sweep(['--dry-run']);
  expect(hook.bodies().map(({ event }) => event)).toEqual(['marked']);
  await site.sweep();
  await site.sweep();
  expect(hook.bodies().slice(1)).toMatchObject([
    { event: 'spared', text: expect.stringContaining('has the tag cloudreap-keep') },
  ]);
});

it('refuses a link that holds a login', async () => {
  const site = new Site([], { daemon: { url: 'https://ops:hunter22@reap.test/' } });
  const { code, stderr } = await site.run(['sweep']);
  expect([code, stderr.includes('without a user name or password'), stderr.includes('hunter22')]).toEqual([
    2,
    true,
    false,
  ]);
});
