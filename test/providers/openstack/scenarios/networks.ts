// Who else is on the cluster's network, and what the cluster does on other people's.
import { expect } from 'vitest';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { installerFields } from '../support/cluster-builder.ts';
import { show } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';
import { times } from '../support/session.ts';

const tags = [clusterTag(A)];

export const networks: Scenario[] = [
  {
    name: "a foreign server on the cluster's network keeps its port, address and route",
    exit: 3,
    async build({ gone, kept }) {
      const { network } = await gone.cluster(A, { workers: 0 });
      const port = await kept.port('debug-vm-0', network);
      await kept.server('debug-vm', [port]);
      await kept.floatingIp(port);
      kept.claim(network.parts);
      return { says: ['debug-vm'], verdicts: { suspected: [await kept.port('unattached', network)] } };
    },
  },
  {
    name: 'a live cluster shares the network, so the unmarked balancer and port on it are only suspected',
    exit: 3,
    async build({ gone, kept }) {
      const network = await kept.clusterNetwork(A);
      const [balancer] = await Promise.all([
        kept.service('kubernetes', 'front', network),
        kept.machine(B, `${B}-master-0`, network),
      ]);
      const port = await kept.port('keepalived-vip', network);
      await kept.floatingIp(port);
      await gone.image(`${A}-rhcos`, { tags });
      return { verdicts: { suspected: [balancer, port] } };
    },
  },
  {
    name: "another project's port holds the network, though Neutron would delete it",
    simulatorOnly: 'it takes a shared network',
    exit: 3,
    async build({ gone, kept, either, sim }) {
      const { network } = await gone.cluster(A);
      const port = sim.seed({ project: 'other' }).port(network, { name: 'lodger' });
      either.claim(network.parts);
      kept.claim([network, network.subnet]);
      return { says: ['lodger'], untouched: [port] };
    },
  },
  {
    name: "the user's router loses the cluster's interfaces, and the route through them",
    async build({ gone, kept, session }) {
      const office = await kept.routedNetwork('office');
      await kept.floatingIp(await kept.port('jump-0', office));
      const owned = await times(2, (index) => gone.network(`${A}-net-${index}`, { tags }));
      for (const network of owned) await gone.routerInterface(office.router, network);
      const routes = [office, owned[1]].map(({ prefix }, index) => ({
        destination: `172.2${index}.0.0/24`,
        nexthop: `${prefix}.0.50`,
      }));
      await session.call('network', 'PUT', `/routers/${office.router.id}`, { router: { routes } });
      return { verdicts: { borrowed: [kept.claim(office.router, { routes: routes.slice(0, 1) })] } };
    },
  },
  {
    name: "the cluster's router stays while it serves the user's network",
    exit: 3,
    async build({ gone, kept }) {
      const { router } = await gone.clusterNetwork(A);
      const office = await kept.network('office');
      await kept.routerInterface(kept.claim(router), office);
      await kept.floatingIp(await kept.port('jump-0', office));
      return { says: [router.name] };
    },
  },
  {
    name: 'Kuryr: a subnet pool, pod networks, subports, a disabled trunk, and a Service',
    async build({ gone, kept, session }) {
      const network = await gone.clusterNetwork(A);
      const pool = await gone.subnetPool(`${A}-kuryr-pod-subnetpool`, { tags });
      await kept.subnetPool('company-ranges');
      const services = await gone.network(`${A}-kuryr-service-network`, { tags });
      await gone.routerInterface(
        network.router,
        services,
        await gone.port(`${A}-kuryr-service-subnet-router-port`, services, { tags }),
      );
      // Its tagging failed, so only the description is left.
      const pods = await gone.network('0b7c3d5a-8e12-4f69-8d24-b1c6e9f0a573/web', {
        description: `${clusterTag(A)},team=web`,
        subnet: { subnetpool_id: pool.id },
      });
      await gone.routerInterface(network.router, pods);
      const groups = [
        await gone.securityGroup(`${A}-kuryr-pods-security-group`, { tags }),
        await gone.securityGroup('sg/web-deny', { tags }),
      ];
      const subports = await times(2, (index) =>
        gone.port('kuryr-pool-port', pods, { groups, device_owner: 'trunk:subport', tags: index ? tags : [] }),
      );
      await gone.port('web/front-5d8f', pods, { groups, device_owner: 'compute:kuryr', tags });
      const [{ trunk }, balancer] = await Promise.all([
        gone.machine(A, `${A}-master-0`, network, { trunk: true, subports }),
        gone.loadBalancer('web/front', services, { description: clusterTag(A) }),
      ]);
      await session.call('network', 'PUT', `/trunks/${trunk.id}`, { trunk: { admin_state_up: false } });
      await gone.floatingIp(balancer.vipPort, { description: 'kuryr_lb', tags });
      await kept.floatingIp(undefined, { description: 'kuryr_lb', tags: [clusterTag(B)] });
    },
  },
  {
    name: "on the user's network: egress ports and an unmarked trunk's subports go, and a port forwarding is undone",
    async build({ gone, kept, session }) {
      const network = await kept.routedNetwork('shared');
      const port = await gone.port(`${A}-worker-0-q8r9s-0`, network, { tags });
      const subport = await gone.port('vlan-100', await kept.network('vlans'));
      const trunk = await gone.trunk('', port, { subports: [subport] });
      const [ours, theirs] = await Promise.all([
        gone.server(`${A}-worker-0-q8r9s`, [port], { tags }),
        kept.machine(B, `${B}-master-0`, network),
      ]);
      const egress = (builder, server) =>
        builder.port(`egressip-${network.prefix}.0.9`, network, {
          device_owner: 'OpenShiftEgressIP',
          device_id: `OpenShiftEgressIP_${server.id}`,
        });
      const reservation = await egress(gone, ours);
      await egress(kept, theirs.server);

      const address = await kept.floatingIp();
      await kept.portForwarding(address, theirs.port, 2201);
      const { port_forwardings } = (await session.call('network', 'GET', `/floatingips/${address.id}`)).floatingip;
      await gone.portForwarding(kept.claim(address, { port_forwardings }), port, 2202);
      return { verdicts: { inherited: [trunk, subport, reservation] }, order: [[reservation, ours]] };
    },
  },
  {
    name: "port forwardings on the cluster's address and on the user's, through the cluster's router",
    async build({ gone, kept }) {
      const port = await gone.port(`${A}-bootstrap-port`, await gone.clusterNetwork(A), installerFields(A));
      const other = await gone.port(`${A}-api-port`, { id: port.network_id }, installerFields(A));
      await gone.portForwarding(
        await gone.floatingIp(undefined, { description: `${A}-bootstrap-fip`, tags }),
        port,
        22,
      );
      await gone.portForwarding(kept.claim(await kept.floatingIp(), { port_forwardings: [] }), other, 6443);
    },
  },
  {
    name: 'groups that a foreign rule names or a foreign port uses, and a port that two clusters claim',
    exit: 3,
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      await kept.allow(
        await kept.securityGroup('database'),
        await kept.securityGroup(`${A}-worker`, installerFields(A)),
      );
      await kept.port('bastion-0', network, { groups: [await kept.securityGroup(`${A}-master`, installerFields(A))] });
      await kept.port('contested', network, { tags: [clusterTag(A), clusterTag(B)] });
      await gone.allow(
        await gone.securityGroup(`${A}-bootstrap`, installerFields(A)),
        await kept.securityGroup('office'),
      );
      return { says: ['database', 'bastion-0', 'contested'] };
    },
  },
  {
    name: "a router keeps its gateway if a neighbour's subnet is connected to it after the scan",
    driver: 'ovn',
    exit: 3,
    dryExit: 0,
    surprises: true,
    runsOnce: true,
    async build({ gone, kept, either, session }) {
      const { router } = await gone.clusterNetwork(A);
      either.claim(router);
      const theirs = await kept.network(`${B}-openshift`, installerFields(B));
      return {
        async during({ url }, next) {
          const reply = await next();
          if (url.pathname.endsWith('/remove_router_interface')) await either.routerInterface(router, theirs);
          return reply;
        },
        async verify() {
          expect((await show(session, 'router', router.id)).external_gateway_info).not.toBeNull();
        },
      };
    },
  },
];
