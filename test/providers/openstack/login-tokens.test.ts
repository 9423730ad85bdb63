import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { json, listen } from '../../../simulators/shared/server.ts';
import { cloudsYaml, signal, tokenReply, tryLogin } from './login-support.ts';

const refusal = (status: number) => json(status, { error: { message: 'No.' } });
const answering = (answer, entry = {}, auth = {}) =>
  tryLogin({ files: { 'clouds.yaml': cloudsYaml(entry, auth) }, answer });

/** A Keystone on loopback that gives these replies in turn, and then the last for good. */
async function keystone(replies, tls?) {
  const requests = [];
  const server = await listen(
    { answer: async (request) => replies[requests.push(request) - 1] ?? replies.at(-1) },
    tls,
  );
  onTestFinished(() => server.close());
  const logIn = (entry = {}, files = {}) =>
    tryLogin({ files: { ...files, 'clouds.yaml': cloudsYaml(entry, { auth_url: server.url }) }, sockets: true });
  return { ...server, requests, logIn };
}

describe('over a socket', () => {
  test('a login outlasts throttling, a cut connection and a page of HTML', async () => {
    const html = { status: 200, body: '<html>Please wait</html>' };
    const { logIn, requests } = await keystone([refusal(429), refusal(503), 'cut', html, tokenReply()]);
    const { login, secrets } = await logIn();
    expect([await login.token(signal), requests.length]).toEqual(['token-1', 5]);
    expect(secrets.redact('hunter2 token-1')).toBe('[hidden] [hidden]');
  });

  test.each([
    [refusal(401), /cloud "ci" in .*returned HTTP 401 \(No.\)\. Check the user name, password/],
    [refusal(404), /returned HTTP 404.*Check that auth_url/],
    [tokenReply('t', { project: undefined }), /is not scoped to a project/],
  ])('a refusal is sent once, and says what to check (%#)', async (reply, message) => {
    const { logIn, requests } = await keystone([reply]);
    expect((await logIn()).error).toMatch(message);
    expect(requests).toHaveLength(1);
  });

  test('a password does not follow a redirect', async () => {
    const other = await keystone([tokenReply()]);
    const { logIn } = await keystone([{ status: 307, headers: { location: `${other.url}/v3/auth/tokens` } }]);
    expect((await logIn()).error).toContain(`a redirect to ${other.url}`);
    expect(other.requests).toEqual([]);
  });

  test('a private CA is asked for, and then trusted', async () => {
    const certificate = makeCertificate();
    const { logIn } = await keystone([tokenReply()], certificate);
    expect((await logIn()).error).toMatch(/not trusted.*Set cacert to the path of the CA certificate/);
    expect((await logIn({ cacert: 'ca.pem' }, { 'ca.pem': certificate.ca })).login.projectId).toBe('p1');
  });

  test('a Keystone that cuts every connection is named', async () => {
    const { logIn, url } = await keystone(['cut']);
    expect((await logIn()).error).toMatch(new RegExp(`${url}.*Check auth_url, the network`));
  });
});

describe('a token', () => {
  const withToken = (answer, auth = {}) => answering(answer, { auth_type: 'token' }, { token: 'given', ...auth });

  test('is exchanged for the project', async () => {
    const { auth } = await withToken(() => tokenReply());
    expect(auth).toEqual({
      identity: { methods: ['token'], token: { id: 'given' } },
      scope: { project: { id: 'p1' } },
    });
  });

  test('is used as it is when no project is named', async () => {
    const { requests, login } = await withToken(() => tokenReply(), { project_id: null });
    expect(requests).toMatchObject([
      { method: 'GET', headers: { 'x-auth-token': 'given', 'x-subject-token': 'given' } },
    ]);
    expect(await login.token(signal)).toBe('given');
  });

  test('that cannot be exchanged is used only for its own project', async () => {
    const answer = ({ method }) => (method === 'POST' ? refusal(403) : tokenReply());
    expect((await withToken(answer)).login.projectId).toBe('p1');
    expect((await withToken(answer, { project_id: 'p2' })).error).toContain('returned HTTP 403');
  });
});

