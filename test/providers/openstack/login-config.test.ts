import { describe, expect, test } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { buildCatalog, cloudsYaml, tokenReply, tryLogin } from './login-support.ts';

const at = (host: string) => cloudsYaml({}, { auth_url: `https://${host}.test` });
const buildUrl = (host: string) => `https://${host}.test/v3/auth/tokens`;
const withEntry = (entry = {}, auth = {}, rest = {}) =>
  tryLogin({ files: { 'clouds.yaml': cloudsYaml(entry, auth) }, ...rest });
const VARIABLES = {
  OS_AUTH_URL: 'https://env.test',
  OS_USERNAME: 'env',
  OS_PASSWORD: 'env-secret',
  OS_PROJECT_ID: 'p1',
};
const TWO = `clouds:
  a: {auth: &auth {auth_url: "https://a.test", username: me, password: 012345, project_id: 007}}
  b: {auth: {<<: *auth, auth_url: "https://b.test"}}
`;

describe('finding the files', () => {
  test('takes the first of the search order', async () => {
    const order = ['clouds.yaml', 'clouds.yml', 'clouds.json', 'xdg/openstack/clouds.yaml'];
    order.push('home/.config/openstack/clouds.yml', 'site/openstack/clouds.json');
    for (const first of order.keys()) {
      const files = Object.fromEntries(order.map((name, index) => [name, at(`h${index}`)]).slice(first));
      expect((await tryLogin({ files, env: { XDG_CONFIG_HOME: 'xdg', XDG_CONFIG_DIRS: 'site' } })).url).toBe(
        buildUrl(`h${first}`),
      );
    }
  });

  test('takes OS_CLIENT_CONFIG_FILE, with the secure.yaml beside it', async () => {
    const secure = (password: string) => `clouds: {ci: {auth: {password: ${password}}}}`;
    const files = {
      'clouds.yaml': at('here'),
      'home/my files/c': at('named'),
      'home/my files/secure.yml': secure('beside'),
      s: secure('named'),
    };
    const env = { OS_CLIENT_CONFIG_FILE: '~/my files/c' };
    const { url, auth } = await tryLogin({ files, env });
    expect([url, auth.identity.password.user]).toEqual([
      buildUrl('named'),
      { name: 'me', domain: { id: 'default' }, password: 'beside' },
    ]);
    const named = await tryLogin({ files, env: { ...env, OS_CLIENT_SECURE_FILE: 's' } });
    expect(named.auth.identity.password.user.password).toBe('named');
  });

  test.each([
    [
      { 'clouds.yaml': at('a') },
      { OS_CLIENT_CONFIG_FILE: 'gone' },
      /OS_CLIENT_CONFIG_FILE points to .*gone, which does not/,
    ],
    [{ 'clouds.yaml': 'clouds:\n\ta: 1', 'clouds.yml': at('a') }, {}, /clouds.yaml, line 2: .*tab/],
    [{ 'clouds.yaml': '' }, {}, /does not list any clouds/],
    [{ 'clouds.yaml': 'clouds: [a]' }, {}, /must map each cloud's name/],
    [{ 'clouds.yaml': TWO }, {}, /several clouds\. Choose one with --cloud: a, b/],
    [
      { 'clouds.yaml': TWO },
      { OS_CLOUD: 'constructor' },
      /does not list the cloud "constructor"\. Choose one with --cloud: a, b/,
    ],
    [{}, { OS_CLOUD: 'a' }, /no clouds.yaml in .*\/etc\/openstack/],
  ])('stops where it would have to guess (%#)', async (files, env, message) => {
    expect(await tryLogin({ files, env })).toMatchObject({ error: expect.stringMatching(message), requests: [] });
  });
});

describe('choosing the cloud', () => {
  const files = { 'clouds.yaml': TWO };
  test.each([
    ['--cloud', { settings: { cloud: 'b' }, metadata: { cloud: 'a' }, env: { OS_CLOUD: 'a' } }, 'b'],
    ['metadata.json', { metadata: { cloud: 'b' }, env: { OS_CLOUD: 'a', ...VARIABLES } }, 'b'],
    ['OS_CLOUD', { metadata: { cloud: '' }, env: { OS_CLOUD: 'a', ...VARIABLES } }, 'a'],
    ['the variables', { env: { OS_CLOUD: '', ...VARIABLES } }, 'env'],
    ['the variables, by name', { env: { OS_CLOUD: 'envvars', ...VARIABLES } }, 'env'],
    ['the variables, with no file', { files: {}, metadata: { cloud: 'openstack' }, env: VARIABLES }, 'env'],
  ])('%s wins', async (_name, options, host) => {
    expect((await tryLogin({ files, ...options })).url).toBe(buildUrl(host));
  });

  test("does not replace metadata.json's cloud with another", async () => {
    const { error } = await tryLogin({ files, metadata: { cloud: 'c' }, env: { OS_CLOUD: 'a' } });
    expect(error).toMatch(/does not list the cloud "c" \(named in metadata.json\)\. Choose one with --cloud: a, b/);
  });

  test('keeps numbers as text, and lets no variable change the user or project', async () => {
    const { auth } = await tryLogin({ files, env: { ...VARIABLES, OS_AUTH_URL: '', OS_CLOUD: 'b' } });
    expect(auth).toMatchObject({
      identity: { password: { user: { name: 'me', password: '012345' } } },
      scope: { project: { id: '007' } },
    });
  });

  test("takes a missing password from OS_PASSWORD, unless it is another host's, and else asks", async () => {
    const login = (rest) => withEntry({}, { password: null }, { settings: { cloud: 'ci' }, ...rest });
    const sent = async (rest) => (await login(rest)).auth.identity.password.user.password;
    expect(await sent({ env: { OS_PASSWORD: 'from-env' } })).toBe('from-env');
    expect(await sent({ env: { ...VARIABLES, OS_AUTH_URL: 'https://keystone.test/v3' } })).toBe('env-secret');
    expect(await sent({ env: VARIABLES, promptSecret: async () => 'typed' })).toBe('typed');
    expect(await login({ env: VARIABLES })).toMatchObject({
      error: expect.stringMatching(/does not set auth.password/),
      requests: [],
    });
  });

  test('layers the profile, the entry, secure.yaml and the region', async () => {
    const { url, auth, login } = await tryLogin({
      files: {
        'clouds-public.yaml':
          'public-clouds: {v: {endpoint_type: admin, auth: {auth_url: "https://{region_name}.test", username: v}}}',
        'clouds.yaml': `clouds: {ci: {profile: v, interface: internal, auth: {username: me, password: a, project_id: a},
          regions: [{name: One, values: {auth: {project_id: p1}}}, Two]}}`,
        'secure.yaml': 'clouds: {ci: {auth: {password: "{b}", project_id: b}}}',
      },
    });
    expect([url, login.findEndpoint(['compute'])]).toEqual([buildUrl('one'), 'https://compute.test/One/internal']);
    expect(auth).toMatchObject({
      identity: { password: { user: { name: 'me', password: '{b}' } } },
      scope: { project: { id: 'p1' } },
    });
  });
});

describe('the request', () => {
  test.each([
    ['https://k.test:5000', 'https://k.test:5000/v3'],
    ['https://k.test/identity/', 'https://k.test/identity/v3'],
    ['https://k.test/identity/v3/', 'https://k.test/identity/v3'],
    ['https://k.test/v3/auth/tokens', 'https://k.test/v3'],
  ])('for %s is one POST', async (written, root) => {
    const { requests, login } = await withEntry({}, { auth_url: written });
    expect(requests).toMatchObject([{ method: 'POST', url: `${root}/auth/tokens`, service: 'identity' }]);
    expect(login).toMatchObject({
      authUrl: root,
      projectId: 'p1',
      projectName: 'ci',
      region: 'One',
      roles: ['member'],
    });
  });

  test.each([
    [{ user_domain_name: 'u', project_domain_id: 'p', domain_name: 'd' }, { name: 'u' }, { id: 'p' }],
    [{ user_domain_name: 'u', domain_id: 'd' }, { name: 'u' }, { id: 'd' }],
    [{ user_domain_name: 'u', default_domain: 'x' }, { name: 'u' }, { id: 'x' }],
    [{ 'User-Domain-Name': 'u' }, { name: 'u' }, { name: 'u' }],
    [{}, { id: 'default' }, { id: 'default' }],
  ])('with %j has both domains', async (domains, user, project) => {
    const { auth } = await withEntry({}, { project_id: '', tenant_name: 'ci', ...domains });
    expect([auth.identity.password.user.domain, auth.scope.project]).toEqual([user, { name: 'ci', domain: project }]);
  });

  test.each([
    [{ application_credential_id: 'i' }, { id: 'i' }],
    [
      { application_credential_name: 'n', user_id: 'u' },
      { name: 'n', user: { id: 'u' } },
    ],
  ])('for an application credential has no scope (%#)', async (keys, which) => {
    const { auth } = await withEntry(
      {},
      { password: null, application_credential_secret: 's', ...keys },
      { env: { OS_PASSWORD: 'x' } },
    );
    expect(auth).toEqual({
      identity: { methods: ['application_credential'], application_credential: { ...which, secret: 's' } },
    });
  });

  test('with a trust has that scope alone', async () => {
    const { auth } = await withEntry({}, { trust_id: 't1', project_name: 'mine' });
    expect(auth.scope).toEqual({ 'OS-TRUST:trust': { id: 't1' } });
  });

  test('drops the spaces around a name, but not around a password', async () => {
    const { auth } = await withEntry({}, { username: ' me ', password: ' secret ' });
    expect(auth.identity.password.user).toMatchObject({ name: 'me', password: ' secret ' });
  });

  test('drops the carriage returns of an openrc saved on Windows', async () => {
    const env = Object.fromEntries(Object.entries(VARIABLES).map(([name, value]) => [name, `${value}\r`]));
    expect((await tryLogin({ env })).auth).toEqual((await tryLogin({ env: VARIABLES })).auth);
  });

  test.each([
    [{}, { auth_url: 'https://k.test/v2.0/' }, /auth_url selects Identity v2/],
    [{ identity_api_version: 2 }, {}, /identity_api_version selects Identity v2/],
    [{ auth_type: 'v2password' }, {}, /Identity v2/],
    [{ auth_type: 'v3kerberos' }, {}, /"v3kerberos" is not supported\. Choose one of: password, /],
    [{}, { auth_url: 'k.test:5000' }, /auth_url must be a URL/],
    [{}, { auth_url: 'https://me:hunter2@k.test' }, /must not contain a user name/],
    [{}, { auth_url: 'https://{password}.test' }, /uses \{password\}/],
    [{}, { password: ['hunter2'] }, /password must be a string/],
    [{}, { Password: 'hunter2' }, /password is set twice/],
    [{}, { project_id: null, system_scope: 'all' }, /does not select a project/],
    [{ verify: 'maybe' }, {}, /verify must be true or false/],
    [{ interface: 'private' }, {}, /interface must be public, internal or admin/],
    [{ api_timeout: 'long' }, {}, /api_timeout must be a number/],
    [{ cacert: 'gone.pem' }, {}, /cacert cannot be used: .*gone.pem: the file does not exist/],
    [{ cacert: 'clouds.yaml' }, {}, /does not contain a certificate in PEM format/],
    [{ profile: 'gone' }, { auth_url: null }, /"gone" was not found in clouds-public.yaml/],
    [{ regions: ['One'], region_name: 'one' }, {}, /has no region "one"\. Choose one of: One/],
  ])('is not sent for %j %j', async (entry, auth, message) => {
    const { error, requests } = await withEntry(entry, auth);
    expect(error).toMatch(message);
    expect(error).toMatch(/clouds.yaml(, line \d+:| has no region)/);
    expect(error).not.toContain('hunter2');
    expect(requests).toEqual([]);
  });
});

describe('TLS settings', () => {
  const { ca, cert, key } = makeCertificate();
  test.each([
    [{ cacert: '~/ca.pem', cert: 'cert.pem', key: 'key.pem' }, {}, { ca: [ca], cert, key, insecure: false }],
    [{ cert: 'both.pem' }, { OS_CACERT: '~/ca.pem' }, { ca: [ca], cert: cert + key, key: cert + key, insecure: false }],
    [{ verify: '~/ca.pem' }, { OS_INSECURE: 'true' }, { ca: [ca], insecure: false }],
    [{ verify: 'False', cacert: 'gone.pem' }, {}, { insecure: true }],
    [{ verify: true, insecure: 'yes' }, {}, { insecure: true }],
    [{ insecure: false }, {}, { insecure: false }],
  ])('%j', async (entry, env, expected) => {
    const files = {
      'clouds.yaml': cloudsYaml(entry),
      'home/ca.pem': ca,
      'cert.pem': cert,
      'key.pem': key,
      'both.pem': cert + key,
    };
    const { tls, warnings } = await tryLogin({ files, env });
    expect(tls).toEqual(expected);
    expect(warnings).toHaveLength(expected.insecure ? 1 : 0);
  });
});

describe('the catalog', () => {
  const serving = (catalog, rest = {}) => ({ answer: () => tokenReply('t', { catalog }), ...rest });
  const two = buildCatalog(['One', 'Two']);

  test.each([
    [{ region_name: 'Two', interface: 'admin', endpoint_type: 'internalURL' }, {}, 'Two/internal'],
    [{ regions: ['Two', 'One'], compute_interface: 'admin' }, {}, 'Two/admin'],
    [{ region_name: 'One' }, { env: { OS_REGION_NAME: 'Two', OS_INTERFACE: 'admin' } }, 'Two/admin'],
    [{ region_name: 'One' }, { env: { OS_REGION_NAME: 'Two' }, metadata: { cloud: 'ci' } }, 'One/public'],
    [{ region_name: 'One' }, { env: { OS_REGION_NAME: 'One' }, settings: { region: 'Two' } }, 'Two/public'],
  ])('gives the region and interface of %j %j', async (entry, rest, path) => {
    const { login } = await withEntry(entry, {}, serving(two, rest));
    expect(login.findEndpoint(['compute'])).toBe(`https://compute.test/${path}`);
  });

  test('gives an override, then the first alias, and nothing for what the cloud lacks', async () => {
    const entry = { volume_endpoint_override: 'https://mine.test/{project_id}', has_image: false };
    const { login } = await withEntry(entry, {}, serving(buildCatalog(['One'], ['share', 'sharev2', 'image'])));
    const asked = [
      ['block-storage', 'volume'],
      ['shared-file-system', 'sharev2', 'share'],
      ['image'],
      ['object-store'],
    ];
    expect(asked.map((types) => login.findEndpoint(types))).toEqual([
      'https://mine.test/p1',
      'https://sharev2.test/One/public',
      undefined,
      undefined,
    ]);
  });

  test('gives a service the region of its own, and does not call it absent if that is wrong', async () => {
    const catalog = [...buildCatalog(['GRA7', 'SBG5']), ...buildCatalog(['GRA', 'SBG'], ['object-store'])];
    const loginWith = async (region: string) =>
      (await withEntry({ region_name: 'GRA7', object_store_region_name: region }, {}, serving(catalog))).login;
    const login = await loginWith('GRA');
    expect([login.findEndpoint(['object-store']), login.findEndpoint(['compute'])]).toEqual([
      'https://object-store.test/GRA/public',
      'https://compute.test/GRA7/public',
    ]);
    const misspelt = await loginWith('GRA7');
    expect(() => misspelt.findEndpoint(['object-store'])).toThrow(
      /object_store_region_name .* Choose one of: GRA, SBG/,
    );
  });

  test.each([
    [['GRA', 'SBG'], 'https://object-store.test/GRA/public'],
    [['GRA', 'GRA7'], 'https://object-store.test/GRA7/public'],
    [['GRA1', 'SBG'], undefined],
  ])("takes Swift in %j from the region itself, or else from the region's site", async (regions, url) => {
    const catalog = [...buildCatalog(['GRA7', 'SBG5']), ...buildCatalog(regions, ['object-store'])];
    const { login } = await withEntry({ region_name: 'GRA7' }, {}, serving(catalog));
    expect(login.findEndpoint(['object-store'])).toBe(url);
  });

  test('does not call a service absent that lacks the interface, or is listed twice', async () => {
    const endpoint = (name, url) => ({ interface: name, region: 'One', url });
    const odd = [
      { type: 'image', endpoints: [endpoint('internal', 'https://a.test')] },
      { type: 'share', endpoints: [endpoint('public', 'https://a.test'), endpoint('public', 'https://b.test')] },
    ];
    const { login } = await withEntry({}, {}, serving([...buildCatalog(['One']), ...odd]));
    expect(() => login.findEndpoint(['image'])).toThrow(
      /no public endpoint for image \(available interfaces: internal\)/,
    );
    expect(() => login.findEndpoint(['share'])).toThrow(/several share endpoints/);
  });

  test.each([
    [{}, two, /several regions\. Choose one with --region: One, Two/],
    [{ region_name: 'two' }, two, /region "two" is not in the service catalog\. Choose one with --region: One, Two/],
    [{ interface: 'admin' }, [{ type: 'compute', endpoints: [{ interface: 'public' }] }], /no admin interface/],
    [{}, undefined, /service catalog is empty/],
  ])('that would make the cloud look empty is refused (%#)', async (entry, catalog, message) => {
    expect((await withEntry(entry, {}, serving(catalog))).error).toMatch(message);
  });
});

test.each([
  ['[Global]\nauth-url=https://keystone.test\npassword=hunter2\n\n[LoadBalancer]\nenabled=true\n', /is a cloud\.conf/],
  ['; a comment\r\n[Global]\r\npassword = "hunter2"\r\n', /is a cloud\.conf/],
  ['[Global]\n', /is a cloud\.conf/],
  ['#!/bin/sh\nexport OS_AUTH_URL=https://keystone.test\nexport OS_PASSWORD=hunter2\n', /is an openrc/],
])('says what %j is, and quotes none of it', async (text, message) => {
  const { error, requests } = await tryLogin({ files: { login: text }, env: { OS_CLIENT_CONFIG_FILE: 'login' } });
  expect(error).toMatch(message);
  expect(error).not.toMatch(/hunter2|keystone\.test/);
  expect(requests).toEqual([]);
});
