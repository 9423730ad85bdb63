import { element, leaf, parseXml, reference, type Xml } from '../../providers/vsphere/client/xml.ts';
import type { SimReply, SimRequest, Simulator } from '../shared/server.ts';
import { Collector, Pages } from './collector.ts';
import { buildSoapReply, buildXmlReply, Fault } from './faults.ts';
import { inventoryMethods, type Method, type MethodContext, policyMethods, volumeMethods } from './methods.ts';
import { VCenterState } from './state.ts';
import { answerTagging, buildRestError, buildRestReply, readAction } from './tagging.ts';
import { TaskList, type TaskTimes } from './tasks.ts';

export const LOGIN = { username: 'reaper@vsphere.local', password: 'simulated-password' };

const ENDPOINTS: Readonly<Record<string, { service: string; methods: Readonly<Record<string, Method>> }>> = {
  '/sdk': { service: 'inventory', methods: inventoryMethods },
  '/vsanHealth': { service: 'volumes', methods: volumeMethods },
  '/pbm': { service: 'policies', methods: policyMethods },
};
const VSAN_VERSIONS = element('namespaces', element('namespace', leaf('name', 'urn:vsan'), leaf('version', '8.0.0.4')));

export interface VCenterOptions {
  taskMs?: TaskTimes;
  /** The most objects or volumes in one reply. */
  pageSize?: number;
  /** Serves tags only at `/api`. */
  withoutRest?: boolean;
}

/** The SOAP method that a request calls, if any. */
export function readSoapMethod({ body }: Pick<SimRequest, 'body'>): string | undefined {
  return /Body[^>]*><(\w+)/.exec(body)?.[1];
}

export function classify(request: SimRequest): { service: string; write: boolean } {
  const { pathname } = request.url;
  if (/^\/(rest|api)\//.test(pathname)) {
    const reads = request.method === 'GET' || pathname.endsWith('/session') || readAction(request)?.startsWith('list-');
    return { service: 'tags', write: !reads };
  }
  const reads = /^(Log(in|out)$|(Continue|Pbm)?Retrieve|(Cns|Pbm)?Query)/.test(readSoapMethod(request) ?? 'Retrieve');
  return { service: ENDPOINTS[pathname]?.service ?? 'volumes', write: !reads };
}

/**
 * A simulated vCenter. Unlike in VMware's simulator, tasks take time, listings are paged, and a destroy deletes
 * everything that a real vCenter would.
 */
export class SimulatedVCenter implements Simulator {
  readonly state = new VCenterState();
  readonly classify = classify;
  /** SOAP and REST sessions that are logged in. */
  readonly sessions = new Set<string>();
  readonly #context: MethodContext;
  readonly #collector: Collector;
  readonly #pages: Pages;
  readonly #withoutRest: boolean;
  #logins = 0;

  constructor({ taskMs = {}, pageSize = 500, withoutRest = false }: VCenterOptions = {}) {
    this.#context = { state: this.state, tasks: new TaskList(taskMs), pageSize };
    this.#collector = new Collector(this.state, this.#context.tasks);
    this.#pages = new Pages(pageSize);
    this.#withoutRest = withoutRest;
  }

  /** Completes the tasks that are due. Every request does this first. */
  advance(): void {
    this.#context.tasks.advance();
  }

  handle(request: SimRequest): SimReply {
    this.advance();
    const { pathname } = request.url;
    if (pathname.startsWith('/api/') || (pathname.startsWith('/rest/') && !this.#withoutRest))
      return this.#handleRest(request);
    if (pathname === '/sdk/vsanServiceVersions.xml') return buildXmlReply(200, VSAN_VERSIONS);
    if (!ENDPOINTS[pathname]) return { status: 404 };
    try {
      return this.#handleSoap(request, parseXml(request.body));
    } catch (error) {
      return (error instanceof Fault ? error : new Fault('InvalidRequest', String(error))).reply();
    }
  }

  #handleRest(request: SimRequest): SimReply {
    const { method, url, headers } = request;
    const session = headers['vmware-api-session-id'] ?? '';
    if (url.pathname.endsWith('/session') && method === 'POST') {
      const basic = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;
      return headers.authorization === basic
        ? buildRestReply(request, this.#openSession('rest'))
        : buildRestError(401, 'unauthenticated');
    }
    if (!session.startsWith('rest') || !this.sessions.has(session)) return buildRestError(401, 'unauthenticated');
    if (!url.pathname.endsWith('/session')) return answerTagging(request, this.state);
    this.sessions.delete(session);
    return buildRestReply(request);
  }

  #handleSoap({ url, headers }: SimRequest, envelope: Xml): SimReply {
    const [call] = envelope.need('Body').children;
    if (!call) throw new Fault('InvalidRequest');
    const cookie = /vmware_soap_session="?([^";]+)/.exec(headers.cookie ?? '')?.[1];
    const session = (url.pathname === '/pbm' ? envelope.textAt('Header.vcSessionCookie') : cookie) ?? '';
    const hasSession = this.sessions.has(session);
    const answer = (content: string): SimReply => buildSoapReply(call.name, content);
    if (call.name === 'RetrieveServiceContent') return answer(this.#renderServiceContent());
    if (call.name === 'Login') return this.#logIn(call);
    if (call.name === 'RetrievePropertiesEx') {
      return answer(
        this.#pages.first(this.#collector.retrieve(call.need('specSet'), hasSession, headers.soapaction ?? '')),
      );
    }
    if (!hasSession) throw new Fault('NotAuthenticated', 'The session is not authenticated.');
    if (call.name === 'ContinueRetrievePropertiesEx') return answer(this.#pages.next(call.need('token').text));
    if (call.name === 'Logout') {
      this.sessions.delete(session);
      return answer('');
    }
    const method = ENDPOINTS[url.pathname]?.methods[call.name];
    if (!method) throw new Fault('MethodNotFound', call.name);
    return answer(method(call, this.#context));
  }

  #logIn(call: Xml): SimReply {
    if (call.textAt('userName') !== LOGIN.username || call.textAt('password') !== LOGIN.password) {
      throw new Fault('InvalidLogin', 'Cannot complete login due to an incorrect user name or password.');
    }
    const cookie = `vmware_soap_session="${this.#openSession('soap')}"; Path=/; HttpOnly; Secure`;
    return buildSoapReply('Login', element('returnval', leaf('userName', LOGIN.username)), { 'set-cookie': cookie });
  }

  #openSession(prefix: string): string {
    const session = `${prefix}-session-${String(++this.#logins).padStart(8, '0')}`;
    this.sessions.add(session);
    return session;
  }

  #renderServiceContent(): string {
    return element(
      'returnval',
      reference('rootFolder', { type: 'Folder', id: this.state.root }),
      reference('propertyCollector', { type: 'PropertyCollector', id: 'propertyCollector' }),
      element('about', leaf('apiType', 'VirtualCenter'), leaf('apiVersion', '8.0.3.0')),
      reference('sessionManager', { type: 'SessionManager', id: 'SessionManager' }),
      reference('vStorageObjectManager', { type: 'VcenterVStorageObjectManager', id: 'VStorageObjectManager' }),
      reference('eventManager', { type: 'EventManager', id: 'EventManager' }),
      reference('customFieldsManager', { type: 'CustomFieldsManager', id: 'CustomFieldsManager' }),
    );
  }
}

/** The variables that point a command at a simulated vCenter. */
export function govcEnv(url: string): Record<string, string> {
  return { GOVC_URL: url, GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password };
}
