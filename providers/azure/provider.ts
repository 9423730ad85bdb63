import { type ConnectRequest, groupBy, type Host, type Provider, type Session, startLifetime } from 'cloudreap/plugin';
import { logIn } from './auth/login.ts';
import { findSubscription, listSubscriptions, type Subscription } from './auth/subscription.ts';
import { Arm } from './client/arm.ts';
import { usualActions } from './kinds/shared/actions.ts';
import type { Cloud } from './kinds/shared/kind.ts';
import { catalog, kinds } from './kinds/shared/lookup.ts';
import { quotaSources } from './scan/quotas.ts';
import { scan } from './scan/scan.ts';
import { type ScanOptions, scanOptionsOf } from './settings.ts';

/** Resource Manager refills 25 reads a second, and lets a burst of 250 through. The limiter slows down when it is told to. */
const ARM = { rate: 25, concurrency: 12 };

export const provider: Provider = {
  name: 'azure',
  services: {
    resources: ARM,
    compute: ARM,
    network: ARM,
    dns: ARM,
    storage: ARM,
    identity: ARM,
    authorization: ARM,
    locks: ARM,
    graph: { rate: 10, concurrency: 4 },
    login: { rate: 5, concurrency: 2 },
  },
  serviceAliases: { 'role-assignments': 'authorization', 'microsoft-graph': 'graph' },
  connect: (request, host) =>
    withLogin(request, host, async (login, options, close) => {
      const subscription = await findSubscription(login.rest, login.subscription, request.signal);
      const { azureCloud, armEndpoint } = request.settings;
      const address = { subscription: subscription.id, azureCloud, armEndpoint };
      return { ...sessionOf(login, subscription, options), address, close };
    }),
  survey: (request, host) =>
    withLogin(request, host, async (login, options, close) => {
      const { subscriptions, error } = await listSubscriptions(login.rest, request.signal);
      const namesakes = groupBy(subscriptions, ({ name }) => name);
      const sites = subscriptions.map(({ id, name }) => ({
        id: id.toLowerCase(),
        name: name && namesakes.get(name)?.length === 1 ? name : id,
        settings: { subscription: id },
        open: async () => sessionOf(login, { id, name }, options),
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
    const options = scanOptionsOf(request);
    return await work(await logIn(request, host, life.signal), options, async () => life.end());
  } catch (error) {
    life.end();
    request.signal.throwIfAborted();
    throw error;
  }
}

function sessionOf({ rest, graph }: Login, { id, name }: Subscription, options: ScanOptions): Session {
  const cloud: Cloud = {
    arm: new Arm(rest, id, catalog),
    graph,
    options,
    unrelatedZones: new Map(),
    pickedManagedClusters: new Set(),
    regions: new Set(),
  };
  const where = new URL(rest.endpoint).host;
  return {
    place: {
      id: `${where}/subscriptions/${id.toLowerCase()}`,
      label: `Azure subscription ${name ? `${name} (${id})` : id} at ${where}`,
    },
    kinds: kinds.map((kind) => {
      const usual = usualActions(cloud, kind);
      return {
        name: kind.name,
        service: kind.service,
        reportsIdle: kind.reportsIdle,
        ...(kind.actions?.(cloud, usual) ?? usual),
      };
    }),
    scan: (request) => scan(cloud, request),
    quotas: () => quotaSources(cloud),
  };
}
