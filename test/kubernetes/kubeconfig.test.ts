import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { kubeconfigFor, TOKEN } from '../../simulators/kubernetes/server.ts';
import { makeCertificate } from '../../simulators/shared/certificate.ts';
import { json, listen } from '../../simulators/shared/server.ts';
import { runningCluster } from '../prune/support.ts';

async function loggedIn() {
  const site = await runningCluster();
  site.leakService();
  const planWith = (text: string | Buffer) => {
    writeFileSync(site.file('kubeconfig'), text);
    return site.run(['prune', '--dry-run', '--kubeconfig', 'kubeconfig', '--log-level', 'debug']);
  };
  const plugin = (script: string) => {
    writeFileSync(site.file('plugin'), `#!/bin/sh\n${script}\n`);
    chmodSync(site.file('plugin'), 0o755);
    return kubeconfigFor(
      { server: site.kube.url },
      { exec: { command: './plugin', env: [{ name: 'CALLS', value: site.file('calls') }] } },
    );
  };
  return { ...site, planWith, plugin };
}

describe('a kubeconfig', () => {
  it('logs in through a plugin beside it, which runs once', async () => {
    const site = await loggedIn();
    const { report } = await site.planWith(
      site.plugin(`echo "$KUBERNETES_EXEC_INFO" >> "$CALLS"; echo '{"status": {"token": "${TOKEN}"}}'`),
    );
    expect([report.outcome, JSON.parse(readFileSync(site.file('calls'), 'utf8')).kind]).toEqual([
      'planned',
      'ExecCredential',
    ]);
  });

  it.each([true, false])('tells a plugin the cluster if provideClusterInfo is %s', async (provideClusterInfo) => {
    const site = await loggedIn();
    site.plugin(`echo "$KUBERNETES_EXEC_INFO" > '${site.file('calls')}'; echo '{"status": {"token": "${TOKEN}"}}'`);
    const config = { shootRef: { namespace: 'garden-dev', name: 'shop' } };
    const extensions = [
      { name: 'other', extension: { unrelated: 'yes' } },
      { name: 'client.authentication.k8s.io/exec', extension: config },
    ];
    const server = site.kube.url;
    await site.planWith(kubeconfigFor({ server, extensions }, { exec: { command: './plugin', provideClusterInfo } }));
    const { spec } = JSON.parse(readFileSync(site.file('calls'), 'utf8'));
    expect(spec.cluster).toEqual(provideClusterInfo ? { server, config } : undefined);
  });

  it.each([
    ['echo please log in >&2; exit 1', 'please log in'],
    ['echo hunter2', 'printed no JSON'],
  ])('is refused before the cloud is asked if its plugin does `%s`', async (script, words) => {
    const site = await loggedIn();
    const { code, stderr } = await site.planWith(site.plugin(script));
    expect([code, stderr.includes(words), stderr.includes('hunter2'), site.front.log]).toEqual([2, true, false, []]);
  });

  it('goes through its proxy-url', async () => {
    const site = await loggedIn();
    const proxy = createServer((incoming, outgoing) => {
      const { pathname, search } = new URL(incoming.url);
      get(site.kube.url + pathname + search, { headers: incoming.headers }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode)),
      );
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const { report } = await site.planWith(kubeconfigFor({ server: 'http://127.0.0.1:1', 'proxy-url': proxyUrl }));
    expect(report.outcome).toBe('planned');
  });

  it('checks the certificate against tls-server-name', async () => {
    const [site, certificate] = [await loggedIn(), makeCertificate()];
    const server = await listen(site.kube.front, certificate);
    onTestFinished(() => server.close());
    const cluster = { server: server.url, 'certificate-authority-data': btoa(certificate.ca) };
    expect((await site.planWith(kubeconfigFor(cluster))).code).toBe(0);
    expect(
      (await site.planWith(kubeconfigFor({ ...cluster, 'tls-server-name': 'api.example.com' }))).report.gaps[0].message,
    ).toContain('is for a different host name');
  });

  it('reads as Windows saves it, and its token reaches no report or log', async () => {
    const site = await loggedIn();
    site.kube.answer('services', ({ headers }) => json(403, { message: `denied: ${headers.authorization}` }));
    const { stdout, stderr } = await site.planWith(
      Buffer.from(`\ufeff${kubeconfigFor({ server: site.kube.url })}\r\n`, 'utf16le'),
    );
    expect([stdout.includes('denied'), (stdout + stderr).includes(TOKEN)]).toEqual([true, false]);
  });
});
