// Throwaway projects on the real OpenStack of test/lab/openstack.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { openstack } from '../../../../providers/openstack/entry.ts';
import { Front, listen, type SimRequest } from '../../../../simulators/shared/server.ts';
import type { Backend, Driver } from './backend.ts';
import { tlsBundle } from './certificate.ts';
import { purge } from './purge.ts';
import { type Send, Session } from './session.ts';

const LAB_DIR = process.env.LAB_DIR ?? '/var/tmp/openstack-lab';
const PLAIN_LAB_DIR = process.env.PLAIN_LAB_DIR ?? '/var/tmp/openstack-lab-plain';
const HOW_TO_START = 'test/lab/openstack/README.md says how to start it';
const PLAIN_ROLES = ['member', 'load-balancer_member', 'swiftoperator'];
const MEMBER_ROLES = [...PLAIN_ROLES, 'creator'];
const HOP_HEADERS = ['host', 'connection', 'keep-alive', 'transfer-encoding', 'content-length', 'accept-encoding'];

const endToEnd = (headers: Iterable<[string, string]>) =>
  Object.fromEntries([...headers].filter(([name]) => !HOP_HEADERS.includes(name)));

/** Each request uses a new connection, because the lab's servers silently close idle ones. */
const send: Send = async ({ method, url, headers, body }) => {
  const sent = { ...endToEnd(Object.entries(headers)), connection: 'close' };
  const reply = await fetch(url, {
    method,
    headers: sent,
    body: body ? Buffer.from(body) : undefined,
    redirect: 'manual',
  });
  return { status: reply.status, headers: endToEnd(reply.headers), body: await reply.text() };
};

async function operatorSession(dir: string) {
  const file = join(dir, 'clouds.yaml');
  if (!existsSync(file)) throw new Error(`there is no OpenStack lab in ${dir}; ${HOW_TO_START}`);
  const { auth } = parse(readFileSync(file, 'utf8')).clouds['lab-admin'];
  const credentials = {
    authUrl: auth.auth_url,
    username: auth.username,
    password: auth.password,
    project: auth.project_name,
  };
  return Session.open(send, credentials).catch((cause) => {
    throw new Error(`the OpenStack lab does not answer; ${HOW_TO_START}`, { cause });
  });
}

/** Puts the lab's services behind one origin, each under its port number, with a request log and room for faults. */
async function proxy(session: Session) {
  const services = new Map(session.catalog.map(({ type, endpoints }) => [new URL(endpoints[0].url).port, type]));
  const readPort = ({ url }: SimRequest) => url.pathname.split('/')[1];
  const front = new Front({
    classify(request) {
      const service = services
        .get(readPort(request))
        ?.replace('volumev3', 'block-storage')
        .replace('sharev2', 'shared-file-system');
      const isLogin = service === 'identity' && !request.url.pathname.includes('/application_credentials');
      return { service, write: !isLogin && !['GET', 'HEAD'].includes(request.method) };
    },
    handle: () => ({ status: 404 }),
  });
  const server = await listen(front);
  const rewrite = (text: string) =>
    text.replace(/http:\/\/127\.0\.0\.1:(\d+)/g, (whole, port) =>
      services.has(port) ? `${server.url}/${port}` : whole,
    );
  front.middleware.push(async (exchange, next) => {
    if (!exchange.service) return next();
    const url = new URL(exchange.url.href.replace(`${server.url}/`, 'http://127.0.0.1:'));
    const reply = await send({ ...exchange, url });
    return { ...reply, body: rewrite(reply.body) };
  });
  return { front, authUrl: rewrite(session.credentials.authUrl), close: server.close };
}

/**
 * Runs `work` in a new project, and removes the project with all that is in it. Work that needs Open vSwitch's rules
 * goes to the plain lab, which has no optional service.
 */
export async function onLab<T>(work: (backend: Backend) => Promise<T>, needed?: Driver): Promise<T> {
  const dir = needed === 'ovs' ? PLAIN_LAB_DIR : LAB_DIR;
  const operator = await operatorSession(dir);
  const driver = readFileSync(join(dir, 'settings'), 'utf8').includes('SAVED_NETWORK=ovn') ? 'ovn' : 'ovs';
  if (needed && needed !== driver) throw new Error(`the lab in ${dir} has the wrong LAB_NETWORK; ${HOW_TO_START}`);
  const identity = (method: string, path: string, body?: object) => operator.call('identity', method, path, body);
  const { roles } = await identity('GET', '/roles');
  const projects: Session[] = [];

  async function grant(project: string, user: string, names: string[]) {
    for (const role of roles.filter(({ name }) => names.includes(name))) {
      await identity('PUT', `/projects/${project}/users/${user}/roles/${role.id}`);
    }
  }

  async function newProject() {
    const name = `scenario-${randomUUID().slice(0, 8)}`;
    const password = randomUUID();
    const { project } = await identity('POST', '/projects', { project: { name, domain_id: 'default' } });
    const { user } = await identity('POST', '/users', { user: { name, password, domain_id: 'default' } });
    await grant(project.id, user.id, MEMBER_ROLES);
    projects.unshift(await Session.open(send, { ...operator.credentials, username: name, password, project: name }));
    return projects[0];
  }

  const member = await newProject();
  /** A user of its own, since taking a role from the lab's admin would revoke that user's other tokens. */
  async function colleague(suffix: string, held: string[]) {
    const username = `${member.credentials.username}-${suffix}`;
    const password = randomUUID();
    const { user } = await identity('POST', '/users', { user: { name: username, password, domain_id: 'default' } });
    colleagues.push(user.id);
    await grant(member.projectId, user.id, held);
    return Session.open(send, { ...member.credentials, username, password });
  }
  const colleagues: string[] = [];
  const fixtures = {
    publicNetwork: (await member.call('network', 'GET', '/networks?name=public')).networks[0].id,
    flavor: (await member.call('compute', 'GET', '/flavors')).flavors[0].id,
    image: (await member.call('image', 'GET', '/images?visibility=public&status=active')).images[0].id,
    tlsBundle,
  };
  const { close, ...way } = await proxy(member);
  let adminSession: Promise<Session> | undefined;
  try {
    return await work({
      member,
      admin: () => (adminSession ??= colleague('admin', ['admin', ...MEMBER_ROLES])),
      colleague: () => colleague('colleague', MEMBER_ROLES),
      withoutCreatorRole: () => colleague('plain', PLAIN_ROLES),
      driver,
      neighbour: newProject,
      joinProject: ({ projectId }) => grant(projectId, member.userId, MEMBER_ROLES),
      fixtures,
      provider: openstack,
      ...way,
    });
  } finally {
    await close();
    for (const session of projects) {
      await purge(session, operator);
      await identity('DELETE', `/users/${session.userId}`);
      await identity('DELETE', `/projects/${session.projectId}`);
    }
    for (const user of colleagues) await identity('DELETE', `/users/${user}`);
  }
}
