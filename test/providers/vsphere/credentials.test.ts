import { describe, expect, it } from 'vitest';
import { resolveLogins } from '../../../providers/vsphere/auth/credentials.ts';
import { type Host, UsageError } from '../../../src/plugin/index.ts';

const PIN = 'ab'.repeat(20);
const FILES = { secret: 'from file\n', empty: '\n', known: `a.test:443 ${PIN}\n` };
const GOVC = { GOVC_USERNAME: 'me', GOVC_PASSWORD: 'hunter22' };
const entry = (vcenter: string) => ({ vcenter, username: 'installer', password: 'recorded' });

async function logins({ env = {}, settings = {}, metadata }: Record<string, any>) {
  const host = { env, hide() {}, readText: async (path) => FILES[path] } as unknown as Host;
  const found = await resolveLogins({ settings, metadata, signal: new AbortController().signal }, host);
  return found.map(({ url, username, password, tls }) =>
    [url.origin, username, password, tls.thumbprint ?? []].flat().join(' '),
  );
}

describe('logins', () => {
  it.each([
    [{ env: { ...GOVC, GOVC_URL: 'A.test' } }, ['https://a.test me hunter22']],
    [{ env: { GOVC_URL: 'https://me%40sso:p%2Fw@a.test:443/sdk' } }, ['https://a.test me@sso p/w']],
    [{ env: { GOVC_URL: 'me@sso:p@s:s#100%@a.test:8443' } }, ['https://a.test:8443 me@sso p@s:s#100%']],
    [{ env: { GOVC_URL: 'CORP\\reaper:Qz7#k?w/9@x!@a.test' } }, ['https://a.test CORP\\reaper Qz7#k?w/9@x!']],
    [{ env: { GOVC_URL: 'https://CORP\\reaper:Qz7#k?w/9@x!@a.test' } }, ['https://a.test CORP\\reaper Qz7#k?w/9@x!']],
    [{ env: { GOVC_URL: 'CORP%5Creaper:Qz7%23k%3Fw%2F9%40x!@a.test' } }, ['https://a.test CORP\\reaper Qz7#k?w/9@x!']],
    [
      { env: { ...GOVC, GOVC_URL: 'old:older@a.test', GOVC_TLS_KNOWN_HOSTS: 'known' } },
      [`https://a.test me hunter22 ${PIN}`],
    ],
    [
      { env: GOVC, metadata: { ...entry('old.test'), vcenters: [entry('a.test'), entry('a.test')] } },
      ['https://a.test installer recorded'],
    ],
    [
      {
        env: { B: 'from variable' },
        settings: {
          vcenter: ['a.test', 'b.test'],
          vcenterUser: ['b.test=bee', 'all'],
          vcenterPasswordFile: 'secret',
          vcenterPasswordEnv: ['b.test=B'],
          vcenterThumbprint: [`a.test=${PIN}`],
        },
      },
      [`https://a.test all from file ${PIN}`, 'https://b.test bee from variable'],
    ],
  ])('reads %j', async (given, expected) => {
    expect(await logins(given)).toEqual(expected);
  });

  it.each([
    [{}, 'no vCenter was specified'],
    [{ env: { GOVC_URL: 'me:hunter22@' } }, 'GOVC_URL is not a valid host name'],
    [{ env: { GOVC_URL: 'https://me:hunter22' } }, 'GOVC_URL is not a valid host name'],
    [{ settings: { vcenter: ['me:hunter22@a.test'] } }, 'must not contain a password'],
    [{ env: GOVC, settings: { vcenter: ['a.test'], vcenterPasswordEnv: ['hunter22'] } }, 'is not set'],
    [{ env: GOVC, settings: { vcenter: ['a.test'], vcenterPasswordFile: 'empty' } }, 'is empty'],
    [{ env: GOVC, settings: { vcenter: ['a.test'], vcenterCa: ['secret'] } }, 'does not contain a PEM certificate'],
    [{ env: GOVC, settings: { vcenter: ['a.test'], vcenterThumbprint: ['abc'] } }, 'must be a SHA-256 or SHA-1 hash'],
    [
      { env: GOVC, settings: { vcenter: ['a.test'], vcenterThumbprint: [`typo.test=${PIN}`] } },
      'not one of the vCenters',
    ],
    [{ env: { ...GOVC, GOVC_URL: 'b.test' }, metadata: { vcenter: 'a.test' } }, 'GOVC_URL names another'],
    [
      { env: GOVC, settings: { vcenter: ['a.test'] }, metadata: { vcenters: [entry('a.test'), entry('b.test')] } },
      'names the vCenter b.test, but --vcenter does not',
    ],
    [{ env: GOVC, metadata: { vcenters: [null] } }, 'a vCenter in metadata.json'],
  ])('refuses %j', async (given, message) => {
    const error = await logins(given).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('hunter22');
  });
});
