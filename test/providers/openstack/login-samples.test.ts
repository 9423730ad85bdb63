// Other projects' sample files. They are only parsed: `tryLogin` records each request and opens no socket.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { json } from '../../../simulators/shared/server.ts';
import { catalogOf, tokenReply, tryLogin } from './login-support.ts';

const SAMPLES = resolve('../shared/data/user-files');
const SET = 'three-file-set/clouds.yaml';
const REGIONS = [
  'HNL',
  'MIA',
  'SAN',
  'PHX',
  'SAF',
  'LAS',
  'AUS',
  'PHL',
  'PHL1',
  'PHL2',
  'VA',
  'SOMEWHERE',
  'NOWHERE',
  'RegionOne',
];

beforeEach(({ skip }) => skip(!existsSync(SAMPLES), `${SAMPLES} is absent`));

function logInTo(file: string, cloud: string, region?: string) {
  const answer = () => tokenReply('t', { catalog: catalogOf(REGIONS) });
  return tryLogin({ env: { OS_CLIENT_CONFIG_FILE: `${SAMPLES}/${file}` }, settings: { cloud, region }, answer });
}

/** The variables that an openrc exports, read without running it. */
function exported(file: string, fill: (name: string, value: string) => string) {
  const lines = readFileSync(`${SAMPLES}/${file}`, 'utf8').matchAll(/^export (\w+)="?(.*?)"?$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, fill(name, value)]));
}

const byPassword = (user) => ({ methods: ['password'], password: { user: { ...user, password: 'password' } } });
const jdoe = (domain) => byPassword({ name: 'jdoe', domain });
const project = (domain, name = 'Some Project') => ({ project: { name, domain } });
const [BY_NAME, BY_ID] = [{ name: 'default' }, { id: 'default' }];

test.each([
  ['hawaii', 'hi', 'HNL/public', jdoe(BY_NAME), project(BY_NAME)],
  ['florida', 'fl', 'MIA/admin', jdoe({ id: 'abcde' }), { project: { id: '12345' } }],
  ['florida_insecure', 'fl', 'MIA/public', jdoe({ id: 'abcde' }), { project: { id: '12345' } }],
  ['california', 'ca', 'SAN/internal', jdoe(BY_NAME), project(BY_NAME)],
  ['arizona', 'az', 'PHX/public', { methods: ['token'], token: { id: '12345' } }, project(BY_NAME)],
  ['newmexico', 'nm', 'SAF/admin', jdoe({ name: 'Other Domain' }), project({ name: 'Some Domain' })],
  ['nevada', 'nv', 'LAS/internal', byPassword({ id: '12345' }), project({ name: 'Some Domain' })],
  ['texas', 'tx', 'AUS/public', jdoe({ name: 'Some Domain' }), project(BY_ID)],
  ['philadelphia', 'phl', 'PHL/public', byPassword({ name: 'admin', domain: BY_ID }), project(BY_ID)],
  ['philadelphia_complex', 'phl1', 'PHL1/public', jdoe(BY_ID), project(BY_ID)],
  ['philadelphia_complex PHL2', 'phl', 'PHL2/public', jdoe(BY_ID), project(BY_ID)],
  ['disconnected_clouds', 'somewhere', 'SOMEWHERE/public', jdoe(BY_ID), project(BY_ID)],
  ['disconnected_clouds NOWHERE', 'nowhere', 'NOWHERE/public', jdoe(BY_ID), project(BY_ID)],
  [
    'virginia',
    'va',
    'VA/public',
    { methods: ['application_credential'], application_credential: { id: 'app-cred-id', secret: 'secret' } },
    undefined,
  ],
])("gophercloud's %s", async (choice, host, endpoint, identity, scope) => {
  const { url, auth, login, tls } = await logInTo(SET, ...choice.split(' '));
  expect(url).toBe(`https://${host}.example.com:5000/v3/auth/tokens`);
  expect(auth).toEqual({ identity, scope });
  expect(login.endpointOf(['compute'])).toBe(`https://compute.test/${endpoint}`);
  expect(tls.insecure).toBe(choice === 'florida_insecure');
});

