// The cluster's resources and other people's, joined in ways that no installer plans for.
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const tags = [clusterTag(A)];

export const neighbours: Scenario[] = [
  {
    name: "a server's unmarked ports: the user's stays, and the one on the cluster's network goes with that",
    surprises: true,
    async build({ gone, kept }) {
      const ours = await gone.clusterNetwork(A);
      const theirs = await kept.network('storage');
      const reserved = kept.claim(await kept.port('reserved-address', theirs), { device_id: '' });
      await gone.server(`${A}-master-0`, [await gone.port('by-hand', ours), reserved], { tags });
    },
  },
  {
    name: "the cluster's subnet on the user's network goes alone",
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      const subnet = await gone.subnet(`${A}-nodes`, network, { cidr: '192.168.0.0/24', ...installerFields(A) });
      await gone.port(`${A}-api-port`, network, { fixed_ips: [{ subnet_id: subnet.id }], ...installerFields(A) });
      await kept.port('printer', network, { fixed_ips: [{ subnet_id: network.subnet.id }] });
      kept.claim(network, { subnets: [network.subnet.id] });
    },
  },
  {
    name: "a subnet pool, a server group and a port of the cluster's that others use",
    exit: 3,
    async build({ gone, kept }) {
      const pool = await kept.subnetPool(`${A}-kuryr-pod-subnetpool`, { tags });
      const network = await kept.network('lab-net', { subnet: { subnetpool_id: pool.id } });
      const port = await kept.port(`${A}-master-0-0`, network, installerFields(A));
      await kept.server('salvage', [port], { group: await kept.serverGroup(`${A}-master`) });
      await gone.port(`${A}-api-port`, network, installerFields(A));
      return { says: ['salvage', 'lab-net'] };
    },
  },
  {
    name: "the user's balancer on the cluster's network holds it",
    simulatorOnly: 'the lab would only be slower',
    exit: 3,
    async build({ gone, kept }) {
      const { network } = await gone.cluster(A);
      await kept.floatingIp((await kept.loadBalancer('edge', network)).vipPort);
      kept.claim(network.parts);
      return { says: ['edge'] };
    },
  },
  {
    name: "another cluster's subport on the cluster's trunk stays",
    simulatorOnly: 'the lab would only be slower',
    exit: 3,
    async build({ kept, either }) {
      const network = await kept.network('shared');
      const subport = await kept.port('pod', await kept.network('pods'), installerFields(B));
      await either.machine(A, `${A}-master-0`, network, { trunk: true, subports: [subport] });
    },
  },
  {
    name: "another project's public image and shared network have the cluster's tag",
    simulatorOnly: 'every project on the lab would see them',
    async build({ gone, sim }) {
      const other = sim.seed({ project: 'other' });
      const image = other.image({ name: `${A}-rhcos`, tags, visibility: 'public' });
      const network = other.network({ name: 'provider', shared: true, tags: [`${A}-primaryClusterNetwork`] });
      other.subnet(network);
      await gone.machine(A, `${A}-master-0`, network, { imageRef: image.id });
      return { untouched: [image, network] };
    },
  },
  {
    name: "Neutron's own ports, and the interfaces of HA and distributed routers",
    simulatorOnly: 'the lab has no Neutron agents',
    async build({ gone, sim }) {
      const { network } = await gone.cluster(A);
      const pods = await gone.network('ns/web-net', { tags });
      const links = [network.parts.at(-1), await gone.routerInterface(network.router, pods)];
      for (const [index, owner] of ['ha_router_replicated_interface', 'router_interface_distributed'].entries()) {
        sim.tables.port.get(links[index].id).device_owner = `network:${owner}`;
      }
      gone.claim(sim.seed().port(network, { device_owner: 'network:distributed', device_id: `ovnmeta-${network.id}` }));
    },
  },
];
