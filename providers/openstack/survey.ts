import {
  type ConnectRequest,
  groupBy,
  type Host,
  type Session,
  type Site,
  startLifetime,
  type Survey,
} from 'cloudreap/plugin';
import { regionsIn } from './auth/catalog.ts';
import { type Account, loginOf, scopedTo, signIn } from './auth/login.ts';
import { everyProject, reachProject, usableProjects } from './auth/projects.ts';
import type { Project } from './auth/types.ts';
import { Census } from './client/reach.ts';
import { placeId, sessionOf } from './session.ts';

/** Every project, every region, or both. */
export async function survey(request: ConnectRequest, given: Host): Promise<Survey> {
  const host = askingOnce(given);
  const life = startLifetime();
  const account = await signIn(request, host);
  const regions = request.settings.allRegions ? await regionsOf(account, request.signal) : [];
  const sitesIn = (signedIn: Account): Promise<Site[]> =>
    request.settings.allProjects
      ? projectsOf(signedIn, request.signal, life.signal, host)
      : oneProject(signedIn, request, host);
  if (!regions.length) return { sites: await sitesIn(account), close: async () => life.end() };

  const sites: Site[] = [];
  for (const region of regions) {
    // A region of clouds.yaml may have a login of its own.
    const found = await signIn({ ...request, settings: { ...request.settings, region } }, host)
      .then(sitesIn)
      .catch((error: unknown): Site[] => [
        {
          id: region,
          name: '',
          settings: request.settings.allProjects ? { allProjects: true } : {},
          open: () => Promise.reject(error),
        },
      ]);
    request.signal.throwIfAborted();
    for (const site of found) {
      const name = request.settings.allProjects && site.name ? `${site.name}/${region}` : region;
      sites.push({ ...site, name, settings: { ...site.settings, region } });
    }
  }
  return { sites, close: async () => life.end() };
}

function askingOnce(host: Host): Host {
  const { promptSecret } = host;
  const answers = new Map<string, Promise<string>>();
  const ask = (question: string): Promise<string> => {
    if (!answers.has(question) && promptSecret) answers.set(question, promptSecret(question));
    return answers.get(question) as Promise<string>;
  };
  return { ...host, promptSecret: promptSecret && ask };
}

async function regionsOf(account: Account, signal: AbortSignal): Promise<string[]> {
  if (account.cloud.regions) return account.cloud.regions;
  // Only a token for a project has a catalog.
  const [project] = account.token.project ? [account.token.project] : await usableProjects(account, signal);
  return regionsIn((project ? await scopedTo(account, project, signal) : account).token.endpoints).sort();
}

async function oneProject(account: Account, { settings, signal }: ConnectRequest, host: Host): Promise<Site[]> {
  const { login, project } =
    typeof settings.project === 'string'
      ? await reachProject(account, settings.project, signal, host)
      : { login: loginOf(account, host), project: account.token.project as Project };
  return [
    {
      id: placeId(project, login.region),
      name: project.name,
      settings: {},
      open: async () => sessionOf(login, project),
    },
  ];
}

async function projectsOf(account: Account, signal: AbortSignal, life: AbortSignal, host: Host): Promise<Site[]> {
  const every = await everyProject(account, signal);
  const projects = every ?? (await usableProjects(account, signal));
  const admin = every && loginOf(account, host);
  const shared = { census: new Census(life), apis: new Map() };
  const open = async (project: Project, later: AbortSignal): Promise<Session> =>
    admin ? sessionOf(admin, project, shared) : sessionOf(loginOf(await scopedTo(account, project, later), host));
  const namesakes = groupBy(projects, ({ name }) => name);
  return projects
    .map((project) => ({
      id: placeId(project, account.cloud.options.text('region_name')),
      name: namesakes.get(project.name)?.length === 1 ? project.name : `${project.name} (${project.id})`,
      settings: { project: project.id },
      open: (later: AbortSignal) => open(project, later),
    }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
