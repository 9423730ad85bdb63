import { CloudError, failureKindOf, hasCode, hasStatus, type HttpReply, Renewable } from 'cloudreap/plugin';
import type { Endpoint } from './endpoint.ts';
import { readSoapReply } from './faults.ts';
import { envelope, leaf, parseXml, type Ref, reference, type Xml } from './xml.ts';

const ENDPOINTS = {
  inventory: { path: '/sdk', namespace: 'vim25' },
  policies: { path: '/pbm', namespace: 'pbm' },
  volumes: { path: '/vsanHealth', namespace: 'vsan' },
} as const;
const OLDEST_API = '6.5';
const PBM_API = '2.0';
/**
 * The first call is cheap for a vCenter, so its timeout is short. A hung vCenter must not delay the others for long.
 */
const HELLO_TIMEOUT_MS = 10_000;

export interface Call {
  service?: keyof typeof ENDPOINTS;
  /** The service whose XML namespace the reply should use, if that differs from `service`. */
  dialect?: keyof typeof ENDPOINTS;
  method: string;
  on: Ref;
  args?: readonly string[];
  timeoutMs?: number;
  signal: AbortSignal;
}

export interface SoapTicket {
  /** The `ServiceContent`, which names the root folder and the managers. */
  content: Xml;
  cookie: string;
}

/** The three SOAP endpoints of one vCenter, which share a session. */
export class Soap {
  readonly session = new Renewable(
    (signal) => this.#logIn(signal),
    (error) => hasCode(error, 'NotAuthenticated', 'SecurityError') || hasStatus(error, 401),
  );
  readonly #endpoint: Endpoint;
  readonly #versions = { inventory: OLDEST_API, policies: PBM_API, volumes: '' };
  #wasDown = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  call(call: Call): Promise<Xml> {
    return this.session.use(call.signal, (ticket) => this.callWith(ticket, call));
  }

  /** Makes a call with a given session, for several calls that must share one. */
  async callWith({ cookie }: SoapTicket, call: Call): Promise<Xml> {
    if (call.service === 'volumes') this.#versions.volumes ||= await this.#readVsanVersion(call.signal);
    return (await this.#post(call, cookie)).response;
  }

  async logOut(signal: AbortSignal): Promise<void> {
    const ticket = this.session.latest;
    if (!ticket) return;
    await this.callWith(ticket, { method: 'Logout', on: ticket.content.need('sessionManager').ref, signal });
  }

  async #logIn(signal: AbortSignal): Promise<SoapTicket> {
    const { username, password } = this.#endpoint.login;
    const on = { type: 'ServiceInstance', id: 'ServiceInstance' };
    const hello = { method: 'RetrieveServiceContent', on, timeoutMs: HELLO_TIMEOUT_MS, signal };
    // Once a vCenter has used up its retries, each later scan tries it only once.
    const once = this.#wasDown;
    this.#wasDown = true;
    const content = (await this.#post(hello, '', once)).response.need('returnval');
    this.#wasDown = false;
    this.#versions.inventory = content.textAt('about.apiVersion') ?? OLDEST_API;
    const args = [leaf('userName', username), leaf('password', password)];
    const { reply } = await this.#post({ method: 'Login', on: content.need('sessionManager').ref, args, signal }, '');
    const cookie = /vmware_soap_session=("[^"]*"|[^;,\s]+)/.exec(reply.headers['set-cookie'] ?? '')?.[1];
    if (!cookie) throw new CloudError('transient', 'Login: the response has no session cookie');
    this.#endpoint.hide(cookie.replaceAll('"', ''));
    return { content, cookie };
  }

  async #readVsanVersion(signal: AbortSignal): Promise<string> {
    let version: string | undefined;
    const validate = ({ status, body }: HttpReply): void => {
      if (status === 200) version = parseXml(body).textAt('namespace.version');
    };
    const path = '/sdk/vsanServiceVersions.xml';
    const { status } = await this.#endpoint.request(path, { service: 'volumes', method: 'GET', signal, validate });
    if (status === 200 || status === 404) return version ?? this.#versions.inventory;
    throw new CloudError(failureKindOf(status), `GET ${path}: HTTP ${status}`);
  }

  async #post(call: Call, cookie: string, once = false): Promise<{ response: Xml; reply: HttpReply }> {
    const { service = 'inventory', dialect = service, method, on, args = [], timeoutMs, signal } = call;
    const { path, namespace } = ENDPOINTS[service];
    const header = service === 'inventory' ? '' : leaf('vcSessionCookie', cookie.replaceAll('"', ''));
    let outcome = undefined as Xml | CloudError | undefined;
    const reply = await this.#endpoint.request(path, {
      service,
      signal,
      timeoutMs,
      label: `${method} at ${this.#endpoint.name}`,
      method: 'POST',
      headers: {
        'content-type': 'text/xml; charset=utf-8',
        soapaction: `urn:${ENDPOINTS[dialect].namespace}/${this.#versions[dialect]}`,
        ...(cookie && { cookie: `vmware_soap_session=${cookie}` }),
      },
      body: envelope(
        `<${method} xmlns="urn:${namespace}">${reference('_this', on)}${args.join('')}</${method}>`,
        header,
      ),
      repeatable: !once,
      validate({ status, body }): void {
        const isSoap = status === 200 || (status === 500 && body.includes('Envelope'));
        outcome = isSoap ? readSoapReply(method, body) : undefined;
      },
      isFinal: () => once || (outcome instanceof CloudError && outcome.kind !== 'transient'),
    });
    if (outcome instanceof CloudError) throw outcome;
    if (outcome && reply.status === 200) return { response: outcome, reply };
    const { status } = reply;
    throw new CloudError(failureKindOf(status), `${method} at ${this.#endpoint.name}: HTTP ${status}`, { status });
  }
}
