// This file finds the projects that a user can access, and logs in to them.
import { CloudError, hasStatus, type Host, isRecord, UsageError } from 'cloudreap/plugin';
import { exchange } from './exchange.ts';
import { type Account, createLogin, matchesProject, scopeToProject } from './login.ts';
import type { Login, Project } from './types.ts';

const MAX_PROJECTS_IN_MESSAGE = 20;
/**
 * From 2025.1, Keystone stops at 1,000 projects without any sign, unless the request has a limit. Earlier releases ignore it.
 * See `build_driver_hints` in https://github.com/openstack/keystone/blob/master/keystone/server/flask/common.py
 */
const PAGE_QUERY = { limit: '1000' };

export interface ProjectList {
  projects: Project[];
  /** The reason why some or all of the projects are missing. */
  error?: CloudError;
}

/** Keystone either pages with a marker, or truncates the list and sets `truncated`. */
async function* readPages(
  { credentials, token, channel }: Account,
  path: string,
  firstQuery: Record<string, string>,
  signal: AbortSignal,
): AsyncIterable<Record<string, unknown>[]> {
  const query = new URLSearchParams(firstQuery);
  const asked = new Set<string>();
  while (!asked.has(query.toString())) {
    asked.add(query.toString());
    const { json } = await exchange(
      { ...channel, signal },
      {
        method: 'GET',
        url: `${credentials.authUrl}${path}${query.size ? `?${query.toString()}` : ''}`,
        headers: { 'x-auth-token': token.value },
        isComplete: ({ projects }) =>
          Array.isArray(projects) && projects.every((one) => isRecord(one) && typeof one.id === 'string'),
      },
    );
    yield json.projects as Record<string, unknown>[];
    const next = isRecord(json.links) ? json.links.next : undefined;
    const marker = typeof next === 'string' && new URLSearchParams(next.split('?')[1]).get('marker');
    if (marker) query.set('marker', marker);
    else if (!json.truncated && !next) return;
  }
  throw new CloudError('fatal', 'Keystone returned an incomplete list of projects. Its list_limit may be too low');
}

async function collect(
  pages: AsyncIterable<Record<string, unknown>[]>,
  signal: AbortSignal,
  isWanted: (record: Record<string, unknown>) => boolean = () => true,
): Promise<ProjectList> {
  const projects: Project[] = [];
  try {
    for await (const page of pages) for (const record of page.filter(isWanted)) projects.push(toProject(record));
    return { projects: dedupeProjects(projects) };
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof CloudError)) throw error;
    return { projects: dedupeProjects(projects), error };
  }
}

function toProject({ id, name }: Record<string, unknown>): Project {
  return { id: id as string, name: typeof name === 'string' ? name : (id as string) };
}

export function dedupeProjects(projects: readonly Project[]): Project[] {
  return [...new Map(projects.map((project) => [project.id, project])).values()];
}

export function describeListingFailure({ cloud }: Account, error: CloudError): string {
  return `cannot list the projects of ${cloud.source}: ${error.message}`;
}

/** Lists the projects that the user can log in to. An application credential or a trust is bound to one project. */
export async function listUsableProjects(account: Account, signal: AbortSignal): Promise<ProjectList> {
  const {
    credentials: { method, scope },
    token: { project },
  } = account;
  const own = project ? [project] : [];
  const isBound = method === 'application_credential' || (scope !== undefined && !('project' in scope));
  if (isBound) return { projects: own };
  const pages = readPages(account, '/auth/projects', {}, signal);
  const { projects, error } = await collect(pages, signal, ({ enabled }) => enabled !== false);
  return error ? { projects: dedupeProjects([...own, ...projects]), error } : { projects };
}

export function isAdmin({ token }: Account): boolean {
  return token.roles.includes('admin');
}

/**
 * Lists every project, or returns undefined for a non-admin. Disabled projects count, since they still have resources.
 */
export async function listAllProjects(account: Account, signal: AbortSignal): Promise<ProjectList | undefined> {
  return isAdmin(account) ? collect(readPages(account, '/projects', PAGE_QUERY, signal), signal) : undefined;
}

/**
 * Logs in to the project with this name or id. An admin who has no role there keeps the token of the admin's own
 * project, and works on the other project with that.
 */
export async function logInToProject(
  account: Account,
  word: string,
  signal: AbortSignal,
  host: Host,
): Promise<{ login: Login; project: Project }> {
  const { project: own } = account.token;
  // The login's own project needs no listing, which some clouds forbid.
  if (own?.id === word) return { login: createLogin(account, host), project: own };
  const [usable, every] = await Promise.all([listUsableProjects(account, signal), listAllProjects(account, signal)]);
  const known = dedupeProjects([...usable.projects, ...(every?.projects ?? [])]);
  const byId = known.filter(({ id }) => id === word);
  // A partial list cannot resolve a name: the project, or another with the same name, could be missing. A 403 on the
  // admin's list is not a failure, because the list of the user's own projects is still complete.
  const error = usable.error ?? (hasStatus(every?.error, 403) ? undefined : every?.error);
  if (error && !byId.length) throw new UsageError(describeListingFailure(account, error));
  const [project, ...namesakes] = byId.length ? byId : known.filter((one) => matchesProject(one, word));
  if (!project) {
    const names = known.map(({ name }) => name).sort();
    const some = `${names.slice(0, MAX_PROJECTS_IN_MESSAGE).join(', ')}${names.length > MAX_PROJECTS_IN_MESSAGE ? ' and more' : ''}`;
    throw new UsageError(
      `${account.cloud.source} cannot access a project "${word}". Accessible projects: ${some || 'none'}`,
    );
  }
  if (namesakes.length) {
    const ids = [project, ...namesakes].map(({ id }) => id).join(', ');
    throw new UsageError(`several domains have a project "${word}". Pass one of their ids to --project: ${ids}`);
  }
  const hasRole = usable.projects.some(({ id }) => id === project.id);
  return { login: createLogin(hasRole ? await scopeToProject(account, project, signal) : account, host), project };
}
