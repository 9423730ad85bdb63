// Logins as people and other tools write them. `tryLogin` records each request and opens no socket.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { json } from '../../../simulators/shared/server.ts';
import { buildCatalog, tokenReply, tryLogin } from './login-support.ts';

const CLOUDS = fileURLToPath(new URL('samples/clouds.yaml', import.meta.url));
const answer = () => tokenReply('t', { catalog: buildCatalog(['North', 'South']) });

function logInTo(cloud: string, region?: string) {
  return tryLogin({ env: { OS_CLIENT_CONFIG_FILE: CLOUDS }, settings: { cloud, region }, answer });
}

const byPassword = (user) => ({ methods: ['password'], password: { user: { ...user, password: 'password' } } });
const ci = (domain) => byPassword({ name: 'ci', domain });
const project = (domain) => ({ project: { name: 'Build farm', domain } });
const at = (host: string) => `https://${host}.example.com:5000`;
const BY_NAME = { name: 'default' };
const BY_ID = { id: 'default' };

test.each([
  ['plain', at('plain'), 'North/public', ci(BY_NAME), project(BY_NAME)],
  ['by-ids', at('by-ids'), 'South/admin', ci({ id: 'd1' }), { project: { id: '40417' } }],
  ['unverified', at('usual'), 'North/public', ci(BY_ID), project(BY_ID)],
  ['internal', at('usual'), 'South/internal', ci(BY_ID), project(BY_ID)],
  ['token', at('token'), 'North/public', { methods: ['token'], token: { id: '00731' } }, project(BY_NAME)],
  ['two-domains', at('usual'), 'North/admin', ci({ name: 'People' }), project({ name: 'Projects' })],
  ['user-id', at('user-id'), 'North/public', byPassword({ id: '8812' }), project({ name: 'Projects' })],
  ['default-domain', at('usual'), 'North/public', ci({ name: 'People' }), project(BY_ID)],
  ['split', at('split'), 'North/public', ci(BY_ID), project(BY_ID)],
  ['regions', at('north'), 'North/public', ci(BY_ID), project(BY_ID)],
  ['regions South', at('usual'), 'South/public', ci(BY_ID), project(BY_ID)],
  ['devstack-style', 'http://192.0.2.7/identity', 'North/public', ci(BY_ID), project(BY_ID)],
  [
    'application-credential',
    at('app'),
    'South/public',
    { methods: ['application_credential'], application_credential: { id: 'app-1', secret: 'password' } },
    undefined,
  ],
])('the cloud %s logs in', async (choice, root, endpoint, identity, scope) => {
  const { url, auth, login, tls } = await logInTo(...choice.split(' '));
  expect([url, auth]).toEqual([`${root}/v3/auth/tokens`, { identity, scope }]);
  expect(login.findEndpoint(['compute'])).toBe(`https://compute.test/${endpoint}`);
  expect(tls.insecure).toBe(choice === 'unverified');
});

test.each([
  ['v2', /Identity v2/],
  ['v2-by-profile', /clouds-public.yaml.*Identity v2/],
  ['v2-by-cloud-key', /clouds-public.yaml.*Identity v2/],
  ['client-certificate', /cacert cannot be used: cannot read .*ca.crt/],
  ['kerberos', /auth_type "v3kerberos" is not supported/],
  ['absent', /Choose one with --cloud: .*by-ids/],
])('the cloud %s is refused', async (cloud, message) => {
  expect(await logInTo(cloud)).toMatchObject({ error: expect.stringMatching(message), requests: [] });
});

test('a client certificate is used once its files exist', async () => {
  const { ca, cert, key } = makeCertificate();
  const files = { 'clouds.yaml': readFileSync(CLOUDS), 'ca.crt': ca, 'client.crt': cert, 'client.key': key };
  const { tls } = await tryLogin({ files, settings: { cloud: 'client-certificate' }, answer });
  expect(tls).toEqual({ ca: [ca], cert, key, insecure: false });
});

test("the variables of Horizon's openrc name the project by its id", async () => {
  const env = {
    OS_AUTH_URL: at('keystone'),
    OS_PROJECT_ID: 'p1',
    OS_PROJECT_NAME: 'Build farm',
    OS_USER_DOMAIN_NAME: 'Default',
    OS_PROJECT_DOMAIN_ID: 'default',
    OS_USERNAME: 'ci',
    OS_PASSWORD: 'password',
    OS_REGION_NAME: 'One',
    OS_INTERFACE: 'public',
    OS_IDENTITY_API_VERSION: '3',
  };
  const { url, auth } = await tryLogin({ env });
  expect(url).toBe(`${at('keystone')}/v3/auth/tokens`);
  expect(auth).toEqual({ identity: ci({ name: 'Default' }), scope: { project: { id: 'p1' } } });
});

test('an OIDC openrc logs in, but not while it holds a placeholder', async () => {
  const env = {
    OS_AUTH_TYPE: 'v3oidcpassword',
    OS_AUTH_URL: 'https://keystone.test',
    OS_IDENTITY_PROVIDER: 'corp',
    OS_PROTOCOL: 'openid',
    OS_ACCESS_TOKEN_ENDPOINT: 'https://idp.test/token',
    OS_ACCESS_TOKEN_TYPE: 'id_token',
    OS_CLIENT_ID: 'cli',
    OS_CLIENT_SECRET: 'secret',
    OS_USERNAME: 'ci',
    OS_PASSWORD: 'password',
    OS_PROJECT_NAME: 'Build farm',
    OS_PROJECT_DOMAIN_NAME: 'Projects',
  };
  const unfilled = await tryLogin({ env: { ...env, OS_AUTH_URL: '<your Keystone>' } });
  expect(unfilled.error).toMatch(/^OS_AUTH_URL: auth_url must be a URL/);
  const { requests, auth } = await tryLogin({
    env,
    answer: (_request, count) => (count === 1 ? json(200, { id_token: 'a' }) : tokenReply()),
  });
  expect(requests.map(({ url }) => url)).toEqual([
    'https://idp.test/token',
    'https://keystone.test/v3/OS-FEDERATION/identity_providers/corp/protocols/openid/auth',
    'https://keystone.test/v3/auth/tokens',
  ]);
  expect(auth.scope).toEqual(project({ name: 'Projects' }));
});
