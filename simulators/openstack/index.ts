import { Front, listen, type Listening, type SimReply, type SimRequest, type Simulator } from '../shared/server.ts';
import { type Api, Refusal } from './api.ts';
import { barbican } from './barbican.ts';
import { cinder } from './cinder/api.ts';
import { Cloud, type Kind, type Stuck } from './cloud.ts';
import { designate } from './designate.ts';
import { glance } from './glance.ts';
import { heat } from './heat/api.ts';
import { ENDPOINTS, formatKeystoneFault, Keystone, type User } from './keystone.ts';
import { manila } from './manila.ts';
import type { Row } from './model.ts';
import { neutron } from './neutron/api.ts';
import { nova } from './nova/api.ts';
import { octavia } from './octavia/api.ts';
import { type Fixtures, Seed } from './seed.ts';
import { defaultSettings, type Service, type Settings } from './settings.ts';
import { swift } from './swift.ts';

export type { Kind, Seed, Service, Settings, Stuck, User };

const APIS: Record<Exclude<Service, 'identity'>, Api> = {
  compute: nova,
  network: neutron,
  'load-balancer': octavia,
  'block-storage': cinder,
  image: glance,
  'object-store': swift,
  'shared-file-system': manila,
  'key-manager': barbican,
  dns: designate,
  orchestration: heat,
};

const SERVICES = new Map(Object.entries(ENDPOINTS).map(([service, { prefix }]) => [prefix, service as Service]));

function locate({ url }: SimRequest): { service: Service | undefined; root: string; path: string } {
  const [, prefix = '', path = ''] = /^\/([^/]*)(.*)$/.exec(url.pathname) ?? [];
  return { service: SERVICES.get(prefix), root: `${url.origin}/${prefix}`, path };
}

/**
 * An OpenStack on one origin, each service under a path prefix. It starts with the projects `demo`, `other` and
 * `admin`, each with a user of the same name, the external network `public`, and the flavor and image `tiny`. The admin
 * has a role in `demo` too.
 */
export class SimulatedOpenStack implements Simulator {
  readonly settings: Settings;
  readonly keystone: Keystone;
  readonly fixtures: Fixtures = { publicNetwork: '', image: '' };
  readonly #cloud: Cloud;

  constructor(settings: Partial<Settings> = {}) {
    this.settings = { ...defaultSettings(), ...settings };
    this.#cloud = new Cloud(this.settings);
    this.keystone = new Keystone(this.#cloud);
    for (const name of ['demo', 'other', 'admin']) this.keystone.addProject(name, name === 'admin');
    this.user('admin').guestIn.push(this.user('demo').project);
    const operator = this.seed({ project: 'admin', ageMs: 365 * 86_400_000 });
    const external = operator.network({ name: 'public', 'router:external': true });
    operator.subnet(external, { name: 'public', cidr: '198.18.0.0/15', enable_dhcp: false });
    this.fixtures.publicNetwork = external.id;
    this.fixtures.image = operator.image({ name: 'tiny', visibility: 'public' }).id;
  }

  classify(request: SimRequest): { service: string; write: boolean } {
    const { service = 'unknown', path } = locate(request);
    const isLogin = service === 'identity' && !path.includes('/application_credentials');
    return { service, write: !isLogin && request.method !== 'GET' && request.method !== 'HEAD' };
  }

  handle(request: SimRequest): SimReply {
    const { service, root, path } = locate(request);
    if (!service || this.settings.without.includes(service)) return { status: 404, body: 'Not Found' };
    const cloud = this.#cloud;
    cloud.settle();
    const api = service === 'identity' ? undefined : APIS[service];
    try {
      if (!api) return this.keystone.handle(request, path);
      const open = request.method === 'GET' ? api.open(path.replace(/\/$/, ''), root, cloud) : undefined;
      return (
        open ??
        api.route(
          { ...this.keystone.caller(request), cloud, request, query: request.url.searchParams, root, minor: 0 },
          path,
        )
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return api && error.status !== 401 ? api.fault(error) : formatKeystoneFault(error);
    }
  }

  user(name = 'demo'): User {
    const user = this.keystone.users.get(name);
    if (!user) throw new Error(`the simulated OpenStack has no user ${name}`);
    return user;
  }

  /** The variables that log `user` in to `project` on this cloud, when it is served at `origin`. */
  env(
    origin: string,
    { user = 'demo', project = user }: { user?: string; project?: string } = {},
  ): Record<string, string> {
    return {
      OS_AUTH_URL: `${origin}/identity/v3`,
      OS_USERNAME: user,
      OS_PASSWORD: this.user(user).password,
      OS_PROJECT_NAME: project,
      OS_USER_DOMAIN_NAME: 'Default',
      OS_PROJECT_DOMAIN_NAME: 'Default',
      OS_REGION_NAME: this.settings.region,
    };
  }

  /** Makes resources that were created `ageMs` ago. */
  seed({ project = 'demo', ageMs = 0 } = {}): Seed {
    return new Seed(this.#cloud, this.fixtures, this.user(project).project.id, ageMs);
  }

  /** The live rows, by kind. Assign to one to force a state: `status`, `provisioning_status`, `cell_down`, `tags`. */
  get tables(): Cloud['tables'] {
    this.#cloud.settle();
    return this.#cloud.tables;
  }

  /**
   * Decides how accepted deletes of one resource end; with no `how`, they succeed again. An image is refused as in
   * use, and a container's objects cannot be deleted.
   */
  stick(resource: { id: string }, how?: Stuck): void {
    if (how) this.#cloud.stuck.set(resource.id, how);
    else this.#cloud.stuck.delete(resource.id);
  }

  /** A deep copy of every resource of every project, by id. */
  snapshot(): Map<string, Row & { kind: Kind }> {
    const copy = new Map<string, Row & { kind: Kind }>();
    for (const [kind, table] of Object.entries(this.tables)) {
      for (const row of structuredClone<Row[]>(table.all())) copy.set(row.id, { ...row, kind: kind as Kind });
    }
    return copy;
  }
}

export interface RunningOpenStack extends Listening {
  cloud: SimulatedOpenStack;
  /** The request log, and the middleware through which tests inject faults. */
  front: Front;
  /** Logs in to the project `demo` as a member. */
  env: Record<string, string>;
}

/** A simulated OpenStack on a free loopback port. */
export async function startOpenStack(settings: Partial<Settings> = {}): Promise<RunningOpenStack> {
  const cloud = new SimulatedOpenStack(settings);
  const front = new Front(cloud);
  const server = await listen(front);
  return { ...server, cloud, front, env: cloud.env(server.url) };
}
