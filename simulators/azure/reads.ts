import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import type { Jobs } from './jobs.ts';
import type { Pages } from './pages.ts';
import { refuse } from './rules.ts';
import { dig, groupKeyOf, isWithin, type Json, type Store, type Stored, typeOf } from './store.ts';
import { isRecordSet, isTracked, powerStateOf, summaryOf, viewOf, withPowerState } from './views.ts';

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

/** The 404 for something in a group that is not there. */
export function missingGroup(store: Store, path: string): SimReply | undefined {
  const group = groupKeyOf(path);
  if (!group.includes('/resourcegroups/') || store.get(group)) return undefined;
  return refuse({
    status: 404,
    code: 'ResourceGroupNotFound',
    message: `Resource group '${group}' could not be found.`,
  });
}

export function notFound(path: string, code = 'ResourceNotFound'): SimReply {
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
    if (key.endsWith('/usages')) return this.#usages(fourth, segments.at(-2) ?? '');
    if (third === 'providers' && segments.length === 5) return this.#provider(fourth);
    const stored = store.get(key);
    if (stored && url.searchParams.get('$expand') === 'instanceView') return json(200, withPowerState(store, stored));
    if (stored) return method === 'HEAD' ? { status: 204 } : json(200, viewOf(store, stored));
    const noGroup = missingGroup(store, key);
    if (noGroup) return noGroup;
    // An id has an even number of segments, and a collection an odd one.
    return segments.length % 2 === 1 ? notFound(path) : this.#list(key, url);
  }

  #list(key: string, url: URL): SimReply {
    const store = this.#store;
    const [scope, last] = [key.slice(0, key.lastIndexOf('/')), key.slice(key.lastIndexOf('/') + 1)];
    const withTimes = url.searchParams.get('$expand')?.includes('createdTime') ?? false;
    const whole = (stored: Stored): Json | undefined => store.get(stored.key) && viewOf(store, stored);
    const within = (where: string, everywhere: () => Stored[]): Stored[] =>
      store.get(where) ? store.descendantsOf(where) : everywhere();
    if (last === 'resourcegroups') {
      const view = (group: Stored): Json | undefined =>
        store.get(group.key) && { ...whole(group), ...summaryOf(store, group, withTimes) };
      return this.#pages.reply(url, () => store.ofType('Microsoft.Resources/resourceGroups'), view);
    }
    if (last === 'resources') {
      const find = (): Stored[] => [
        ...within(scope, () => [...store.all()]).filter((stored) => isTracked(stored) && !stored.unlisted),
        ...this.#jobs.ghosts().filter((ghost) => isWithin(ghost.key, scope)),
      ];
      return this.#pages.reply(url, find, (stored) => summaryOf(store, stored, withTimes));
    }
    const type = typeOf(`${key}/name`);
    if (type.split('/').length > 2) {
      if (!store.get(scope)) return notFound(scope, 'ParentResourceNotFound');
      const fits = (child: Stored): boolean =>
        last === 'recordsets' || last === 'all' ? isRecordSet(child) : child.type.toLowerCase() === type;
      return this.#pages.reply(url, () => store.childrenOf(scope).filter(fits), whole);
    }
    const where = key.slice(0, key.lastIndexOf('/providers/'));
    const find = (): Stored[] =>
      within(where, () => store.ofType(type)).filter((stored) => stored.type.toLowerCase() === type);
    return this.#pages.reply(url, find, url.searchParams.get('statusOnly') === 'true' ? powerStateOf : whole);
  }

  #usages(namespace: string, region: string): SimReply {
    const views = (noun: string): Json[] =>
      this.#store
        .ofType(`${namespace}/${noun}`)
        .map((stored) => viewOf(this.#store, stored))
        .filter(({ location }) => location === region);
    const coresOf = (machine: Json): number =>
      SIZES.find(({ name }) => dig(machine, 'properties.hardwareProfile.vmSize').includes(name))?.numberOfCores ?? 0;
    const value = Object.entries(LIMITS[namespace] ?? {}).map(([name, limit]) => ({
      name: { value: name, localizedValue: name },
      unit: 'Count',
      currentValue:
        name === 'cores' ? views('virtualMachines').reduce((sum, one) => sum + coresOf(one), 0) : views(name).length,
      limit,
    }));
    return json(200, { value });
  }

  /** A namespace knows the types that it has ever held. */
  #provider(namespace: string): SimReply {
    const types = this.#store.types().filter((type) => type.startsWith(`${namespace}/`));
    if (!types.length) return notFound(namespace, 'InvalidResourceNamespace');
    const resourceTypes = types.map((type) => ({
      resourceType: type.slice(namespace.length + 1),
      apiVersions: ['2025-01-01-preview', '2023-08-01'],
    }));
    return json(200, { namespace, registrationState: 'Registered', resourceTypes });
  }
}