test.each([
  [SET, 'alberta', /Identity v2/],
  [SET, 'yukon', /Identity v2/],
  [SET, 'chicago', /clouds-public.yaml.*Identity v2/],
  [SET, 'chicago_legacy', /clouds-public.yaml.*Identity v2/],
  [SET, 'chicago_useprofile', /clouds-public.yaml.*Identity v2/],
  [SET, 'florida_secure', /cacert is unusable: cannot read \/home\/myhome\/ca.crt/],
  ['sdk-fixture.clouds.yaml', '_test_cloud_v2_', /Identity v2/],
  ['sdk-fixture.clouds.yaml', '_bogus_test_', /auth_type "bogus" is not supported/],
  ['devstack.clouds.yaml', 'example', /choose one with --cloud: devstack, devstack-admin, devstack-alt$/],
])('%s: %s is refused', async (file, cloud, message) => {
  expect(await logInTo(file, cloud)).toMatchObject({ error: expect.stringMatching(message), requests: [] });
});

test("gophercloud's florida_secure, once its files exist", async () => {
  const { ca, cert, key } = makeCertificate();
  const clouds = readFileSync(`${SAMPLES}/${SET}`, 'utf8').replaceAll('/home/myhome/', '');
  const files = { 'clouds.yaml': clouds, 'ca.crt': ca, 'client-cert.crt': cert, 'client-cert.key': key };
  expect((await tryLogin({ files, settings: { cloud: 'florida_secure' } })).tls).toEqual({
    ca: [ca],
    cert,
    key,
    insecure: false,
  });
});

test.each([
  ['sdk-fixture', '_test_cloud_', 'https://identity.example.com', 'admin', BY_NAME],
  ['devstack', 'devstack', 'http://xxx.xxx.xxx.xxx/identity', 'demo', BY_ID],
  ['devstack', 'devstack-admin', 'http://xxx.xxx.xxx.xxx/identity', 'admin', BY_ID],
  ['devstack', 'devstack-alt', 'http://xxx.xxx.xxx.xxx/identity', 'alt_demo', BY_ID],
])('%s: %s', async (file, cloud, root, name, domain) => {
  const { url, auth } = await logInTo(`${file}.clouds.yaml`, cloud);
  expect([url, auth]).toEqual([
    `${root}/v3/auth/tokens`,
    { identity: byPassword({ name, domain }), scope: project(domain, name) },
  ]);
});

test("Horizon's openrc", async () => {
  const env = exported('horizon-password.openrc.txt', (name, value) => (name === 'OS_PASSWORD' ? 'password' : value));
  const { url, auth } = await tryLogin({ env });
  expect(url).toBe('https://keystone.example.com:5000/v3/auth/tokens');
  expect(auth).toEqual({
    identity: byPassword({ name: 'ci-user', domain: { name: 'Default' } }),
    scope: { project: { id: 'PROJECT_ID_PLACEHOLDER' } },
  });
});

test('the OIDC openrc, as it is and filled in', async () => {
  const asItIs = await tryLogin({ env: exported('oidc.openrc.txt', (_name, value) => value) });
  expect(asItIs.error).toMatch(/^OS_AUTH_URL: auth_url must be a URL/);
  const env = exported('oidc.openrc.txt', (name, value) =>
    /_(URL|ENDPOINT)$/.test(name) ? `https://a.test/${name}` : value.replace(/<.*>/, name),
  );
  const answer = (_request, count) => (count === 1 ? json(200, { OS_ACCESS_TOKEN_TYPE: 'a' }) : tokenReply());
  const { requests, auth } = await tryLogin({ env, answer });
  expect(requests.map(({ url }) => url)).toEqual([
    'https://a.test/OS_ACCESS_TOKEN_ENDPOINT',
    'https://a.test/OS_AUTH_URL/v3/OS-FEDERATION/identity_providers/OS_IDENTITY_PROVIDER/protocols/OS_PROTOCOL/auth',
    'https://a.test/OS_AUTH_URL/v3/auth/tokens',
  ]);
  expect(auth.scope).toEqual(project({ name: 'OS_PROJECT_DOMAIN_NAME' }, 'OS_PROJECT_NAME'));
});
