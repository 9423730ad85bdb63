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
  const { settings, signal } = request;
  const host = askingOnce(given);
  const life = startLifetime();
  const close = async (): Promise<void> => life.end();
  const account = await signIn(request, host);
  const regions = settings.allRegions ? await regionsOf(account, signal) : [];
  const sitesIn = (signedIn: Account): Promise<Site[]> =>
    settings.allProjects ? projectsOf(signedIn, signal, life.signal, host) : oneProject(signedIn, request, host);
  if (!regions.length) return { sites: await sitesIn(account), close };

  const found: Required<Survey> = { sites: [], unreached: [], close };
  for (const region of regions) {
    try {
      // A region of clouds.yaml may have a login of its own.
      for (const site of await sitesIn(await signIn({ ...request, settings: { ...settings, region } }, host))) {
        const name = settings.allProjects ? `${site.name}/${region}` : region;
        found.sites.push({ ...site, name, settings: { ...site.settings, region } });
      }
    } catch (error) {
      signal.throwIfAborted();
      found.unreached.push({ name: region, error });
    }
  }
  return found;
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
