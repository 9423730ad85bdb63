import { CloudError, failureKindOf, hasStatus, type HttpReply, isRecord, parseJson, Renewable } from 'cloudreap/plugin';
import type { Endpoint } from './endpoint.ts';

/** `/rest` is deprecated, and `/api` is missing before vSphere 7.0 U2. */
type Flavour = 'rest' | 'api';
const SESSION_PATHS = { rest: '/rest/com/vmware/cis/session', api: '/api/session' };

export interface TaggingCall {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  collection: 'category' | 'tag' | 'tag-association';
  id?: string;
  action?: string;
  body?: object;
  signal: AbortSignal;
}

interface RestTicket {
  flavour: Flavour;
  headers: Record<string, string>;
}

/** The REST client for one vCenter's tagging service, which has no SOAP API. */
export class Rest {
  readonly #endpoint: Endpoint;
  readonly #session = new Renewable(
    (signal) => this.#logIn(signal),
    (error) => hasStatus(error, 401),
  );

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  call(call: TaggingCall): Promise<unknown> {
    return this.#session.use(call.signal, (ticket) => {
      const { path, body } = buildRoute(ticket.flavour, call);
      return this.#send(ticket, path, { ...call, body });
    });
  }

  async logOut(signal: AbortSignal): Promise<void> {
    const ticket = this.#session.latest;
    if (ticket) await this.#send(ticket, SESSION_PATHS[ticket.flavour], { method: 'DELETE', signal });
  }

  async #logIn(signal: AbortSignal, flavour: Flavour = 'rest'): Promise<RestTicket> {
    const { username, password } = this.#endpoint.login;
    const basic = Buffer.from(`${username}:${password}`).toString('base64');
    this.#endpoint.hide(basic);
    const headers = { authorization: `Basic ${basic}` };
    try {
      const id = await this.#send({ flavour, headers }, SESSION_PATHS[flavour], { method: 'POST', signal });
      if (typeof id !== 'string')
        throw new CloudError('transient', 'the tagging service did not return a session after the login');
      this.#endpoint.hide(id);
      return { flavour, headers: { 'vmware-api-session-id': id } };
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      if (flavour === 'rest') return this.#logIn(signal, 'api');
      throw new CloudError('fatal', `the vCenter ${this.#endpoint.name} has no tagging API at /rest or /api`);
    }
  }

  async #send(
    { flavour, headers }: RestTicket,
    path: string,
    { method, action, body, signal }: Omit<TaggingCall, 'collection'>,
  ): Promise<unknown> {
    const label = `${method} ${path} at ${this.#endpoint.name}`;
    const hasAnswer = method !== 'DELETE' && method !== 'PATCH' && action !== 'detach' && action !== 'attach';
    let value: unknown;
    const reply = await this.#endpoint.request(path, {
      service: 'tags',
      method,
      label,
      signal,
      headers: { accept: 'application/json', ...headers, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      validate({ status, body: text }): void {
        if (status >= 300 || !(hasAnswer || text.trim())) return;
        const json = parseJson(text);
        // `/rest` wraps an answer in `value`, and `/api` does not.
        if (flavour === 'api' || !hasAnswer) value = json;
        else value = isRecord(json) ? json.value : undefined;
        if (value === undefined) throw new CloudError('transient', `${label}: the response is not the expected JSON`);
      },
    });
    if (reply.status < 300) return value;
    const { status } = reply;
    const code = status === 404 ? 'NotFound' : undefined;
    throw new CloudError(failureKindOf(status), `${label}: HTTP ${status}${readReason(reply)}`, { status, code });
  }
}

function buildRoute(
  flavour: Flavour,
  { method, collection, id, action, body }: TaggingCall,
): { path: string; body?: object } {
  const safeId = id === undefined ? undefined : encodeURIComponent(id).replaceAll('%3A', ':');
  if (flavour === 'rest') {
    const path = `/rest/com/vmware/cis/tagging/${collection}${safeId ? `/id:${safeId}` : ''}`;
    if (action) return { path: `${path}?~action=${action}`, body };
    return { path, body: body && (method === 'PATCH' ? { update_spec: body } : { create_spec: body }) };
  }
  const base = `/api/cis/tagging/${collection}`;
  const query = action ? `?action=${action}` : '';
  if (action === 'list-tags-for-category') return { path: base + query, body: { category_id: id } };
  return { path: `${base}${safeId ? `/${safeId}` : ''}${query}`, body };
}

function readReason({ body }: HttpReply): string {
  const json = parseJson(body);
  const error = isRecord(json) && isRecord(json.value) ? json.value : json;
  const [first]: unknown[] = isRecord(error) && Array.isArray(error.messages) ? error.messages : [];
  return isRecord(first) && typeof first.default_message === 'string' ? `: ${first.default_message}` : '';
}
