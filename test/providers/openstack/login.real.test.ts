import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { listen } from '../../../simulators/shared/server.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import type { Backend } from './support/backend.ts';
import { ClusterBuilder, installerFields } from './support/cluster-builder.ts';
import { list } from './support/inventory.ts';
import { onLab } from './support/lab.ts';

const IDS = ['password-b4m9q', 'token-c5n2r', 'credential-d6p4s', 'neighbour-f7q5t'];

/** The whole lab, catalog included, behind one TLS origin with a private CA. */
async function behindTls({ front, authUrl }: Backend) {
  const certificate = makeCertificate();
  const inner = new URL(authUrl).origin;
  const services = new Set<string>();
  const server = await listen(
    {
      async answer(request) {
        services.add(request.url.pathname.split('/')[1]);
        const reply = await front.answer({ ...request, url: new URL(request.url.href.replace(server.url, inner)) });
        return reply === 'cut' ? reply : { ...reply, body: reply.body?.replaceAll(inner, server.url) };
      },
    },
    certificate,
  );
  onTestFinished(() => server.close());
  return { authUrl: authUrl.replace(inner, server.url), ca: certificate.ca, services };
}

async function issueToken(authUrl: string, auth: object) {
  const headers = { 'content-type': 'application/json' };
  const reply = await fetch(`${authUrl}/auth/tokens`, { method: 'POST', headers, body: JSON.stringify({ auth }) });
  return reply.headers.get('x-subject-token');
}

test('a password, a token and an application credential each destroy a cluster', () =>
  onLab(async (backend) => {
    const { member, fixtures } = backend;
    const { authUrl, username, password, project } = member.credentials;
    const builder = new ClusterBuilder(member, fixtures);
    await Promise.all(
      IDS.map(async (id) =>
        builder.machine(id, `${id}-master-0`, await builder.network(`${id}-openshift`, installerFields(id))),
      ),
    );
    const standing = async () => {
      const items = (await Promise.all(['server', 'port', 'network'].map((kind) => list(member, kind)))).flat();
      return IDS.filter((id) => items.some(({ name }) => name?.startsWith(id)));
    };
    const { application_credential: credential } = await member.call(
      'identity',
      'POST',
      `/users/${member.userId}/application_credentials`,
      { application_credential: { name: 'teardown' } },
    );
    const token = await issueToken(authUrl, {
      identity: { methods: ['password'], password: { user: { id: member.userId, password } } },
    });
    const boundToken = await issueToken(authUrl, {
      identity: {
        methods: ['application_credential'],
        application_credential: { id: credential.id, secret: credential.secret },
      },
    });
    const tls = await behindTls(backend);

    const cwd = scratchDir();
    const byCredential = {
      auth_url: tls.authUrl,
      application_credential_id: credential.id,
      application_credential_secret: credential.secret,
    };
    const clouds = {
      password: {
        auth: {
          auth_url: authUrl.replace(/\/v3$/, ''),
          username,
          password,
          project_name: project,
          domain_name: 'Default',
        },
      },
      credential: {
        auth_type: 'v3applicationcredential',
        auth: { ...byCredential, project_name: project },
        cacert: 'ca.pem',
      },
      untrusting: { auth: byCredential },
      mistyped: { auth: { auth_url: authUrl, username, password: 'not-the-password', project_name: project } },
    };
    writeFileSync(join(cwd, 'clouds.yaml'), JSON.stringify({ clouds }));
    writeFileSync(join(cwd, 'ca.pem'), tls.ca);
    const destroy = async (id: string, env: Record<string, string>) => {
      const run = await cli(['destroy', '--cluster-id', id, '--yes', '--format', 'json', '--log-level', 'debug'], {
        cwd,
        env,
      });
      for (const secret of [password, token, boundToken, credential.secret])
        expect(run.stdout + run.stderr).not.toContain(secret);
      return [run.code, run.json().message ?? run.json().outcome];
    };

    expect(await destroy(IDS[0], { OS_CLOUD: 'mistyped' })).toEqual([
      2,
      expect.stringMatching(/401.*Check the user name/),
    ]);
    expect(await destroy(IDS[0], { OS_CLOUD: 'untrusting' })).toEqual([
      2,
      expect.stringMatching(/not trusted.*cacert/),
    ]);
    expect(await standing()).toEqual(IDS);

    const logins = [
      { OS_CLOUD: 'password' },
      { OS_AUTH_URL: authUrl, OS_TOKEN: token, OS_PROJECT_ID: member.projectId },
      { OS_CLOUD: 'credential' },
    ];
    for (const [index, env] of logins.entries()) {
      expect(await destroy(IDS[index], env)).toEqual([0, 'destroyed']);
      expect(await standing()).toEqual(IDS.slice(index + 1));
    }
    expect(tls.services.size).toBeGreaterThanOrEqual(3);

    // Keystone does not exchange this token for another, with a project named or without.
    for (const scope of [{}, { OS_PROJECT_NAME: project }]) {
      expect(await destroy(IDS[0], { OS_AUTH_URL: authUrl, OS_TOKEN: boundToken, ...scope })).toEqual([
        0,
        'nothing-found',
      ]);
    }
  }));
