import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { logIn } from '../../../providers/openstack/auth/login.ts';
import { json } from '../../../simulators/shared/server.ts';
import { UsageError } from '../../../src/plugin/index.ts';
import { openTarget } from '../../../src/targets/open.ts';
import { Secrets } from '../../../src/targets/secrets.ts';
import { scratchDir } from '../../support/cli.ts';

export const signal = new AbortController().signal;

export function buildCatalog(regions: string[], types = ['compute', 'network']) {
  const buildEndpoints = (type: string) =>
    regions.flatMap((region) =>
      ['public', 'internal', 'admin'].map((name) => ({
        interface: name,
        region_id: region,
        url: `https://${type}.test/${region}/${name}`,
      })),
    );
  return types.map((type) => ({ type, endpoints: buildEndpoints(type) }));
}

export function tokenReply(value = 'token-1', fields = {}) {
  const token = {
    project: { id: 'p1', name: 'ci' },
    roles: [{ name: 'member' }],
    issued_at: '2020-01-01T00:00:00.000000Z',
    expires_at: '2020-01-01T01:00:00.000000Z',
    catalog: buildCatalog(['One']),
    ...fields,
  };
  return json(201, { token }, { 'x-subject-token': value });
}

/** A clouds.yaml with the one cloud `ci`. JSON is YAML. */
export function cloudsYaml(entry = {}, auth = {}) {
  const usual = { auth_url: 'https://keystone.test', username: 'me', password: 'hunter2', project_id: 'p1' };
  return JSON.stringify({ clouds: { ci: { auth: { ...usual, ...auth }, ...entry } } }, null, 1);
}

/**
 * Runs `logIn` on the program's own host, in a folder that holds `files` and is the home folder's parent. Requests are
 * recorded and given to `answer`, and open no socket, unless `sockets` is set.
 */
export async function tryLogin({
  files = {},
  env = {},
  settings = {},
  metadata,
  answer = async (_request, _count) => tokenReply(),
  sockets = false,
  promptSecret,
} = {}) {
  const cwd = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const seen = {
    requests: [],
    warnings: [],
    secrets: new Secrets(),
    tls: undefined,
    login: undefined,
    error: undefined,
  };
  const recorder = (tls) => {
    seen.tls = tls;
    const request = async (sent) => ({ headers: {}, body: '', ...(await answer(sent, seen.requests.push(sent))) });
    return { request };
  };
  const connect = async (request, host) => {
    seen.login = await logIn(request, sockets ? host : { ...host, http: recorder });
    return { place: {}, kinds: [] };
  };
  const runtime = {
    cwd,
    env: { HOME: join(cwd, 'home'), ...env },
    secrets: seen.secrets,
    promptSecret,
    log: { debug() {}, info() {}, error() {}, warn: (_fields, message) => seen.warnings.push(message) },
    providers: [
      {
        name: 'openstack',
        settings: [],
        load: async () => ({ services: { identity: { rate: 999, concurrency: 4 } }, connect }),
      },
    ],
  };
  try {
    const target = await openTarget({ provider: 'openstack', settings, metadata }, runtime, signal);
    onTestFinished(() => target.close());
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    seen.error = error.message;
  }
  const last = seen.requests.at(-1);
  return { ...seen, url: last?.url, auth: last?.body?.startsWith('{') ? JSON.parse(last.body).auth : undefined };
}
