import { type Provider, startLifetime } from 'cloudreap/plugin';
import { logIn } from './auth/login.ts';
import type { Login } from './auth/types.ts';
import { Api } from './client/api.ts';
import type { Scope } from './client/records.ts';
import { LIMITS, type Service, SERVICE_ALIASES } from './client/services.ts';
import type { Cloud } from './kinds/shared/kind.ts';
import { kinds, scan } from './scan/scan.ts';

export const provider: Provider = {
  name: 'openstack',
  services: LIMITS,
  serviceAliases: SERVICE_ALIASES,
  async connect(request, host) {
    const login = await logIn(request, host);
    const sizes = new Map<Scope, number>();
    const life = startLifetime();
    const cloud = cloudFor(login, sizes, life.signal);
    const region = login.region ? `, region ${login.region}` : '';
    return {
      place: {
        id: login.region ? `${login.projectId}/${login.region}` : login.projectId,
        label: `OpenStack project ${login.projectName} (${login.projectId})${region} at ${new URL(login.authUrl).host}`,
      },
      kinds: kinds.map(({ name, service, actions }) => ({ name, service, ...actions(cloud.api(service), cloud) })),
      scan: (scanRequest) => scan(cloud, sizes, scanRequest),
      close: async () => life.end(),
    };
  },
};

function cloudFor(login: Login, sizes: ReadonlyMap<Scope, number>, life: AbortSignal): Cloud {
  const apis = new Map<Service, Api>();
  return {
    projectId: login.projectId,
    isAdmin: login.roles.includes('admin'),
    life,
    api(service): Api {
      const api = apis.get(service) ?? new Api(login, service);
      apis.set(service, api);
      return api;
    },
    sizeOf: (scope) => sizes.get(scope) ?? 0,
  };
}
