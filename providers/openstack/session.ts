import { CloudError, type Session, startLifetime } from 'cloudreap/plugin';
import type { Login, Project } from './auth/types.ts';
import { Api } from './client/api.ts';
import { ProjectLister, type SharedListings } from './client/project-lister.ts';
import { listUnsupportedServices, type Service } from './client/services.ts';
import type { Cloud } from './scan/context.ts';
import { listQuotaSources } from './scan/quotas.ts';
import { kinds, scan, type ScanMemory } from './scan/scan.ts';

/** The state that an admin's sessions share when they cover all projects. */
export interface SharedState {
  sharedListings: SharedListings;
  apis: Map<Service, Api>;
}

export function formatTargetId(project: Project, region: string | undefined): string {
  return region ? `${project.id}/${region}` : project.id;
}

/** `project` differs from the login's own project only if the login is an admin's. */
export function createSession(
  login: Login,
  project: Project = { id: login.projectId, name: login.projectName },
  shared?: SharedState,
): Session {
  const memory: ScanMemory = { sizes: new Map(), lastListings: new Map() };
  const life = startLifetime();
  const isAdminInOtherProject = project.id !== login.projectId;
  const apis = shared?.apis ?? new Map<Service, Api>();
  const swift = new Api(isAdminInOtherProject ? useSwiftAccount(project, login) : login, 'object-store');
  const cloud: Cloud = {
    projectId: project.id,
    isAdmin: login.roles.includes('admin'),
    user: login.user,
    life: life.signal,
    lister: new ProjectLister(project.id, isAdminInOtherProject, shared?.sharedListings),
    api(service): Api {
      if (service === swift.service) return swift;
      const api = apis.get(service) ?? new Api(login, service);
      apis.set(service, api);
      return api;
    },
    countRecords: (scope) => memory.sizes.get(scope) ?? 0,
  };
  const region = login.region ? `, region ${login.region}` : '';
  return {
    place: {
      id: formatTargetId(project, login.region),
      label: `OpenStack project ${project.name} (${project.id})${region} at ${new URL(login.authUrl).host}`,
    },
    address: { project: project.id, region: login.region },
    project,
    unsupportedServices: listUnsupportedServices(login.serviceTypes),
    kinds: kinds.map(({ name, service, reportsIdle, systemTags, actions }) => ({
      name,
      service,
      reportsIdle,
      systemTags,
      ...actions(cloud.api(service), cloud),
    })),
    scan: (request) => scan(cloud, memory, request),
    quotas: () => listQuotaSources(cloud),
    close: async () => life.end(),
  };
}

/**
 * Points the Swift URL at another project's account. A URL without a project id is refused, because it would list the
 * admin's own containers.
 */
function useSwiftAccount(project: Project, login: Login): Login {
  return {
    ...login,
    findEndpoint(types): string | undefined {
      const url = login.findEndpoint(types);
      if (url === undefined || url.includes(login.projectId)) return url?.replace(login.projectId, project.id);
      throw new CloudError(
        'fatal',
        "the object store's URL does not include a project, so the login needs a role in the project to access it",
      );
    },
  };
}
