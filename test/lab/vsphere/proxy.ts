import { element, leaf, parseXml } from '../../../providers/vsphere/client/xml.ts';
import { type Exchange, Front, type SimReply } from '../../../simulators/shared/server.ts';
import { Pages } from '../../../simulators/vsphere/collector.ts';
import { Fault, buildSoapReply } from '../../../simulators/vsphere/faults.ts';
import { classify, readSoapMethod, type VCenterOptions } from '../../../simulators/vsphere/simulator.ts';
import type { Admin } from './admin.ts';
import type { Habits } from './habits.ts';

export type ProxyOptions = Pick<VCenterOptions, 'pageSize' | 'withoutRest'>;

const FORWARDED = ['authorization', 'content-type', 'cookie', 'soapaction', 'vmware-api-session-id'];

/** Adds what VMware's simulator lacks: paging, `/api`, expiry, `Habits`, and a guard on folders. */
export class Proxy {
  readonly front = new Front({
    classify,
    handle() {
      throw new Error('the last middleware forwards every request');
    },
  });
  /** The sessions that it has seen made and not ended. One that is taken from here has expired. */
  readonly sessions = new Set<string>();
  /** Folders that had contents when they were to be destroyed. A real vCenter would have destroyed the contents. */
  readonly fullFolders: string[] = [];
  readonly #admin: Admin;
  readonly #habits: Habits;
  readonly #options: ProxyOptions;
  readonly #pages: Pages;

  constructor(admin: Admin, habits: Habits, options: ProxyOptions) {
    this.#admin = admin;
    this.#habits = habits;
    this.#options = options;
    this.#pages = new Pages(options.pageSize ?? 500);
    this.front.middleware.push((exchange) =>
      exchange.service === 'tags' ? this.#tags(exchange) : this.#soap(exchange),
    );
  }

  async #soap(exchange: Exchange): Promise<SimReply> {
    const method = readSoapMethod(exchange) ?? '';
    const call = method ? parseXml(exchange.body).need(`Body.${method}`) : undefined;
    if (method === 'ContinueRetrievePropertiesEx') {
      if (!this.sessions.has(exchange.headers.cookie ?? '')) return new Fault('NotAuthenticated').reply();
      return buildSoapReply(method, this.#pages.next(call?.textAt('token') ?? ''));
    }
    const own = call && this.sessions.has(exchange.headers.cookie ?? '') && this.#habits.answer(method, call);
    if (own) return own;
    const subject = call?.at('_this')?.ref;
    if (method === 'Destroy_Task' && subject?.type === 'Folder') {
      const contents = await this.#admin.property(subject, 'childEntity').catch(() => undefined);
      if (contents?.children.length) {
        this.fullFolders.push(subject.id);
        return new Fault('NotSupported', 'The folder has contents.').reply();
      }
    }
    const reply = await this.#forward(exchange, exchange.url.pathname);
    if (reply.status !== 200) return reply;
    if (method === 'Login') this.sessions.add(reply.headers['set-cookie'].split(';')[0]);
    if (method === 'Logout') this.sessions.delete(exchange.headers.cookie ?? '');
    if (call && method === 'RetrievePropertiesEx') {
      const objects = [...(reply.body.match(/<objects>.*?<\/objects>/gs) ?? []), ...this.#habits.tasksIn(call)];
      const shown = objects.flatMap((object) => this.#habits.show(object, exchange.headers.soapaction ?? ''));
      return buildSoapReply(method, this.#pages.first(shown));
    }
    if (method !== 'CnsQueryVolume') return reply;
    const volumes = (reply.body.match(/<volumes>.*?<\/volumes>/gs) ?? []).sort();
    const offset = Number(call?.textAt('filter.cursor.offset') ?? 0);
    const page = volumes.slice(offset, offset + (this.#options.pageSize ?? 100));
    const cursor = element('cursor', leaf('offset', offset + page.length), leaf('totalRecords', volumes.length));
    return buildSoapReply(method, element('returnval', page, cursor));
  }

  async #tags(exchange: Exchange): Promise<SimReply> {
    const { url, method, body, headers } = exchange;
    const isApi = url.pathname.startsWith('/api/');
    if (isApi !== Boolean(this.#options.withoutRest)) return { status: 404 };
    const reply = await this.#forward(exchange, isApi ? restPath(url, body) : url.pathname + url.search);
    if (reply.status !== 200) return reply;
    const value = reply.body ? JSON.parse(reply.body).value : undefined;
    if (url.pathname.endsWith('/session')) {
      if (method === 'POST') this.sessions.add(value);
      else this.sessions.delete(headers['vmware-api-session-id'] ?? '');
    }
    if (!isApi) return reply;
    return value === undefined ? { status: 204 } : { ...reply, body: JSON.stringify(value ?? []) };
  }

  #forward({ method, headers, body }: Exchange, path: string) {
    const expired = (name: string) => /cookie|session/.test(name) && !this.sessions.has(headers[name] ?? '');
    const kept = FORWARDED.filter((name) => headers[name] && !expired(name)).map((name) => [name, headers[name]]);
    return this.#admin.send(method, path, Object.fromEntries(kept), body);
  }
}

function restPath(url: URL, body: string) {
  if (url.pathname === '/api/session') return '/rest/com/vmware/cis/session';
  const [collection, id = JSON.parse(body || '{}').category_id] = url.pathname.split('/').slice(4);
  const action = url.searchParams.get('action');
  return `/rest/com/vmware/cis/tagging/${collection}${id ? `/id:${id}` : ''}${action ? `?~action=${action}` : ''}`;
}
