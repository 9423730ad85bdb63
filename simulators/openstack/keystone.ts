import { randomUUID } from 'node:crypto';
import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import { buildLink, parseBody, parseWholeNumber, type Refusal, refuse, type TokenUser } from './api.ts';
import type { Cloud } from './cloud.ts';
import { answerCredentialRequest, CREDENTIALS_PATH, findCredential } from './credentials.ts';
import type { Service } from './settings.ts';

export interface Project {
  id: string;
  name: string;
}

export interface User {
  id: string;
  name: string;
  password: string;
  admin: boolean;
  /** Whether it has the role that Barbican asks for. */
  creator: boolean;
  project: Project;
  /** The other projects in which the user has a role. Not even an admin can scope a token to any further project. */
  guestIn: Project[];
  credential: { id: string; name: string; secret: string };
}

interface Token {
  user: User;
  project: Project | undefined;
  methods: string[];
  credential?: { id: string; restricted: boolean };
  issued: number;
  expires: number;
}

interface Named {
  id?: string;
  name?: string;
  domain?: Named;
}

interface Login {
  identity?: {
    methods?: string[];
    password?: { user?: Named & { password?: string } };
    token?: { id?: string };
    application_credential?: Named & { secret?: string; user?: Named };
  };
  scope?: { project?: Named };
}

/** Each service's path prefix, and its type, name and path in the catalog. */
export const ENDPOINTS: Record<Service, { prefix: string; type: string; name: string; path: string }> = {
  identity: { prefix: 'identity', type: 'identity', name: 'keystone', path: '/v3' },
  compute: { prefix: 'compute', type: 'compute', name: 'nova', path: '/v2.1' },
  network: { prefix: 'network', type: 'network', name: 'neutron', path: '' },
  'load-balancer': { prefix: 'load-balancer', type: 'load-balancer', name: 'octavia', path: '' },
  'block-storage': { prefix: 'volume', type: 'volumev3', name: 'cinder', path: '/v3/{project}' },
  image: { prefix: 'image', type: 'image', name: 'glance', path: '' },
  'object-store': { prefix: 'swift', type: 'object-store', name: 'swift', path: '/v1/AUTH_{project}' },
  'shared-file-system': { prefix: 'share', type: 'sharev2', name: 'manila', path: '/v2/{project}' },
  'key-manager': { prefix: 'key-manager', type: 'key-manager', name: 'barbican', path: '' },
  dns: { prefix: 'dns', type: 'dns', name: 'designate', path: '' },
  orchestration: { prefix: 'heat', type: 'orchestration', name: 'heat', path: '/v1/{project}' },
};

const DOMAIN = { id: 'default', name: 'Default' };

const refuseUnauthorized = (): never => refuse(401, 'The request you have made requires authentication.');

function matchesName(wanted: Named | undefined, actual: Project): boolean {
  if (wanted?.id !== undefined) return wanted.id === actual.id;
  const domain = wanted?.domain ?? refuse(400, 'Invalid input for field identity: expecting to find a domain.');
  return wanted?.name === actual.name && (domain.id === DOMAIN.id || domain.name?.toLowerCase() === 'default');
}

export function formatKeystoneFault({ status, message }: Refusal): SimReply {
  return json(status, { error: { code: status, message, title: status === 401 ? 'Unauthorized' : 'Error' } });
}

export class Keystone {
  readonly users = new Map<string, User>();
  readonly #tokens = new Map<string, Token>();
  readonly #cloud: Cloud;

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  /** Adds a project, and a user of the same name in it. */
  addProject(name: string, admin = false): User {
    const id = (): string => this.#cloud.uuid().replaceAll('-', '');
    const credential = { id: id(), name: `${name}-credential`, secret: `secret-${id()}` };
    const user: User = {
      id: id(),
      name,
      password: `password-${id()}`,
      admin,
      creator: true,
      project: { id: id(), name },
      guestIn: [],
      credential,
    };
    this.users.set(name, user);
    return user;
  }

