// What a real API server is hard to make do. kubernetes.real.test.ts has the rest.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { makeCertificate } from '../../simulators/shared/certificate.ts';
import { json, listen, type SimReply, type SimRequest } from '../../simulators/shared/server.ts';
import { readInClusterAccess } from '../../src/kubernetes/login.ts';
import { deployment } from '../lab/kubernetes/hive.ts';
import { scratchDir } from '../support/cli.ts';
import { A, B, cluster, Site } from '../sweeper/support.ts';

const page = (items: object[], next?: string) => json(200, { metadata: { continue: next }, items });

async function hub(deployments: (request: SimRequest) => SimReply) {
  const certificate = makeCertificate();
  const answer = async (request: SimRequest) => {
    if (request.headers.authorization !== 'Bearer sesame') return json(401, { message: 'Unauthorized' });
    return request.url.pathname.endsWith('/clusterdeployments') ? deployments(request) : page([]);
  };
  const server = await listen({ answer }, certificate);
  onTestFinished(() => server.close());
  const site = new Site([...cluster(A, 9), ...cluster(B, 9)], {
    live: [{ hive: { kubeconfig: 'hub', context: 'hub' } }],
  });
  const kubeconfig = `current-context: other
contexts: [{ name: hub, context: { cluster: c, user: u } }]
clusters: [{ name: c, cluster: { server: "${server.url}/", certificate-authority: ca.crt } }]
users: [{ name: u, user: { tokenFile: token } }]`;
  for (const [name, text] of Object.entries({ hub: kubeconfig, token: 'sesame\n', 'ca.crt': certificate.ca })) {
    writeFileSync(join(site.dir, name), text);
  }
  return site;
}

describe("Hive's listing", () => {
  const paged = (second: SimReply) => (request: SimRequest) =>
    request.url.searchParams.get('continue') === 'a+b=' ? second : page([deployment('a', A)], 'a+b=');

  it('is read to its last page', async () => {
    const site = await hub(paged(page([deployment('b', B)])));
    expect((await site.sweep()).states).toEqual({ [A]: 'live', [B]: 'live' });
  });

  it.each([
    json(410, { reason: 'Expired' }),
    json(403, { message: 'forbidden' }),
    json(200, { metadata: {} }),
    { status: 200, body: '<html>Log in</html>' },
    page([{ metadata: { name: 'b', namespace: 'n' } }]),
  ])('makes nothing due if a page is $status $body', async (reply) => {
    expect(await (await hub(paged(reply))).sweep()).toMatchObject({ code: 1, states: { [B]: 'unknown' } });
  });
});

it('a preserved id outlives damaged state, and damage to its own record stops the sweep', async () => {
  const items = [deployment('a', A, { preserveOnDelete: true })];
  const site = await hub(() => page(items));
  await site.sweep();
  items.pop();
  writeFileSync(site.statePath, '');
  expect((await site.sweep()).states).toEqual({ [A]: 'live', [B]: 'marked' });
  const record = site.statePath.replace('targets', 'preserved');
  for (const path of [site.statePath, record]) writeFileSync(path, '{');
  for (const _ of [1, 2]) expect(await site.sweep()).toMatchObject({ code: 1, states: { [A]: 'unknown' } });
  expect(readFileSync(record, 'utf8')).toBe('{');
});

it("a pod's login follows its token as the kubelet replaces it", async () => {
  const dir = scratchDir();
  for (const name of ['ca.crt', 'namespace', 'token']) writeFileSync(join(dir, name), `my ${name}\n`);
  const access = await readInClusterAccess('::1', '443', dir);
  writeFileSync(join(dir, 'token'), 'new');
  expect([access.server, access.namespace, await access.headers(undefined)]).toEqual([
    'https://[::1]:443',
    'my namespace',
    { authorization: 'Bearer new' },
  ]);
});
