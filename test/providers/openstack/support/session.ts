// A minimal OpenStack client for the tests. It shares no code with the provider, so that it can judge it.
import type { SimReply, SimRequest } from '../../../../simulators/shared/server.ts';
import { pause } from '../../../support/virtual-clock.ts';

export type Send = (request: SimRequest) => Promise<SimReply>;

export interface Credentials {
  authUrl: string;
  username: string;
  password: string;
  project: string;
}

const SERVICES = {
  identity: { type: 'identity' },
  compute: { type: 'compute', headers: { 'openstack-api-version': 'compute 2.79' } },
  network: { type: 'network', suffix: '/v2.0' },
  image: { type: 'image', suffix: '/v2' },
  volume: { type: 'volumev3', headers: { 'openstack-api-version': 'volume 3.43' } },
  balancer: { type: 'load-balancer', suffix: '/v2' },
  object: { type: 'object-store' },
  share: { type: 'sharev2', headers: { 'x-openstack-manila-api-version': '2.51' } },
  secret: { type: 'key-manager', suffix: '/v1' },
  dns: { type: 'dns', suffix: '/v2' },
  heat: { type: 'orchestration' },
};

export type Service = keyof typeof SERVICES;

export class Session {
  readonly credentials: Credentials;
  readonly #send: Send;
  #token = '';
  projectId = '';
  userId = '';
  catalog: { type: string; endpoints: { interface: string; url: string }[] }[] = [];

  private constructor(send: Send, credentials: Credentials) {
    this.#send = send;
    this.credentials = credentials;
  }

  static async open(send: Send, credentials: Credentials) {
    const session = new Session(send, credentials);
    await session.#logIn();
    return session;
  }

  async #logIn() {
    const { authUrl, username: name, password, project } = this.credentials;
    const domain = { id: 'default' };
    const identity = { methods: ['password'], password: { user: { name, password, domain } } };
    const reply = await this.#send({
      method: 'POST',
      url: new URL(`${authUrl}/auth/tokens`),
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ auth: { identity, scope: { project: { name: project, domain } } } }),
    });
    if (reply.status !== 201) throw new Error(`login as ${name}: HTTP ${reply.status}`);
    const { token } = JSON.parse(reply.body);
    this.#token = reply.headers['x-subject-token'];
    Object.assign(this, { catalog: token.catalog, projectId: token.project.id, userId: token.user.id });
  }

  /** The variables with which a program logs in as this user, through `authUrl`. */
  env(authUrl: string): Record<string, string> {
    const { username, password, project } = this.credentials;
    return {
      OS_AUTH_URL: authUrl,
      OS_USERNAME: username,
      OS_PASSWORD: password,
      OS_PROJECT_NAME: project,
      OS_USER_DOMAIN_NAME: 'Default',
      OS_PROJECT_DOMAIN_NAME: 'Default',
    };
  }

  /** Undefined where the cloud lacks the service. */
  endpoint(service: Service) {
    const { type, suffix = '' } = SERVICES[service] as { type: string; suffix?: string };
    const url = this.catalog
      .find((entry) => entry.type === type)
      ?.endpoints.find((one) => one.interface === 'public')?.url;
    return url && url + suffix;
  }

  /** Gives the reply whatever its status. A string body is sent as it is. */
  async attempt(service: Service, method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const isJson = body !== undefined && typeof body !== 'string';
    const send = () =>
      this.#send({
        method,
        url: new URL(this.endpoint(service) + path),
        headers: {
          'x-auth-token': this.#token,
          accept: 'application/json',
          ...(isJson && { 'content-type': 'application/json' }),
          ...(SERVICES[service] as { headers?: Record<string, string> }).headers,
          ...headers,
        },
        body: isJson ? JSON.stringify(body) : ((body as string) ?? ''),
      });
    let reply = await send();
    if (reply.status === 401) reply = await this.#logIn().then(send);
    const replyHeaders = Object.fromEntries(new Headers(reply.headers));
    const text = reply.body ?? '';
    const json = text && replyHeaders['content-type']?.includes('json') ? JSON.parse(text) : undefined;
    return { status: reply.status, headers: replyHeaders, text, json };
  }

  async call(service: Service, method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    const { status, text, json } = await this.attempt(service, method, path, body, headers);
    if (status >= 300) throw new Error(`${method} ${service}${path}: HTTP ${status} ${text.slice(0, 300)}`);
    return json;
  }
}

/** Polls with a growing interval, because on a busy machine the polling would starve what it waits for. */
export async function until<T>(what: string, check: () => Promise<T>, seconds = 900) {
  const started = Date.now();
  for (let waited = 0; waited < seconds * 1000; waited = Date.now() - started) {
    const result = await check();
    if (result) return result;
    await pause(Math.min(700 + waited / 5, 10_000));
  }
  throw new Error(`timed out waiting for ${what}`);
}

/** Makes `count` things, a few at a time. */
export async function times<T>(count: number, make: (index: number) => T | Promise<T>, atOnce = 4) {
  const results: T[] = [];
  let next = 0;
  const worker = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await make(index);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return results;
}
