import { setMaxListeners } from 'node:events';
import { Compactor, type Inventory, type Provider, ScanLog, type ScanRequest } from '../../src/plugin/index.ts';
import { logIn } from './auth/login.ts';
import type { Login } from './auth/types.ts';
import { Api } from './client/api.ts';
import type { Basic, Scope } from './client/records.ts';
import { LIMITS, type Service, SERVICE_ALIASES } from './client/services.ts';
import { kinds } from './kinds/index.ts';
import type { Cloud, Scan } from './kinds/shared/kind.ts';
import { Project } from './scan/listings.ts';

export const provider: Provider = {
  name: 'openstack',
  services: LIMITS,
  serviceAliases: SERVICE_ALIASES,
  async connect(request, host) {
    const login = await logIn(request, host);
    const sizes = new Map<Scope, number>();
    const life = new AbortController();
    setMaxListeners(0, life.signal);
    const cloud = cloudFor(login, sizes, life.signal);
    const region = login.region ? `, region ${login.region}` : '';
    return {
      place: {
        id: login.region ? `${login.projectId}/${login.region}` : login.projectId,
        label: `OpenStack project ${login.projectName} (${login.projectId})${region} at ${new URL(login.authUrl).host}`,
      },
      kinds: kinds.map(({ name, service, actions }) => ({ name, service, ...actions(cloud.api(service), cloud) })),
      scan: (scanRequest) => scanProject(cloud, sizes, scanRequest),
      close: async () => life.abort(new Error('the session has ended')),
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

/** Lists everything unfiltered and side by side. A filter cannot be trusted, and what is not ours matters too. */
async function scanProject(cloud: Cloud, sizes: Map<Scope, number>, request: ScanRequest): Promise<Inventory> {
  const log = new ScanLog(request);
  const reads = new Map<Scope, Promise<readonly Basic[] | undefined>>();
  const listed = (async (scope: Scope) => (await reads.get(scope)) ?? []) as Scan['listed'];
  for (const { service, lists = {} } of kinds) {
    const api = cloud.api(service);
    for (const [scope, list] of Object.entries(lists)) {
      const gap = (message: string): void => log.addGap({ service, scope, message });
      const read = async (): Promise<Basic[] | undefined> =>
        api.exists() ? list({ cloud, api, listed, gap, signal: request.signal }) : undefined;
      // It starts once this loop is done, so that it finds any listing that it waits for.
      reads.set(
        scope as Scope,
        Promise.resolve().then(() => log.read(service, scope, read)),
      );
    }
  }
  const listings = new Map<Scope, readonly Basic[]>();
  await Promise.all(
    [...reads].map(async ([scope, read]) => {
      const records = await read;
      if (!records) return;
      listings.set(scope, records);
      sizes.set(scope, records.length);
    }),
  );
  const project = new Project(cloud.projectId, listings);
  const compactor = new Compactor();
  const resources = kinds.flatMap((kind) => Array.from(kind.describe(project), (one) => compactor.resource(one)));
  // Upstream servers are known only by their ports.
  return log.inventory(resources, ['server', 'port']);
}
