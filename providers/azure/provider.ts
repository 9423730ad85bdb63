import { type ConnectRequest, groupBy, type Host, type Provider, type Session, startLifetime } from 'cloudreap/plugin';
import { logIn } from './auth/login.ts';
import { findSubscription, listSubscriptions, type Subscription } from './auth/subscription.ts';
import { Arm } from './client/arm.ts';
import { createDefaultActions } from './kinds/shared/actions.ts';
import type { Cloud } from './kinds/shared/kind.ts';
import { catalog, kinds } from './kinds/shared/lookup.ts';
import { listQuotaSources } from './scan/quotas.ts';
import { scan } from './scan/scan.ts';
import { readScanOptions, type ScanOptions } from './settings.ts';

/** The portal does not show tags that start with `hidden-`, which Azure's own services write. */
const SYSTEM_TAGS = /^hidden-/i;

/**
 * Resource Manager allows 25 reads a second, with bursts of 250. The limiter slows down further when Azure throttles
 * it.
 */
const ARM_LIMITS = { rate: 25, concurrency: 12 };

export const provider: Provider = {
  name: 'azure',
  services: {
    resources: ARM_LIMITS,
    compute: ARM_LIMITS,
    network: ARM_LIMITS,
    dns: ARM_LIMITS,
    storage: ARM_LIMITS,
    identity: ARM_LIMITS,
    authorization: ARM_LIMITS,
    locks: ARM_LIMITS,
    graph: { rate: 10, concurrency: 4 },
    login: { rate: 5, concurrency: 2 },
  },
  serviceAliases: { 'role-assignments': 'authorization', 'microsoft-graph': 'graph' },
  connect: (request, host) =>
    withLogin(request, host, async (login, options, close) => {
      const subscription = await findSubscription(login.rest, login.subscription, request.signal);
      const { azureCloud, armEndpoint } = request.settings;
      const address = { subscription: subscription.id, azureCloud, armEndpoint };
      return { ...createSession(login, subscription, options), address, close };
    }),
  survey: (request, host) =>
    withLogin(request, host, async (login, options, close) => {
      const { subscriptions, error } = await listSubscriptions(login.rest, request.signal);
      const byName = groupBy(subscriptions, ({ name }) => name);
      const sites = subscriptions.map(({ id, name }) => ({
        id: id.toLowerCase(),
        name: name && byName.get(name)?.length === 1 ? name : id,
        settings: { subscription: id },
        open: async () => createSession(login, { id, name }, options),
      }));
      return { sites, unreached: error && [{ name: 'unlisted subscriptions', error }], close };
    }),
};

type Login = Awaited<ReturnType<typeof logIn>>;

async function withLogin<Result>(
  request: ConnectRequest,
  host: Host,
  work: (login: Login, options: ScanOptions, close: () => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const life = startLifetime();
  try {
    const options = readScanOptions(request);
    return await work(await logIn(request, host, life.signal), options, async () => life.end());
  } catch (error) {
    life.end();
    request.signal.throwIfAborted();
    throw error;
  }
}

function createSession({ rest, graph }: Login, { id, name }: Subscription, options: ScanOptions): Session {
  const cloud: Cloud = {
    arm: new Arm(rest, id, catalog),
    graph,
    options,
    unrelatedZones: new Map(),
    pickedManagedClusters: new Set(),
    regions: new Set(),
  };
  const hostName = new URL(rest.endpoint).host;
  return {
    place: {
      id: `${hostName}/subscriptions/${id.toLowerCase()}`,
      label: `Azure subscription ${name ? `${name} (${id})` : id} at ${hostName}`,
    },
    project: { id, name: name ?? id },
    kinds: kinds.map((kind) => {
      const defaults = createDefaultActions(cloud, kind);
      return {
        name: kind.name,
        service: kind.service,
        reportsIdle: kind.reportsIdle,
        systemTags: SYSTEM_TAGS,
        ...(kind.actions?.(cloud, defaults) ?? defaults),
      };
    }),
    scan: (request) => scan(cloud, request),
    quotas: () => listQuotaSources(cloud),
  };
}
