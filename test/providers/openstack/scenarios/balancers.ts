// The cloud controller, its ingress controller, and the balancers and addresses that they share with others.
import { expect } from 'vitest';
import { listenersFor } from '../support/builder.ts';
import { installerFields } from '../support/cluster-builder.ts';
import { ANY } from '../support/judge.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

export const balancers: Scenario[] = [
  {
    name: "Services under the default cluster name, one with the user's own address",
    async build({ gone, kept }) {
      const ours = await gone.serviceSecurityGroup('kubernetes', 'one');
      const theirs = await kept.serviceSecurityGroup('kubernetes', 'two');
      await kept.serviceSecurityGroup('kubernetes', 'unused');
      const [cluster, neighbour] = await Promise.all([
        gone.cluster(A, { masters: 0, workerGroups: [ours] }),
        kept.cluster(B, { masters: 0, workerGroups: [theirs] }),
      ]);
      const [one, three] = await Promise.all([
        gone.service('kubernetes', 'one', cluster.network),
        gone.service('kubernetes', 'three', cluster.network, { address: false }),
        kept.service('kubernetes', 'two', neighbour.network),
      ]);
      kept.claim(await kept.floatingIp(three.vipPort, { description: 'production DNS target' }), { port_id: null });
      return { verdicts: { inherited: [ours, one, one.floatingIp, three] } };
    },
  },
  {
    name: "on the user's network: an upgraded Service and an Ingress go, and a nameless Service stays",
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      const shared = await kept.serviceSecurityGroup('kubernetes', 'both');
      await gone.port(`${A}-api-port`, network, { groups: [shared], ...installerFields(A) });
      await kept.port('another-node', network, { groups: [shared] });
      await gone.serviceSecurityGroup(A, 'unused');

      const name = `kube_ingress_${A}_web_shop`;
      const origin = `shop in namespace web from cluster ${A}`;
      const [upgraded, ingress] = await Promise.all([
        gone.service(A, 'upgraded', network, { described: 'kubernetes' }),
        gone.loadBalancer(name, network, { description: `Kubernetes Ingress ${origin}, version: 4711` }),
        kept.service('kubernetes', 'nameless', network),
      ]);
      await gone.floatingIp(ingress.vipPort, { description: `Floating IP for Kubernetes ingress ${origin}` });
      const tags = ['octavia.ingress.kubernetes.io', 'web_shop'];
      for (const [builder, id] of [
        [gone, A],
        [kept, B],
      ] as const) {
        await builder.securityGroup(`kube_ingress_${id}_web_shop`, {
          description: `Security group created for Ingress web/shop from cluster ${id}`,
          tags,
        });
      }
      return { verdicts: { marked: [upgraded, ingress], inherited: [upgraded.floatingIp] } };
    },
  },
  {
    name: "the user's balancer loses the Service's listener, and then its tag",
    async build({ gone, kept, either }) {
      const ours = `kube_service_${A}_web_front`;
      const theirs = `kube_service_${B}_web_front`;
      const balancer = await kept.loadBalancer('edge', await kept.routedNetwork('shared'), {
        tags: ['team=web', ours, theirs],
      });
      kept.claim(balancer, { tags: ['team=web', theirs] });
      await kept.floatingIp(balancer.vipPort);
      const listener = await gone.listener(`listener_0_${ours}`, balancer, 8443, { tags: [ours] });
      await either.pool(`pool_0_${ours}`, balancer, listener);
      await kept.listener(`listener_0_${theirs}`, balancer, 9443, { tags: [theirs] });
      return {
        verdicts: { borrowed: [balancer] },
        verify: ({ log }) =>
          expect(log.findLast(({ write }) => write).url.pathname).toContain(`/loadbalancers/${balancer.id}`),
      };
    },
  },
  {
    name: "a balancer that another cluster's Service shares, and an address that another cluster reuses",
    exit: 3,
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      const theirs = `kube_service_${B}_web_back`;
      const balancer = await kept.service(A, 'front', network, { tags: [theirs] });
      kept.claim(balancer, { tags: ANY });
      await kept.listener(`listener_0_${theirs}`, balancer, 9443, { tags: [theirs] });
      const description = (service: string) =>
        `Floating IP for Kubernetes external service web/${service} from cluster ${A}`;
      const reused = await kept.floatingIp(await kept.port(`${B}-ingress-port`, network, installerFields(B)), {
        description: description('old'),
      });
      await gone.floatingIp(undefined, { description: description('idle') });
      return { says: [balancer.name, reused.floating_ip_address, B] };
    },
  },
  {
    name: "members: a nameless Service on the user's network goes if every member is the cluster's",
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      const node = await gone.port(`${A}-worker-0-b2c4d-0`, network, installerFields(A));
      const database = await kept.port('database', network);
      const [ours] = await Promise.all([
        gone.service('kubernetes', 'front', network, { members: [node] }),
        kept.service('kubernetes', 'mixed', network, { members: [node, database] }),
      ]);
      return { verdicts: { inherited: [ours, ours.floatingIp] } };
    },
  },
  {
    name: "members: the same address on another subnet, or a balancer that is no Service's, proves nothing",
    simulatorOnly: 'the lab would only be slower',
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      const twin = await kept.network('twin', { subnet: { cidr: network.subnet.cidr } });
      const fixed_ips = [{ ip_address: `${network.prefix}.0.50` }];
      const node = await gone.port(`${A}-worker-0-b2c4d-0`, network, { fixed_ips, ...installerFields(A) });
      const members = [await kept.port('another-node', twin, { fixed_ips })];
      await kept.service('kubernetes', 'twin', twin, { address: false, members });
      await kept.service('kubernetes', 'empty', network, { address: false, members: [] });
      await kept.loadBalancer('edge', network, { listeners: listenersFor([node]) });
    },
  },
  {
    name: "reserved VIP port: it stays, and the Service's balancer and address go",
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      const port = kept.claim(await kept.port('reserved-vip', network, { groups: [] }), { security_groups: [] });
      await gone.service(A, 'front', network, { vip_port_id: port.id });
      return { verdicts: { borrowed: [port] } };
    },
  },
  {
    name: "reserved VIP port: the user's own address stays bound to it",
    simulatorOnly: 'the lab would only be slower',
    async build({ gone, kept }) {
      const network = await kept.routedNetwork('shared');
      const port = kept.claim(await kept.port('reserved-vip', network, { groups: [] }), { security_groups: [] });
      await gone.service(A, 'front', network, { vip_port_id: port.id, address: false });
      await kept.floatingIp(port, { description: 'production DNS target' });
    },
  },
  {
    name: "an amphora's port on a member network goes with its balancer",
    simulatorOnly: "the lab's amphorae have no ports on member networks",
    async build({ gone, kept }) {
      const { network, workers } = await gone.cluster(A);
      const balancer = await gone.service(A, 'front', await kept.routedNetwork('dmz'));
      await gone.member(balancer, await gone.pool('pool_0', balancer, balancer.listeners[0]), workers[0].port);
      return { order: [[balancer, network]] };
    },
  },
  {
    name: "a foreign balancer's member port holds the cluster's network",
    simulatorOnly: "the lab's amphorae have no ports on member networks",
    exit: 3,
    async build({ gone, kept, either }) {
      const { network, workers } = await gone.cluster(A);
      const balancer = await kept.loadBalancer('edge', await kept.routedNetwork('dmz'));
      await kept.member(balancer, await kept.pool('backends', balancer, balancer.listeners[0]), workers[0].port);
      either.claim(network.parts);
      kept.claim([network, network.subnet]);
    },
  },
];
