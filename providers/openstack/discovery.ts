import {
  CloudError,
  type ConnectRequest,
  groupBy,
  type Host,
  type Session,
  type Settings,
  startLifetime,
  type Survey,
} from 'cloudreap/plugin';
import { listRegions } from './auth/catalog.ts';
import { type Account, createLogin, matchesProject, scopeToProject, signIn } from './auth/login.ts';
import {
  dedupeProjects,
  describeListingFailure,
  isAdmin,
  listAllProjects,
  listUsableProjects,
  logInToProject,
} from './auth/projects.ts';
import type { Project } from './auth/types.ts';
import { SharedListings } from './client/project-lister.ts';
import { createSession, formatTargetId } from './session.ts';

type Found = Required<Pick<Survey, 'sites' | 'unreached'>>;

interface Region {
  name: string;
  /** The ids of the projects whose catalog lacks this region. */
  without: ReadonlySet<string>;
}

/** Finds the projects and regions that `--all-projects` and `--all-regions` cover. */
export async function discoverProjects(request: ConnectRequest, given: Host): Promise<Survey> {
  const { settings, signal } = request;
  const host = cachePrompts(given);
  const life = startLifetime();
  const close = async (): Promise<void> => life.end();
  const account = await signIn(request, host);
  const findProjects = (signedIn: Account, without: ReadonlySet<string>): Promise<Found> =>
    settings.allProjects
      ? findAllProjects(signedIn, without, signal, life.signal, host)
      : findOneProject(signedIn, request, host);
  const regions = settings.allRegions ? await discoverRegions(account, request) : [];
  if (!regions.length) return { ...(await findProjects(account, new Set())), close };

  const found: Found = { sites: [], unreached: [] };
  for (const { name: region, without } of regions) {
    const qualifyName = (name: string): string => (settings.allProjects ? `${name}/${region}` : region);
    try {
      // A region of clouds.yaml may have a login of its own.
      const signedIn = await signIn({ ...request, settings: { ...settings, region } }, host);
      const { sites, unreached } = await findProjects(signedIn, without);
      for (const site of sites)
        found.sites.push({ ...site, name: qualifyName(site.name), settings: { ...site.settings, region } });
      for (const { name, error } of unreached) found.unreached.push({ name: qualifyName(name), error });
    } catch (error) {
      signal.throwIfAborted();
      found.unreached.push({ name: region, error });
    }
  }
  return { ...found, close };
}

function cachePrompts(host: Host): Host {
  const { promptSecret } = host;
  const answers = new Map<string, Promise<string>>();
  const ask = (question: string): Promise<string> => {
    if (!answers.has(question) && promptSecret) answers.set(question, promptSecret(question));
    return answers.get(question) as Promise<string>;
  };
  return { ...host, promptSecret: promptSecret && ask };
}

/** Keystone can give each project a catalog of its own, so the catalog of each project that will log in is read. */
async function discoverRegions(account: Account, { settings, signal }: ConnectRequest): Promise<Region[]> {
  if (account.cloud.regions) return account.cloud.regions.map((name) => ({ name, without: new Set() }));
  const catalogs = new Map<string, string[]>();
  let failure: unknown;
  for (const project of await listProjectsToLogInTo(account, settings, signal)) {
    try {
      catalogs.set(project.id, listRegions((await scopeToProject(account, project, signal)).token.endpoints));
    } catch (error) {
      // This project's login is tried again in every region, and a failure is reported there.
      signal.throwIfAborted();
      failure = error;
    }
  }
  if (failure && !catalogs.size) throw failure;
  const names = [...new Set([...catalogs.values()].flat())].sort();
  // A project whose catalog names no region is tried in every region, so that it cannot be left out of the report.
  const listProjectsWithout = (name: string): string[] =>
    [...catalogs].flatMap(([id, regions]) => (regions.length && !regions.includes(name) ? id : []));
  return names.map((name) => ({ name, without: new Set(isAdmin(account) ? [] : listProjectsWithout(name)) }));
}

/** An admin works on other projects with the token of the admin's own, so only that project's catalog matters. */
async function listProjectsToLogInTo(account: Account, settings: Settings, signal: AbortSignal): Promise<Project[]> {
  const { project: own } = account.token;
  const named = typeof settings.project === 'string' ? settings.project : undefined;
  if (own && (settings.allProjects ? isAdmin(account) : named === undefined)) return [own];
  const { projects } = await listUsableProjects(account, signal);
  if (settings.allProjects) return projects;
  const chosen =
    projects.find((project) => named !== undefined && matchesProject(project, named)) ?? own ?? projects[0];
  return chosen ? [chosen] : [];
}

async function findOneProject(account: Account, { settings, signal }: ConnectRequest, host: Host): Promise<Found> {
  const { login, project } =
    typeof settings.project === 'string'
      ? await logInToProject(account, settings.project, signal, host)
      : { login: createLogin(account, host), project: account.token.project as Project };
  const site = {
    id: formatTargetId(project, login.region),
    name: project.name,
    settings: {},
    open: async (): Promise<Session> => createSession(login, project),
  };
  return { sites: [site], unreached: [] };
}

/**
 * If the project listing fails, the known projects are still returned, and the failure is reported once for the rest.
 */
async function findAllProjects(
  account: Account,
  without: ReadonlySet<string>,
  signal: AbortSignal,
  life: AbortSignal,
  host: Host,
): Promise<Found> {
  const every = await listAllProjects(account, signal);
  const usable = every && !every.error ? undefined : await listUsableProjects(account, signal);
  const known = dedupeProjects([...(usable?.projects ?? []), ...(every?.projects ?? [])]);
  const projects = known.filter(({ id }) => !without.has(id));
  const admin = every?.projects.length ? createLogin(account, host) : undefined;
  const shared = { sharedListings: new SharedListings(life), apis: new Map() };
  const open = async (project: Project, later: AbortSignal): Promise<Session> =>
    admin
      ? createSession(admin, project, shared)
      : createSession(createLogin(await scopeToProject(account, project, later), host));
  const namesakes = groupBy(known, ({ name }) => name);
  const sites = projects
    .map((project) => ({
      id: formatTargetId(project, account.cloud.options.text('region_name')),
      name: namesakes.get(project.name)?.length === 1 ? project.name : `${project.name} (${project.id})`,
      settings: { project: project.id },
      open: (later: AbortSignal) => open(project, later),
    }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  const error = every?.error ?? usable?.error;
  if (!error) return { sites, unreached: [] };
  const message =
    `${describeListingFailure(account, error)}. ` +
    'To cover only some projects, name each one with --project or give it its own target';
  return { sites, unreached: [{ name: 'unlisted projects', error: new CloudError(error.kind, message) }] };
}