  issue(user: User, project: Project | undefined, methods: string[], expires?: number): string {
    const id = `gAAAAA${randomUUID()}`;
    const issued = Date.now();
    this.#tokens.set(id, {
      user,
      project,
      methods,
      issued,
      expires: expires ?? issued + this.#cloud.settings.tokenLifetimeMs,
    });
    return id;
  }

  revokeTokens(): void {
    this.#tokens.clear();
  }

  caller(request: SimRequest): TokenUser {
    const { user, project } = this.#requireValidToken(request.headers['x-auth-token']);
    return { project: project?.id ?? refuseUnauthorized(), admin: user.admin, user: user.id, creator: user.creator };
  }

  handle(request: SimRequest, path: string): SimReply {
    if (CREDENTIALS_PATH.test(path)) {
      const isRestricted = this.#requireValidToken(request.headers['x-auth-token']).credential?.restricted ?? false;
      return answerCredentialRequest({ ...this.caller(request), cloud: this.#cloud, request, isRestricted }, path);
    }
    const { origin } = request.url;
    const version = { id: 'v3.14', status: 'stable', links: [{ rel: 'self', href: `${origin}/identity/v3/` }] };
    switch (`${request.method} ${path.replace(/\/$/, '')}`) {
      case 'GET ':
        return json(300, { versions: { values: [version] } });
      case 'GET /v3':
        return json(200, { version });
      case 'POST /v3/auth/tokens':
        return this.#describe(201, this.#login(parseBody<Login>({ request }, 'auth')), origin);
      case 'GET /v3/auth/tokens':
        this.#requireValidToken(request.headers['x-auth-token']);
        return this.#describe(200, request.headers['x-subject-token'] ?? '', origin);
      case 'GET /v3/auth/catalog':
        return json(200, { catalog: this.#buildCatalog(origin, this.caller(request).project) });
      case 'GET /v3/auth/projects':
        return json(200, {
          projects: this.#listProjects(this.#requireValidToken(request.headers['x-auth-token']).user),
        });
      case 'GET /v3/projects':
        if (!this.caller(request).admin)
          refuse(403, 'You are not authorized to perform the requested action: identity:list_projects.');
        return this.#listAllProjects(request);
      default:
        return refuse(404, 'The resource could not be found.');
    }
  }

  #requireValidToken(id: string | undefined): Token {
    const token = this.#tokens.get(id ?? '');
    return token && token.expires > Date.now() ? token : refuseUnauthorized();
  }

  #listProjects(user: User): Project[] {
    return [user.project, ...user.guestIn];
  }

  /** From 2025.1, a list ends at the page size, and only a request that has a limit is told that there is more. */
  #listAllProjects(request: SimRequest): SimReply {
    const { release, maxPage } = this.#cloud.settings;
    const all = [...this.users.values()].map(({ project }) => project);
    if (release === 'zed') return json(200, { projects: all, links: { next: null } });
    const query = request.url.searchParams;
    const marker = query.get('marker');
    const start = all.findIndex(({ id }) => id === marker) + 1;
    if (marker && !start) refuse(404, `Marker ${marker} could not be found.`);
    const limit = parseWholeNumber(query, 'limit');
    const projects = all.slice(start, start + Math.min(limit || maxPage, maxPage));
    const last = projects.at(-1);
    if (!limit || !last || last === all.at(-1)) return json(200, { projects, links: { next: null } });
    const next = buildLink({ request }, 'next', { marker: last.id }).href;
    return json(200, { projects, links: { next }, truncated: true });
  }

  #login({ identity = {}, scope }: Login): string {
    const { methods = [], password, token, application_credential: credential } = identity;
    const users = [...this.users.values()];
    const scoped = (user: User): Project | undefined =>
      scope?.project &&
      (this.#listProjects(user).find((project) => matchesName(scope.project, project)) ?? refuseUnauthorized());

    if (methods.includes('application_credential')) {
      if (scope)
        refuse(
          401,
          'Error authenticating with application credential: Application credentials cannot request a scope.',
        );
      const created = findCredential(this.#cloud, credential);
      const owner = users.find(({ id }) => id === created?.user_id);
      if (created && owner) {
        const project = this.#listProjects(owner).find(({ id }) => id === created.project_id);
        const id = this.issue(owner, project, methods);
        this.#requireValidToken(id).credential = { id: created.id, restricted: !created.unrestricted };
        return id;
      }
      const user = users.find((one) =>
        credential?.id
          ? one.credential.id === credential.id
          : one.credential.name === credential?.name && matchesName(credential.user, one),
      );
      if (!user && credential?.id) refuse(404, `Could not find Application Credential: ${credential.id}.`);
      return user && user.credential.secret === credential?.secret
        ? this.issue(user, user.project, methods)
        : refuseUnauthorized();
    }
    if (methods.includes('token')) {
      const { user, expires } = this.#requireValidToken(token?.id);
      return this.issue(user, scoped(user), methods, expires);
    }
    const user = methods.includes('password') ? users.find((one) => matchesName(password?.user, one)) : undefined;
    return user && user.password === password?.user?.password
      ? this.issue(user, scoped(user), methods)
      : refuseUnauthorized();
  }

  #describe(status: number, id: string, origin: string): SimReply {
    const { user, project, methods, credential, issued, expires } = this.#requireValidToken(id);
    const time = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');
    const roles = [...(user.admin ? ['admin'] : []), 'member', 'reader', 'load-balancer_member', 'swiftoperator'];
    if (user.creator) roles.push('creator');
    const token = {
      methods,
      user: { id: user.id, name: user.name, domain: DOMAIN },
      application_credential: credential,
      issued_at: time(issued),
      expires_at: time(expires),
      ...(project && {
        project: { ...project, domain: DOMAIN },
        roles: roles.map((name) => ({ id: name, name })),
        catalog: this.#buildCatalog(origin, project.id),
      }),
    };
    return json(status, { token }, { 'x-subject-token': id });
  }

  #buildCatalog(origin: string, project: string): object[] {
    const { region, without } = this.#cloud.settings;
    return Object.entries(ENDPOINTS)
      .filter(([service]) => !without.includes(service as Service))
      .map(([, { prefix, type, name, path }]) => ({
        id: name,
        type,
        name,
        endpoints: ['public', 'internal'].map((face) => ({
          id: `${name}-${face}`,
          interface: face,
          region,
          region_id: region,
          url: `${origin}/${prefix}${path.replace('{project}', project)}`,
        })),
      }));
  }
}
