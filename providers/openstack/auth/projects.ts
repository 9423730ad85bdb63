// Which projects a user can reach, and how.
import { CloudError, hasStatus, type Host, isRecord, orNothing, UsageError } from 'cloudreap/plugin';
import { exchange } from './exchange.ts';
import { type Account, isCalled, loginOf, scopedTo } from './login.ts';
import type { Login, Project } from './types.ts';

const MOST_NAMED = 20;

/** Keystone may page with a marker, or cut a list short and say so. */
async function list(
  { credentials, token, channel }: Account,
  path: string,
  signal: AbortSignal,
): Promise<Record<string, unknown>[]> {
  const found: Record<string, unknown>[] = [];
  const markers = new Set<string>();
  for (let query = ''; !markers.has(query); ) {
    markers.add(query);
    const { json } = await exchange(
      { ...channel, signal },
      {
        method: 'GET',
        url: `${credentials.authUrl}${path}${query}`,
        headers: { 'x-auth-token': token.value },
        isWhole: ({ projects }) =>
          Array.isArray(projects) && projects.every((one) => isRecord(one) && typeof one.id === 'string'),
      },
    );
    found.push(...(json.projects as Record<string, unknown>[]));
    const next = isRecord(json.links) ? json.links.next : undefined;
    const marker = typeof next === 'string' && new URLSearchParams(next.split('?')[1]).get('marker');
    if (marker) query = `?marker=${encodeURIComponent(marker)}`;
    else if (!json.truncated) return found;
  }
  throw new CloudError('fatal', 'Keystone gives only a part of the list of projects');
}

function toProject({ id, name }: Record<string, unknown>): Project {
  return { id: id as string, name: typeof name === 'string' ? name : (id as string) };
}

function asUsageError({ cloud }: Account): (error: unknown) => never {
  return (error) => {
    throw error instanceof CloudError
      ? new UsageError(`cannot list the projects of ${cloud.source}: ${error.message}`)
      : error;
  };
}

/** Those that the user can log in to. An application credential or a trust is bound to one. */
export async function usableProjects(account: Account, signal: AbortSignal): Promise<Project[]> {
  const {
    credentials: { method, scope },
    token: { project },
  } = account;
  const isBound = method === 'application_credential' || (scope !== undefined && !('project' in scope));
  if (isBound) return project ? [project] : [];
  const projects = await list(account, '/auth/projects', signal).catch(asUsageError(account));
  return projects.filter(({ enabled }) => enabled !== false).map(toProject);
}

/** Undefined unless the login is a cloud's admin. A project that is disabled still holds its resources. */
export async function everyProject(account: Account, signal: AbortSignal): Promise<Project[] | undefined> {
  if (!account.token.roles.includes('admin')) return undefined;
  const projects = await list(account, '/projects', signal)
    .catch(orNothing((error) => hasStatus(error, 403)))
    .catch(asUsageError(account));
  return projects?.map(toProject);
}

/** Logs in to that project or, for an admin with no role there, stays in the admin's own and visits it. */
export async function reachProject(
  account: Account,
  word: string,
  signal: AbortSignal,
  host: Host,
): Promise<{ login: Login; project: Project }> {
  const { project: own } = account.token;
  // Some clouds forbid the listings.
  if (own?.id === word) return { login: loginOf(account, host), project: own };
  const [usable, every] = await Promise.all([usableProjects(account, signal), everyProject(account, signal)]);
  const known = every ?? usable;
  const byId = known.filter(({ id }) => id === word);
  const [project, ...namesakes] = byId.length ? byId : known.filter((one) => isCalled(one, word));
  if (!project) {
    const names = known.map(({ name }) => name).sort();
    const some = `${names.slice(0, MOST_NAMED).join(', ')}${names.length > MOST_NAMED ? ' and more' : ''}`;
    throw new UsageError(`${account.cloud.source} can reach no project "${word}"; it can reach ${some || 'none'}`);
  }
  if (namesakes.length) {
    const ids = [project, ...namesakes].map(({ id }) => id).join(', ');
    throw new UsageError(`several domains have a project "${word}"; pass one of their ids to --project: ${ids}`);
  }
  const hasRole = usable.some(({ id }) => id === project.id);
  return { login: loginOf(hasRole ? await scopedTo(account, project, signal) : account, host), project };
}
