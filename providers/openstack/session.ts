import { CloudError, type Session, startLifetime } from 'cloudreap/plugin';
import type { Login, Project } from './auth/types.ts';
import { Api } from './client/api.ts';
import { type Census, Reach } from './client/reach.ts';
import type { Scope } from './client/records.ts';
import type { Service } from './client/services.ts';
import type { Cloud } from './scan/context.ts';
import { quotaSources } from './scan/quotas.ts';
import { kinds, scan } from './scan/scan.ts';

/** What the sessions of an admin's survey have in common. */
export interface Shared {
  census: Census;
  apis: Map<Service, Api>;
}

export function placeId(project: Project, region: string | undefined): string {
  return region ? `${project.id}/${region}` : project.id;
}

/** `project` is the login's own, unless that is an admin's. */
export function sessionOf(
  login: Login,
  project: Project = { id: login.projectId, name: login.projectName },
  shared?: Shared,
): Session {
  const sizes = new Map<Scope, number>();
  const life = startLifetime();
  const isVisit = project.id !== login.projectId;
  const apis = shared?.apis ?? new Map<Service, Api>();
  const swift = new Api(isVisit ? inAccountOf(project, login) : login, 'object-store');
  const cloud: Cloud = {
    projectId: project.id,
    isAdmin: login.roles.includes('admin'),
    life: life.signal,
    reach: new Reach(project.id, isVisit, shared?.census),
    api(service): Api {
      if (service === swift.service) return swift;
      const api = apis.get(service) ?? new Api(login, service);
      apis.set(service, api);
      return api;
    },
    sizeOf: (scope) => sizes.get(scope) ?? 0,
  };
  const region = login.region ? `, region ${login.region}` : '';
  return {
    place: {
      id: placeId(project, login.region),
      label: `OpenStack project ${project.name} (${project.id})${region} at ${new URL(login.authUrl).host}`,
    },
    address: { project: project.id, region: login.region },
    kinds: kinds.map(({ name, service, reportsIdle, actions }) => ({
      name,
      service,
      reportsIdle,
      ...actions(cloud.api(service), cloud),
    })),
    scan: (request) => scan(cloud, sizes, request),
    quotas: () => quotaSources(cloud),
    close: async () => life.end(),
  };
}

/** Swift lists one account at a time. A URL that names none would lead to the admin's own containers. */
function inAccountOf(project: Project, login: Login): Login {
  return {
    ...login,
    endpointOf(types): string | undefined {
      const url = login.endpointOf(types);
      if (url === undefined || url.includes(login.projectId)) return url?.replace(login.projectId, project.id);
      throw new CloudError(
        'fatal',
        "the object store's URL names no project, so only a role in the project can reach it",
      );
    },
  };
}
