// Octavia's OVN provider: a VIP port with no device, and one monitor port for all the balancers of a subnet.
import { expect } from 'vitest';
import type { Middleware } from '../../../../simulators/shared/server.ts';
import { type ClusterBuilder, installerFields } from '../support/cluster-builder.ts';
import { type Item, list } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const provider = 'ovn';

/** Returns the monitor port, with the builder's fate. Zed has none, and checks members from the metadata port. */
async function monitored(builder: ClusterBuilder, balancer: Item, network: Item, node: Item) {
  await builder.monitoredPool(balancer, node);
  const ports = await list(builder.session, 'port');
  return builder.claim(ports.filter(({ name }) => name === `ovn-lb-hm-${network.subnet.id}`));
}

async function service(builder: ClusterBuilder, cluster: string, network: Item, node: Item, vipNetwork = network) {
  const balancer = await builder.service(cluster, 'front', vipNetwork, { provider, address: false });
  return monitored(builder, balancer, network, node);
}

const buildNodePort = (builder: ClusterBuilder, id: string, network: Item) =>
  builder.port(`${id}-worker-0-b2c4d-0`, network, installerFields(id));

export const ovnBalancers: Scenario[] = [
  {
    name: 'OVN: the monitor port does not make a network shared, and goes with the last balancer',
    async build({ gone, session }) {
      const network = await gone.network(`${A}-openshift`, installerFields(A));
      const balancer = await gone.service('kubernetes', 'front', network, { address: false });
      const name = `ovn-lb-hm-${network.subnet.id}`;
      const port = await gone.port(name, network, {
        groups: [],
        device_owner: 'ovn-lb-hm:distributed',
        device_id: name,
      });
      // This balancer is an amphora, which every driver can have, so the test plays the OVN provider's part.
      const fault: Middleware = async ({ method, url }, next) => {
        if (method === 'DELETE' && url.pathname.endsWith(balancer.id))
          await session.attempt('network', 'DELETE', `/ports/${port.id}`);
        return next();
      };
      return { fault, untouched: [port], verdicts: { inherited: [balancer] } };
    },
  },
  {
    name: "OVN: Cluster API's balancer and a Service, beside a neighbour's balancer on another subnet",
    cluster: 'team1-demo',
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await gone.upstreamSite('team1-demo');
      const { port } = await gone.upstreamMachine('demo', 'demo-control-plane-x2x4z', network);
      const listeners = [{ protocol: 'TCP', protocol_port: 6443 }];
      await monitored(gone, await gone.apiBalancer('team1-demo', network, [], { provider, listeners }), network, port);
      const monitor = await service(gone, 'kubernetes', network, port);
      const theirs = await kept.clusterNetwork(B);
      await service(kept, B, theirs, await buildNodePort(kept, B, theirs));
      return { untouched: monitor };
    },
  },
  {
    name: "OVN: the cluster's subnet on the user's network goes, though the next subnet has a balancer",
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      await service(kept, B, network, await buildNodePort(kept, B, network));
      const subnet = await gone.subnet(`${A}-nodes`, network, { cidr: '192.168.0.0/24', ...installerFields(A) });
      kept.claim(network, { subnets: [network.subnet.id] });
      const node = await gone.port('node', network, { fixed_ips: [{ subnet_id: subnet.id }], ...installerFields(A) });
      return { untouched: await service(gone, A, { ...network, subnet }, node) };
    },
  },
  {
    name: "OVN: the user's balancer and metadata port stay, on the subnet that a Service's balancer leaves",
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await kept.network('byo');
      const { workers } = await gone.cluster(A, { network, masters: 0 });
      await service(gone, A, network, workers[0].port);
      const database = await kept.loadBalancer('database', network, { provider });
      await monitored(kept, database, network, await kept.port('db-0', network));
    },
  },
  {
    name: 'OVN: on Zed, a monitored balancer has no monitor port, and its network goes',
    driver: 'ovn',
    settings: { release: 'zed' },
    async build({ gone }) {
      const network = await gone.clusterNetwork(A);
      expect(await service(gone, A, network, await buildNodePort(gone, A, network))).toEqual([]);
    },
  },
  {
    name: "OVN: the monitor port stays for a neighbour's balancer on the same subnet",
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      await service(gone, A, network, await buildNodePort(gone, A, network));
      await service(kept, B, network, await buildNodePort(kept, B, network));
    },
  },
  {
    name: "OVN: a balancer with its VIP elsewhere takes its monitor port off the cluster's network",
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await gone.clusterNetwork(A);
      return {
        untouched: await service(gone, A, network, await buildNodePort(gone, A, network), await kept.network('dmz')),
      };
    },
  },
  {
    name: "OVN: the monitor port of a neighbour's balancer holds the cluster's network",
    exit: 3,
    driver: 'ovn',
    async build({ gone, kept }) {
      const network = await kept.network(`${A}-openshift`, installerFields(A));
      await service(kept, B, network, await buildNodePort(gone, A, network), await kept.network('dmz'));
    },
  },
];