describe('renewal', () => {
  const numbered = (_request, count) => tokenReply(`token-${count}`);

  test('is shared by all who hold the refused token', async () => {
    const { login, requests } = await answering(numbered);
    expect(await Promise.all([1, 2, 3].map(() => login.renew('token-1', signal)))).toEqual([true, true, true]);
    expect(await login.renew('token-1', signal)).toBe(true);
    expect([await login.token(signal), requests.length]).toEqual(['token-2', 2]);
  });

  test("comes two minutes before expiry, whatever Keystone's clock says, and may fail meanwhile", async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { login } = await answering((request, count) => (count === 2 ? refusal(500) : numbered(request, count)));
    const after = (seconds: number) => {
      vi.setSystemTime(Date.now() + seconds * 1000);
      return login.token(signal);
    };
    const tokens = [await after(3470), await after(20), await after(1), await after(20)];
    expect(tokens).toEqual(['token-1', 'token-1', 'token-1', 'token-3']);
  });

  test.each([
    ['is refused', refusal(401)],
    ['reaches another project', tokenReply('other', { project: { id: 'p2', name: 'ci' } })],
  ])('that %s is not tried again', async (_name, reply) => {
    const { login, requests } = await answering((_request, count) => (count === 1 ? tokenReply() : reply));
    expect([await login.renew('token-1', signal), await login.renew('token-1', signal)]).toEqual([false, false]);
    expect([await login.token(signal), requests.length]).toEqual(['token-1', 2]);
  });

  test('goes on when the caller who began it gives up', async () => {
    const stalled = (request) =>
      new Promise((_resolve, reject) => request.signal.addEventListener('abort', () => reject(new Error('gave up'))));
    const { login } = await answering((request, count) => (count === 2 ? stalled(request) : numbered(request, count)));
    const first = new AbortController();
    const both = Promise.allSettled([login.renew('token-1', first.signal), login.renew('token-1', signal)]);
    first.abort();
    expect(await both).toMatchObject([{ status: 'rejected' }, { value: true }]);
  });
});

describe('OIDC', () => {
  const FEDERATION = 'https://keystone.test/v3/OS-FEDERATION/identity_providers/sso/protocols/openid/auth';
  const keys = {
    identity_provider: 'sso',
    protocol: 'openid',
    client_id: 'cli',
    discovery_endpoint: 'https://sso.test/known',
  };
  const provider =
    (tokenUrl = 'https://sso.test/token') =>
    ({ url }) =>
      ({
        [keys.discovery_endpoint]: json(200, { token_endpoint: tokenUrl }),
        [tokenUrl]: json(200, { access_token: 'access', id_token: 'identity' }),
        [FEDERATION]: tokenReply('unscoped', { project: undefined }),
      })[url] ?? tokenReply();
  const parseForm = ({ body }) => Object.fromEntries(new URLSearchParams(body));

  test('with a password goes from the provider to a scoped token', async () => {
    const { requests, auth } = await answering(provider(), { auth_type: 'v3oidcpassword' }, keys);
    expect(parseForm(requests[1])).toEqual({
      grant_type: 'password',
      username: 'me',
      password: 'hunter2',
      client_id: 'cli',
      scope: 'openid profile',
    });
    expect(requests[2]).toMatchObject({ url: FEDERATION, headers: { authorization: 'Bearer access' } });
    expect(auth).toEqual({
      identity: { methods: ['token'], token: { id: 'unscoped' } },
      scope: { project: { id: 'p1' } },
    });
  });

  test('with client credentials sends them by basic authentication', async () => {
    const more = {
      client_secret: 's',
      access_token_endpoint: 'https://sso.test/token',
      access_token_type: 'id_token',
      openid_scope: 'openid',
    };
    const { requests } = await answering(provider(), { auth_type: 'v3oidcclientcredentials' }, { ...keys, ...more });
    expect(parseForm(requests[0])).toEqual({ grant_type: 'client_credentials', scope: 'openid' });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      `Basic ${btoa('cli:s')}`,
      'Bearer identity',
      undefined,
    ]);
  });

  test('with an access token skips the provider', async () => {
    const { requests } = await answering(
      provider(),
      { auth_type: 'v3oidcaccesstoken' },
      { ...keys, access_token: 'mine' },
    );
    expect(requests).toMatchObject([{ url: FEDERATION, headers: { authorization: 'Bearer mine' } }, {}]);
  });

  test('sends no password to a host that only the discovery document names', async () => {
    const { requests, error } = await answering(provider('https://else.test/t'), { auth_type: 'v3oidcpassword' }, keys);
    expect(error).toContain('set access_token_endpoint to https://else.test/t');
    expect(requests).toHaveLength(1);
  });
});
