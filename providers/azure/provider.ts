import { type Provider, startLifetime } from 'cloudreap/plugin';
import { logIn } from './auth/login.ts';
import { findSubscription } from './auth/subscription.ts';
import { Arm } from './client/arm.ts';
import { usualActions } from './kinds/shared/actions.ts';
import type { Cloud } from './kinds/shared/kind.ts';
import { kinds } from './kinds/shared/lookup.ts';
import { scan } from './scan/scan.ts';
import { scanOptionsOf } from './settings.ts';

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
  async connect(request, host) {
    const life = startLifetime();
    try {
      const options = scanOptionsOf(request);
      const { rest, graph, subscription } = await logIn(request, host, life.signal);
      const { id, name } = await findSubscription(rest, subscription, request.signal);
      const cloud: Cloud = { arm: new Arm(rest, id), graph, options, unrelatedZones: new Map() };
      const where = new URL(rest.endpoint).host;
      return {
        place: {
          id: `${where}/subscriptions/${id.toLowerCase()}`,
          label: `Azure subscription ${name ? `${name} (${id})` : id} at ${where}`,
        },
        kinds: kinds.map((kind) => {
          const usual = usualActions(cloud, kind);
          return { name: kind.name, service: kind.service, ...(kind.actions?.(cloud, usual) ?? usual) };
        }),
        scan: (scanRequest) => scan(cloud, scanRequest),
        close: async () => life.end(),
      };
    } catch (error) {
      life.end();
      request.signal.throwIfAborted();
      throw error;
    }
  },
};
