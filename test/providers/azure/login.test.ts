import { constants, createPrivateKey, verify, X509Certificate } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { resolveEndpoints } from '../../../providers/azure/auth/clouds.ts';
import { findLogin } from '../../../providers/azure/auth/methods.ts';
import { azure } from '../../../providers/azure/entry.ts';
import { readScanOptions } from '../../../providers/azure/settings.ts';
import { AzureCloud, SUBSCRIPTION } from '../../../simulators/azure/cloud.ts';
import { CLIENT_ID, CLIENT_SECRET, TENANT } from '../../../simulators/azure/directory.ts';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import type { ConnectRequest, Host } from '../../../src/plugin/index.ts';
import { readMetadata } from '../../../src/targets/metadata.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { azureAt, ENV, ORIGIN } from './in-memory.ts';
import { fileWith, logIn, PRINCIPAL } from './login-support.ts';
import { ID, Scene } from './scene.ts';

const { AZURE_CLIENT_SECRET: _secret, ...NO_SECRET } = ENV;
const requestOf = (settings = {}, metadata?: object) => ({ settings, metadata }) as ConnectRequest;

describe('osServicePrincipal.json', () => {
  it('logs in with a secret, says where it got to, and prints neither secret nor token', async () => {
    const file = fileWith({ ...PRINCIPAL, clientSecret: CLIENT_SECRET });
    const { code, form, stdout, stderr, log } = await logIn({
      AZURE_AUTH_LOCATION: file,
      AZURE_CLIENT_SECRET: 'other',
    });
    expect([code, form.client_secret, form.scope]).toEqual([0, CLIENT_SECRET, expect.stringContaining(ORIGIN)]);
    expect(stdout).toContain(SUBSCRIPTION);
    expect(stdout + stderr).not.toMatch(/simulated-(client-secret|token)/);
    expect(log.filter(({ url, service }) => url.origin !== ORIGIN || service === 'graph')).toEqual([]);
  });

  it('is found in the home folder, with a byte order mark and keys in any case', async () => {
    const HOME = scratchDir();
    mkdirSync(join(HOME, '.azure'));
    const text = JSON.stringify({ ...PRINCIPAL, CLIENTSECRET: CLIENT_SECRET, unknown: [1] });
    writeFileSync(join(HOME, '.azure/osServicePrincipal.json'), `\uFEFF${text}\r\n`);
    expect((await logIn({ HOME })).code).toBe(0);
  });

  it('can be the output of az ad sp create-for-rbac, with a password or a certificate', async () => {
    const { cert, key } = makeCertificate();
    const output = { appId: CLIENT_ID, displayName: 'cloudreap', tenant: PRINCIPAL.tenantId };
    const byPassword = await logIn({ AZURE_AUTH_LOCATION: fileWith({ ...output, password: CLIENT_SECRET }) });
    expect([byPassword.code, byPassword.form.client_secret]).toEqual([0, CLIENT_SECRET]);
    expect(byPassword.stdout + byPassword.stderr).not.toContain(CLIENT_SECRET);
    const file = fileWith({ ...output, password: null, fileWithCertAndPrivateKey: fileWith(key + cert, 'login.pem') });
    const byCertificate = await logIn({ AZURE_AUTH_LOCATION: file });
    expect([byCertificate.code, byCertificate.form.client_assertion]).toEqual([0, expect.any(String)]);
  });

  it('prefers a certificate to a secret, signs with its key, and sends it along', async () => {
    const { cert, key } = makeCertificate();
    const clientCertificate = fileWith((key + cert).replaceAll('\n', '\r\n'), 'login.pem');
    const file = fileWith({ ...PRINCIPAL, clientCertificate, clientSecret: 'unused' });
    const { code, form } = await logIn({}, ['--azure-auth-file', file]);
    expect([code, form.client_secret]).toEqual([0, undefined]);
    const [head, claims, signature] = form.client_assertion.split('.');
    const { alg, x5c } = JSON.parse(Buffer.from(head, 'base64url').toString());
    const certificate = new X509Certificate(cert);
    expect(Buffer.from(x5c[0], 'base64')).toEqual(certificate.raw);
    const publicKey = {
      key: certificate.publicKey,
      padding: alg === 'PS256' ? constants.RSA_PKCS1_PSS_PADDING : undefined,
    };
    expect(verify('sha256', Buffer.from(`${head}.${claims}`), publicKey, Buffer.from(signature, 'base64url'))).toBe(
      true,
    );
  });

  it.each([
    [{ ...PRINCIPAL, clientSecert: 'hunter2' }, 'must set clientSecret, clientCertificate or password'],
    [{ clientId: CLIENT_ID, clientSecret: 'hunter2' }, 'must set either tenantId or tenant'],
    [{ ...PRINCIPAL, clientSecret: ['hunter2'] }, 'clientSecret must be a string'],
    [{ ...PRINCIPAL, clientSecret: 'hunter2', ClientSecret: 'b' }, 'is set twice'],
    [{ ...PRINCIPAL, clientCertificate: '/nonexistent/login.pem' }, '/nonexistent/login.pem'],
    ['{"clientSecret": "hunter2", ', 'osServicePrincipal.json'],
    ['["hunter2"]', 'must contain a JSON object'],
  ])('is refused before any request when it is %j', async (content, message) => {
    const { code, stderr, log } = await logIn({ AZURE_AUTH_LOCATION: fileWith(content) });
    expect([code, log, stderr]).toEqual([2, [], expect.stringContaining(message)]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('the AZURE_* variables', () => {
  it('log in with a secret, and find the only subscription', async () => {
    const { code, stdout } = await logIn({ ...ENV, AZURE_SUBSCRIPTION_ID: '' });
    expect([code, stdout]).toEqual([0, expect.stringContaining(SUBSCRIPTION)]);
  });

  it('log in with a certificate whose key has a password', async () => {
    const { cert, key } = makeCertificate();
    const locked = createPrivateKey(key).export({
      type: 'pkcs8',
      format: 'pem',
      cipher: 'aes-256-cbc',
      passphrase: 'pw',
    });
    const env = { ...NO_SECRET, AZURE_CLIENT_CERTIFICATE_PATH: fileWith(cert + locked.toString(), 'login.pem') };
    const { code, form } = await logIn({ ...env, AZURE_CLIENT_CERTIFICATE_PASSWORD: 'pw' });
    expect([code, form.client_assertion]).toEqual([0, expect.stringMatching(/^ey/)]);
    expect(await logIn(env)).toMatchObject({ code: 2, stderr: expect.stringContaining("certificate's password") });
  });

  it.each([
    [{ AZURE_CLIENT_SECRET: 'hunter2' }, [], 'AADSTS7000215'],
    [{ AZURE_CLIENT_SECRET: '' }, [], 'needs AZURE_CLIENT_SECRET'],
    [{ AZURE_TENANT_ID: '' }, [], 'needs AZURE_TENANT_ID'],
    [{ AZURE_TENANT_ID: 'another' }, [], `cannot log in to ${ORIGIN}`],
    [{ AZURE_TENANT_ID: 'not a tenant' }, [], 'tenant id'],
    [{ AZURE_AUTHORITY_HOST: '' }, [], 'is unknown. Set AZURE_AUTHORITY_HOST'],
    [{}, ['--subscription', 'another'], 'cannot reach the Azure subscription another'],
    [{}, ['--subscription', '../x'], 'is not a valid subscription id'],
    [{}, ['--resource-group', 'a/b'], 'is not a valid resource group name'],
    [{}, ['--azure-login', 'default'], 'Azure login method "default" is unknown'],
  ])('exit with 2 and the cause for %j %j', async (env, flags, message) => {
    const { code, stderr } = await logIn({ ...ENV, ...env }, flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('workload identity', () => {
  it('reads the token file again for each login', async () => {
    const file = fileWith('first-federated-token\n', 'token');
    const scene = new Scene({}, { deleteMs: {} });
    scene.meanwhile(() => {
      writeFileSync(file, 'second-federated-token');
      scene.cloud.directory.expireTokens();
    });
    const env = { ...NO_SECRET, AZURE_FEDERATED_TOKEN_FILE: file };
    const { code } = await scene.run(['destroy', '--cluster-id', ID, '--yes', '--rate', '1000'], { env });
    const assertions = scene.cloud.directory.logins.map((form) => form.get('client_assertion'));
    expect([code, assertions]).toEqual([0, ['first-federated-token', 'second-federated-token']]);
  });

  it('is refused an empty token file', async () => {
    const { code, stderr } = await logIn({ ...NO_SECRET, AZURE_FEDERATED_TOKEN_FILE: fileWith('\n', 'token') });
    expect([code, stderr]).toEqual([2, expect.stringContaining('is empty')]);
  });
});

describe('the Azure CLI', () => {
  /** The only program on the PATH. */
  function fakeAz(script: string) {
    const path = fileWith(`#!/bin/sh\necho "$@" > "$0.args"\n${script}\n`, 'az');
    chmodSync(path, 0o755);
    vi.stubEnv('PATH', dirname(path));
    onTestFinished(() => void vi.unstubAllEnvs());
    return () => readFileSync(`${path}.args`, 'utf8');
  }

  it('gives the token when nothing else is set', async () => {
    const cloud = new AzureCloud();
    const token = { accessToken: cloud.directory.issueToken(), expires_on: Math.floor(Date.now() / 1000) + 3600 };
    const args = fakeAz(`echo '${JSON.stringify(token)}'`);
    const { code, form } = await logIn({ AZURE_TENANT_ID: TENANT }, [], cloud);
    expect([code, form]).toEqual([0, {}]);
    expect(args()).toContain(`get-access-token --output json --resource ${ORIGIN} --tenant ${TENANT}`);
  });

  it('says what else to try when it is logged out', async () => {
    fakeAz(`echo "Please run 'az login' to setup account." >&2; exit 1`);
    const { code, stderr, log } = await logIn({});
    expect([code, log, stderr]).toEqual([2, [], expect.stringMatching(/az login.*AZURE_AUTH_LOCATION/)]);
  });
});

it('a managed identity is chosen only by name', async () => {
  const host = { env: { AZURE_CLIENT_ID: CLIENT_ID } } as unknown as Host;
  await expect(findLogin(requestOf(), host)).rejects.toThrow('use --azure-login managed-identity');
  const { method } = await findLogin(requestOf({ azureLogin: 'managed-identity' }), host);
  expect(method).toEqual({ type: 'managed-identity', clientId: CLIENT_ID });
});

describe('the cloud', () => {
  it.each([
    ['AzurePublicCloud', 'management.azure.com', 'login.microsoftonline.com', 'graph.microsoft.com'],
    ['AzureUSGovernmentCloud', 'management.usgovcloudapi.net', 'login.microsoftonline.us', 'graph.microsoft.us'],
    ['AzureChinaCloud', 'management.chinacloudapi.cn', 'login.chinacloudapi.cn', 'microsoftgraph.chinacloudapi.cn'],
  ])('%s is named by a flag, metadata.json, a variable or either endpoint', (name, ...hosts) => {
    const [arm, login, graph] = hosts.map((host) => `https://${host}`);
    const ways = [
      resolveEndpoints(requestOf({ azureCloud: name.toLowerCase() }, { cloudname: 'AzureStackCloud' }), {}),
      resolveEndpoints(requestOf({}, { cloudname: name, armendpoint: '' }), {}),
      resolveEndpoints(requestOf(), { AZURE_ENVIRONMENT: name }),
      resolveEndpoints(requestOf(), { AZURE_AUTHORITY_HOST: `${login}/` }),
      resolveEndpoints(requestOf({ armEndpoint: `${arm}/` }), {}),
    ];
    expect(ways).toEqual(ways.map(() => ({ arm, login, graph })));
  });

  it.each([
    [{ azureCloud: 'AzureGermanCloud' }, 'is not supported'],
    [{ armEndpoint: 'http://127.0.0.1' }, 'must be an https:// URL'],
    [{ armEndpoint: 'https://user:hunter2@127.0.0.1' }, 'without a user name, password or query'],
  ])('is refused as %j', (settings, message) => {
    expect(() => resolveEndpoints(requestOf(settings), {})).toThrow(message);
  });
});

describe('metadata.json', () => {
  it('names the cluster, its groups and its Resource Manager', async () => {
    const scene = new Scene({ groupName: 'mine' }, { deleteMs: {} });
    const section = { armEndpoint: ORIGIN, resourceGroupName: 'mine', baseDomainResourceGroupName: 'common', later: 1 };
    const dir = dirname(fileWith({ infraID: ID, azure: section }, 'metadata.json'));
    const argv = ['destroy', 'cluster', '--dir', dir, '--yes', '--rate', '1000'];
    expect((await cli(argv, { env: ENV, providers: [azureAt(scene.front)] })).code).toBe(0);
    scene.expectGone();
    const paths = scene.front.log.map(({ url }) => url.pathname);
    expect(paths).toContainEqual(expect.stringMatching(/\/common\/providers\/Microsoft.Network\/dnsZones$/));
  });

  it("is read with prose in place of a group's name, as copied from a manual", async () => {
    const written = {
      cloudName: 'AzurePublicCloud',
      resourceGroupName: '',
      baseDomainResourceGroupName: 'put the group of your zone here!',
    };
    const { section } = await readMetadata(fileWith({ infraID: ID, azure: written }, 'metadata.json'), [azure]);
    expect(resolveEndpoints(requestOf({}, section), {}).arm).toBe('https://management.azure.com');
    expect(readScanOptions(requestOf({}, section))).toEqual({ wholeGroup: false });
  });
});
