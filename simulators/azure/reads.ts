import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import type { Jobs } from './jobs.ts';
import type { Pages } from './pages.ts';
import { refuse } from './rules.ts';
import { dig, toGroupKey, isWithin, type Json, type Store, type Stored, parseType } from './store.ts';
import { isRecordSet, isTracked, renderPowerState, renderSummary, renderBody, renderWithPowerState } from './views.ts';

const SIZES = [
  { name: 'Standard_D4s_v3', numberOfCores: 4, memoryInMB: 16_384 },
  { name: 'Standard_D8s_v3', numberOfCores: 8, memoryInMB: 32_768 },
];

/** The subscription's limits, by namespace and by the name of the usage. */
const LIMITS: Record<string, Record<string, number>> = {
  'microsoft.compute': { cores: 350, virtualMachines: 25_000, availabilitySets: 2500 },
  'microsoft.network': {
    VirtualNetworks: 1000,
    NetworkInterfaces: 65_536,
    NetworkSecurityGroups: 5000,
    PublicIPAddresses: 1000,
    LoadBalancers: 1000,
  },
};

/** Returns the 404 for a path whose resource group does not exist. */
export function refuseIfGroupMissing(store: Store, path: string): SimReply | undefined {
  const group = toGroupKey(path);
  if (!group.includes('/resourcegroups/') || store.get(group)) return undefined;
  return refuse({
    status: 404,
    code: 'ResourceGroupNotFound',
    message: `Resource group '${group}' could not be found.`,
  });
}

export function refuseAsNotFound(path: string, code = 'ResourceNotFound'): SimReply {
  return refuse({ status: 404, code, message: `The resource '${path}' was not found.` });
}

export class Reads {
  readonly #store: Store;
  readonly #jobs: Jobs;
  readonly #pages: Pages;

  constructor(store: Store, jobs: Jobs, pages: Pages) {
    this.#store = store;
    this.#jobs = jobs;
    this.#pages = pages;
  }

  handle(path: string, { method, url }: SimRequest): SimReply {
    const store = this.#store;
    const key = path.toLowerCase();
    const segments = key.split('/');
    const [, , , third = '', fourth = ''] = segments;
    if (third.startsWith('operation')) return this.#jobs.poll(third, fourth);
    if (key.endsWith('/vmsizes')) return json(200, { value: SIZES });
    if (key.endsWith('/usages')) return this.#listUsages(fourth, segments.at(-2) ?? '');
    if (third === 'providers' && segments.length === 5) return this.#describeProvider(fourth);
    const stored = store.get(key);
    if (stored && url.searchParams.get('$expand') === 'instanceView')
      return json(200, renderWithPowerState(store, stored));
    if (stored) return method === 'HEAD' ? { status: 204 } : json(200, renderBody(store, stored));
    const noGroup = refuseIfGroupMissing(store, key);
    if (noGroup) return noGroup;
    // An id has an even number of segments, and a collection an odd one.
    return segments.length % 2 === 1 ? refuseAsNotFound(path) : this.#list(key, url);
  }

  #list(key: string, url: URL): SimReply {
    const store = this.#store;
    const scope = key.slice(0, key.lastIndexOf('/'));
    const last = key.slice(key.lastIndexOf('/') + 1);
    const withTimes = url.searchParams.get('$expand')?.includes('createdTime') ?? false;
    const whole = (stored: Stored): Json | undefined => store.get(stored.key) && renderBody(store, stored);
    const within = (where: string, everywhere: () => Stored[]): Stored[] =>
      store.get(where) ? store.listDescendants(where) : everywhere();
    if (last === 'resourcegroups') {
      const view = (group: Stored): Json | undefined =>
        store.get(group.key) && { ...whole(group), ...renderSummary(store, group, withTimes) };
      return this.#pages.reply(url, () => store.listByType('Microsoft.Resources/resourceGroups'), view);
    }
    if (last === 'resources') {
      const find = (): Stored[] => [
        ...within(scope, () => [...store.all()]).filter((stored) => isTracked(stored) && !stored.unlisted),
        ...this.#jobs.listStaleEntries().filter((ghost) => isWithin(ghost.key, scope)),
      ];
      return this.#pages.reply(url, find, (stored) => renderSummary(store, stored, withTimes));
    }
    const type = parseType(`${key}/name`);
    if (type.split('/').length > 2) {
      if (!store.get(scope)) return refuseAsNotFound(scope, 'ParentResourceNotFound');
      const fits = (child: Stored): boolean =>
        last === 'recordsets' || last === 'all' ? isRecordSet(child) : child.type.toLowerCase() === type;
      return this.#pages.reply(url, () => store.listChildren(scope).filter(fits), whole);
    }
    const where = key.slice(0, key.lastIndexOf('/providers/'));
    const find = (): Stored[] =>
      within(where, () => store.listByType(type)).filter((stored) => stored.type.toLowerCase() === type);
    return this.#pages.reply(url, find, url.searchParams.get('statusOnly') === 'true' ? renderPowerState : whole);
  }

  #listUsages(namespace: string, region: string): SimReply {
    const views = (noun: string): Json[] =>
      this.#store
        .listByType(`${namespace}/${noun}`)
        .map((stored) => renderBody(this.#store, stored))
        .filter(({ location }) => location === region);
    const countCores = (machine: Json): number =>
      SIZES.find(({ name }) => dig(machine, 'properties.hardwareProfile.vmSize').includes(name))?.numberOfCores ?? 0;
    const value = Object.entries(LIMITS[namespace] ?? {}).map(([name, limit]) => ({
      name: { value: name, localizedValue: name },
      unit: 'Count',
      currentValue:
        name === 'cores' ? views('virtualMachines').reduce((sum, one) => sum + countCores(one), 0) : views(name).length,
      limit,
    }));
    return json(200, { value });
  }

  /** A namespace knows the types that it has ever held. */
  #describeProvider(namespace: string): SimReply {
    const types = this.#store.types().filter((type) => type.startsWith(`${namespace}/`));
    if (!types.length) return refuseAsNotFound(namespace, 'InvalidResourceNamespace');
    const resourceTypes = types.map((type) => ({
      resourceType: type.slice(namespace.length + 1),
      apiVersions: ['2025-01-01-preview', '2023-08-01'],
    }));
    return json(200, { namespace, registrationState: 'Registered', resourceTypes });
  }
}
