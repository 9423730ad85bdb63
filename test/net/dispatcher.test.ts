import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { makeCertificate } from '../../simulators/shared/certificate.ts';
import { createDispatcher } from '../../src/net/dispatcher.ts';
import { explainNetworkError } from '../../src/net/network-error.ts';
import { findProxy } from '../../src/net/proxy.ts';
import { scratchDir } from '../support/cli.ts';
import { proxy, started } from './servers.ts';

const [ours, theirs] = [makeCertificate(), makeCertificate()];
const { fingerprint, fingerprint256 } = new X509Certificate(ours.cert);

async function origin(tls?: https.ServerOptions) {
  const seen: string[] = [];
  const answer = (incoming, reply) => reply.end(`reply ${seen.push(incoming.url)}`);
  const host = await started(tls ? https.createServer(tls, answer) : http.createServer(answer));
  return { host, url: `${tls ? 'https' : 'http'}://${host}/`, seen };
}

/** The body, or the failure as a user would read it. */
async function get(url: string, tls = {}, env = {}) {
  const dispatcher = createDispatcher(env, tls);
  try {
    return await (await request(url, { dispatcher, headers: {} })).body.text();
  } catch (error) {
    const { kind, message } = explainNetworkError(error, 'GET');
    return `${kind}: ${message}`;
  } finally {
    await dispatcher.destroy();
  }
}

describe('TLS', () => {
  test('trusts a private CA only when it is given', async () => {
    const { url } = await origin(ours);
    expect(await get(url)).toMatch(/^fatal: .*not trusted/);
    expect(await get(url, { ca: [theirs.ca] })).toMatch(/^fatal: .*not trusted/);
    expect(await get(url, { ca: [`a comment\n${theirs.ca}${ours.ca}`] })).toBe('reply 1');
    expect(await get(url, { insecure: true })).toBe('reply 2');
    expect(await get(url, { ca: [ours.ca.slice(0, 200)] })).toMatch(
      /^fatal: .*does not contain a complete PEM certificate/,
    );
  });

  test.each(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE'])(
    'trusts %s beside a private CA',
    async (name) => {
      const path = join(scratchDir(), 'ca.pem');
      writeFileSync(path, ours.ca);
      expect(await get((await origin(ours)).url, { ca: [theirs.ca] }, { [name]: path })).toBe('reply 1');
    },
  );

  test('presents a client certificate, from two files or one', async () => {
    const { url } = await origin({ ...ours, ca: theirs.ca, requestCert: true });
    const ca = [ours.ca];
    expect(await get(url, { ca })).not.toContain('reply');
    expect(await get(url, { ca, cert: theirs.cert, key: theirs.key })).toBe('reply 1');
    expect(await get(url, { ca, cert: theirs.cert + theirs.key })).toBe('reply 2');
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
    expect(await get(url, { ca, cert: theirs.cert, key })).toMatch(/^fatal: .*belong together/);
  });

  test('sends nothing to a server that does not match the pin', async () => {
    const [right, wrong, clear] = [await origin(ours), await origin(theirs), await origin()];
    expect(await get(right.url, { thumbprint: fingerprint })).toBe('reply 1');
    expect(await get(right.url, { thumbprint: fingerprint256.replaceAll(':', '').toLowerCase() })).toBe('reply 2');
    for (const { url, seen } of [wrong, clear]) {
      for (const thumbprint of [fingerprint, ':']) {
        expect(await get(url, { thumbprint, ca: [theirs.ca], insecure: true })).toMatch(/^fatal: .*does not match/);
      }
      expect(seen).toEqual([]);
    }
  });
});

describe('a proxy', () => {
  test('tunnels HTTPS, with the CA and the pin still checked', async () => {
    const [server, via] = [await origin(ours), await proxy()];
    const env = { HTTPS_PROXY: via.host };
    expect(await get(server.url, { ca: [ours.ca] }, env)).toBe('reply 1');
    expect(await get(server.url, { thumbprint: fingerprint }, env)).toBe('reply 2');
    expect(await get(server.url, {}, env)).toMatch(/not trusted/);
    expect(await get(server.url, { thumbprint: 'ab' }, env)).toMatch(/does not match/);
    expect(via.seen).toEqual(Array(4).fill(`CONNECT ${server.host}`));
    expect(server.seen).toHaveLength(2);
  });

  test('gets plain HTTP without a tunnel', async () => {
    const [server, via] = [await origin(), await proxy()];
    expect(await get(server.url, {}, { http_proxy: `http://${via.host}` })).toBe('forwarded 1');
    expect(via.seen).toEqual([`GET ${server.url}`]);
    expect(await get(server.url, {}, { http_proxy: via.host, NO_PROXY: '127.0.0.0/8' })).toBe('reply 1');
  });

  test('may speak TLS and want a password', async () => {
    const [server, via] = [await origin(ours), await proxy({ tls: theirs, wants: 'me:p@ss' })];
    const through = (user: string, ca = [ours.ca, theirs.ca]) =>
      get(server.url, { ca }, { https_proxy: `https://${user}@${via.host}` });
    expect(await through('me:p%40ss')).toBe('reply 1');
    expect(await through('me:p%40ss', [ours.ca])).toMatch(/not trusted/);
    expect(await through('me:hunter2')).toBe(
      `fatal: the proxy ${via.host} returned HTTP 407 for ${server.host}. Check the user and password in the proxy variable`,
    );
  });

  test('that is no HTTP proxy is refused, and not quoted', async () => {
    const said = await get((await origin()).url, {}, { HTTP_PROXY: 'ftp://me:hunter2@127.0.0.1' });
    expect(said).toMatch(/^fatal: HTTP_PROXY must be/);
    expect(said).not.toContain('hunter2');
  });

  test.each([
    ['https://a.example.com', 'example.com', true],
    ['https://a.example.com', 'x.org, .EXAMPLE.com', true],
    ['https://a.example.com', '*.example.com', true],
    ['https://a.example.com', '*', true],
    ['https://badexample.com', 'example.com', false],
    ['https://example.com', ',', false],
    ['https://example.com', 'example.com:443', true],
    ['https://example.com:5000', 'example.com:443', false],
    ['https://10.1.2.3:5000', '10.0.0.0/8', true],
    ['https://10.1.2.3:5000', '10.1.2.3:5000', true],
    ['https://11.1.2.3', '10.0.0.0/8,2.3,11.0.0.0/,11.0.0.0/99,fd00::/8', false],
    ['https://[fd00::1]', 'fd00::/8', true],
    ['https://[fd00::1]', 'fd00:0::1', true],
    ['https://[fd00::1]:5000', '[fd00::1]:5000', true],
    ['http://example.com', '', true],
  ])('for %s with NO_PROXY=%s is passed by: %s', (url, list, direct) => {
    expect(findProxy(new URL(url), { HTTPS_PROXY: 'proxy:3128', no_proxy: '', NO_PROXY: list })?.href).toBe(
      direct ? undefined : 'http://proxy:3128/',
    );
  });
});
