import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { isFileContent } from '../../src/plugin/index.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { tenant } from '../tenant/support.ts';

const SECRET = 'Sup3rS3cretValue';
const kubeconfig = { apiVersion: 'v1', kind: 'Config', users: [{ name: 'admin', user: { token: SECRET } }] };
const yaml = stringify(kubeconfig);
const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

const FORMS = {
  YAML: yaml,
  'YAML with a document marker': `---\n${yaml}`,
  'YAML on one line': yaml.replaceAll(/\s+/g, ' '),
  'YAML with escaped line breaks': JSON.stringify(yaml),
  JSON: JSON.stringify(kubeconfig),
  base64: base64(yaml),
  'base64 of gzip': base64(gzipSync(yaml)),
  'base64 of UTF-16': base64(Buffer.from(`\ufeff${yaml}`, 'utf16le')),
  'a token': `eyJhbGciOiJSUzI1NiJ9.${SECRET}.c2ln`,
};

function expectRefusal({ code, stdout, stderr }, text: string, words = 'looks like the content of a file') {
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(words) });
  for (const part of [SECRET, text.slice(20, 40)]) expect(stdout + stderr).not.toContain(part);
}

describe.each(Object.entries(FORMS))('%s in place of a path is not repeated', (_form, text) => {
  const debug = ['--log-level', 'debug', '--format', 'json'];
  const principal = { AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: 'client' };
  const azure = ['audit', '--provider', 'azure', '--arm-endpoint', 'https://127.0.0.1:1'];
  const govc = { GOVC_URL: '127.0.0.1:1', GOVC_USERNAME: 'me', GOVC_PASSWORD: 'password' };

  it.each([
    'prune --dry-run --kubeconfig',
    'audit --kubeconfig',
    'explain x --kubeconfig',
    'sweep --config',
    'destroy --dry-run --metadata',
    'destroy --dry-run --dir',
    'audit --azure-auth-file',
    'audit --vcenter-ca',
  ])('by %s', async (line) => {
    const words = line.split(' ');
    expectRefusal(await cli([...words, text, ...debug]), text, `the value of ${words.at(-1)} looks like`);
  });

  it('by a command that has no such flag', async () => {
    expectRefusal(await cli(['doctor', `--kubeconfig=${text}`, ...debug]), text, "unknown option '--kubeconfig=");
  });

  it('as the plan to apply', async () => {
    expectRefusal(await cli(['apply', '--yes', ...debug, '--', text]), text);
  });

  it.each([
    ['KUBECONFIG', ['deprovision', 'openstack', 'ci-a-x7k2p'], { CLUSTERDEPLOYMENT_NAMESPACE: 'ns' }],
    ['OS_CLIENT_CONFIG_FILE', ['audit', '--cloud', 'ci'], {}],
    ['OS_CLIENT_SECURE_FILE', ['audit', '--cloud', 'ci'], {}],
    ['AZURE_AUTH_LOCATION', azure, {}],
    ['AZURE_CLIENT_CERTIFICATE_PATH', azure, principal],
    ['AZURE_FEDERATED_TOKEN_FILE', azure, principal],
    ['GOVC_TLS_CA_CERTS', ['audit'], govc],
  ])('by %s', async (variable, argv, others) => {
    const env = { ...others, AZURE_AUTHORITY_HOST: 'https://127.0.0.1:1', [variable]: text };
    expectRefusal(await cli(argv, { env }), text, `${variable} looks like`);
  });

  it('by OS_CERT', async () => {
    const site = tenant();
    expectRefusal(await site.text(['audit'], { env: { ...site.as('demo').env, OS_CERT: text } }), text);
  });

  it.each([
    ['prune.kubeconfigs', { target: { sweep: { select: ['ci-*'], prune: { kubeconfigs: [text] } } } }],
    ['live.hive', { live: [{ hive: { kubeconfig: text } }] }],
    ['state.kubernetes', { state: { kubernetes: { kubeconfig: text } } }],
    ['azureAuthFile', { target: { provider: 'azure', azureAuthFile: text } }],
  ])("by the config's %s", async (_key, content) => {
    const site = tenant();
    expectRefusal(await cli(['sweep', ...site.config(content), ...debug]), text);
  });

  it("by a kubeconfig's client-key", async () => {
    const site = tenant();
    const file = {
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1' } }],
      users: [{ name: 'a', user: { 'client-key': text } }],
    };
    writeFileSync(join(site.dir, 'kubeconfig'), JSON.stringify(file));
    expectRefusal(await site.text(['prune', '--dry-run', '--kubeconfig', 'kubeconfig']), text, 'client-key looks like');
  });
});

it('a password or a token in place of its file is not repeated', async () => {
  const env = { GOVC_URL: '127.0.0.1:1', GOVC_USERNAME: 'me' };
  const vsphere = await cli(['audit', '--vcenter-password-file', SECRET], { env });
  const dashed = await cli(['audit', '--vcenter-password-file', `-${SECRET}`], { env });
  const site = tenant();
  const live = [{ url: 'http://127.0.0.1:1', token: { file: SECRET } }];
  const sweep = await site.text(['sweep', ...site.config({ target: { sweep: { select: ['ci-*'] } }, live })]);
  for (const { code, stdout, stderr } of [vsphere, dashed, sweep]) {
    expect(code).toBe(2);
    expect(stdout + stderr).not.toContain(SECRET);
  }
});

it.each([
  'kubeconfig',
  'clusters/production/auth/kubeconfig',
  '/var/run/secrets/tokens/azure-identity-token',
  'C:\\Users\\me\\.kube\\config',
  '/etc/a/token:/etc/b/secret:~/c',
  "audit: Anna's copy.html",
  '/dev/fd/63',
  '{{name}}/kubeconfig',
])('%s is a path', (path) => {
  expect(isFileContent(path)).toBe(false);
});

it('a file that exists is read, whatever its name looks like', async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'a: b: c'), 'clouds: {}');
  expect((await cli(['audit', '--config', 'a: b: c'], { cwd })).stderr).toContain('clouds is an unknown key');
});
