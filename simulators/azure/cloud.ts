import { json, type SimReply, type SimRequest, type Simulator } from '../shared/server.ts';
import { CLIENT_ID, CLIENT_SECRET, Directory, TENANT } from './directory.ts';
import { Jobs, type Timing } from './jobs.ts';
import { Pages, type Paging } from './pages.ts';
import { Reads } from './reads.ts';
import { refuse } from './rules.ts';
import { type Body, Store, type Stored } from './store.ts';
import { type Buckets, Throttle } from './throttle.ts';
import { Writes } from './writes.ts';

export const SUBSCRIPTION = '7e57ab1e-0000-4000-8000-000000000003';
export const ROOT = `/subscriptions/${SUBSCRIPTION}`;

export interface AzureOptions extends Timing, Paging {
  /** By default nothing is throttled. */
  buckets?: Buckets;
}

const SERVICES: [RegExp, string][] = [
  [/^\/v1\.0\//, 'graph'],
  [/^\/(?!subscriptions)/, 'login'],
  [/\/tags\/default$/, 'resources'],
  [/\/microsoft\.authorization\/locks/, 'locks'],
  [/\/microsoft\.authorization\//, 'authorization'],
  [/\/microsoft\.network\/(private)?dnszones/, 'dns'],
  [/\/microsoft\.network\//, 'network'],
  [/\/microsoft\.compute\//, 'compute'],
  [/\/microsoft\.storage\//, 'storage'],
  [/\/microsoft\.managedidentity\//, 'identity'],
];

/** Microsoft's clients send doubled slashes. */
function normalizePath({ url }: SimRequest): string {
  return decodeURIComponent(url.pathname).replace(/\/+/g, '/').replace(/\/$/, '');
}

/** One subscription's Resource Manager, with its login service and Graph, all on one origin. */
export class AzureCloud implements Simulator {
  readonly store = new Store();
  readonly directory = new Directory();
  readonly jobs: Jobs;
  readonly #throttle: Throttle;
  readonly #reads: Reads;
  readonly #writes: Writes;

  constructor(options: AzureOptions = {}) {
    this.jobs = new Jobs(this.store, options);
    this.#throttle = new Throttle(options.buckets ?? {});
    this.#reads = new Reads(this.store, this.jobs, new Pages(options));
    this.#writes = new Writes(this.store, this.jobs);
  }

  /** The environment that logs in to it. Pass the same URL as `--arm-endpoint`. */
  static env(url: string): Record<string, string> {
    return {
      AZURE_AUTHORITY_HOST: url,
      AZURE_TENANT_ID: TENANT,
      AZURE_CLIENT_ID: CLIENT_ID,
      AZURE_CLIENT_SECRET: CLIENT_SECRET,
      AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
    };
  }

  /** Creates or replaces a resource at once, and gives its id. */
  add(id: string, body: Body = {}, createdAt?: number): string {
    return this.store.put(id, body, createdAt).id;
  }

  get(id: string): Stored | undefined {
    this.jobs.settle();
    return this.store.get(id);
  }

  /** Every resource's body and every app registration, by id in lower case. */
  snapshot(): Map<string, Body> {
    this.jobs.settle();
    const resources = [...this.store.all()].map(({ key, body }): [string, Body] => [key, structuredClone(body)]);
    const applications = [...this.directory.applications].map(([id, { appId }]): [string, Body] => [id, { appId }]);
    return new Map([...resources, ...applications]);
  }

  classify(request: SimRequest): { service: string; write: boolean } {
    const path = normalizePath(request).toLowerCase();
    const polled = this.jobs.findSubject(path)?.key;
    const service = SERVICES.find(([pattern]) => pattern.test(polled ?? path))?.[1] ?? 'resources';
    return { service, write: service !== 'login' && request.method !== 'GET' && request.method !== 'HEAD' };
  }

  handle(request: SimRequest): SimReply {
    this.jobs.settle();
    const { service, write } = this.classify(request);
    if (service === 'login') return this.directory.login(request);
    if (!this.directory.accepts(request))
      return refuse({ status: 401, code: 'ExpiredAuthenticationToken', message: 'The access token is not valid.' });
    if (service === 'graph') return this.directory.graph(request);
    if (!request.url.searchParams.get('api-version'))
      return refuse({ status: 400, code: 'MissingApiVersionParameter', message: 'The api-version is required.' });
    const path = normalizePath(request);
    const subscription = { id: ROOT, subscriptionId: SUBSCRIPTION, displayName: 'Simulated', state: 'Enabled' };
    if (path === '/subscriptions') return json(200, { value: [subscription] });
    if (!`${path.toLowerCase()}/`.startsWith(`${ROOT}/`))
      return refuse({ status: 404, code: 'SubscriptionNotFound', message: 'The subscription could not be found.' });
    if (path.length === ROOT.length) return json(200, subscription);
    return (
      this.#throttle.take(request.method, service) ??
      (write ? this.#writes.handle(path, request) : this.#reads.handle(path, request))
    );
  }
}
