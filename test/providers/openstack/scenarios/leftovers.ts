// A failed delete leaves ports and attachments whose parent no longer exists.
import { randomUUID } from 'node:crypto';
import { type ClusterBuilder, installerFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const SLOWER = 'the lab would only be slower';

function strandedPorts(builder: ClusterBuilder, network: Item) {
  const balancer = randomUUID();
  const server = randomUUID();
  const monitor = `ovn-lb-hm-${network.subnet.id}`;
  const ports = [
    [`octavia-lb-${balancer}`, 'Octavia', `lb-${balancer}`],
    [`ovn-lb-vip-${randomUUID()}`, '', ''],
    [`ovn-lb-vip-additional-1-${randomUUID()}`, '', ''],
    [monitor, 'ovn-lb-hm:distributed', monitor],
    ['', 'compute:nova', server],
    ['egressip-10.0.0.9', 'OpenShiftEgressIP', `OpenShiftEgressIP_${server}`],
    ['kuryr-pool-port', 'compute:kuryr', ''],
    ['shop/web-5d8f', 'trunk:subport', randomUUID()],
  ];
  return Promise.all(
    ports.map(([name, device_owner, device_id]) => builder.port(name, network, { device_owner, device_id })),
  );
}

export const leftovers: Scenario[] = [
  {
    name: "deleted parents: their ports go with the cluster's network",
    async build({ gone }) {
      return { verdicts: { inherited: await strandedPorts(gone, await gone.clusterNetwork(A)) } };
    },
  },
  {
    name: 'deleted parents: on a network that a foreign server shares, their ports are only suspected',
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      const network = await kept.network(`${A}-openshift`, installerFields(A));
      await kept.server('build-cache', [await kept.port('build-cache-0', network)]);
      return { verdicts: { suspected: await strandedPorts(kept, network) } };
    },
  },
  {
    name: "deleted parents: on the user's network their ports stay, unless they have the cluster's tag",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      await strandedPorts(kept, network);
      for (const device_owner of ['compute:nova', 'trunk:subport'])
        await gone.port(`${A}-master-0`, network, { device_owner, device_id: randomUUID(), ...installerFields(A) });
    },
  },
  {
    name: "deleted parents: the egress port of a neighbour's server is not one of them",
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ kept }) {
      const network = await kept.network(`${A}-openshift`, installerFields(A));
      const { server } = await kept.machine(B, `${B}-master-0`, await kept.network('other'));
      const device = { device_owner: 'OpenShiftEgressIP', device_id: `OpenShiftEgressIP_${server.id}` };
      await kept.port('egressip-10.0.0.9', network, device);
    },
  },
  {
    name: 'reserved volume: the attachment to a vanished server goes, and then the volume',
    async build({ gone, kept }) {
      await gone.reserve(await gone.persistentVolume(A), { id: randomUUID() });
      await kept.reserve(await kept.persistentVolume(B), { id: randomUUID() });
    },
  },
  {
    name: "reserved volume: an attachment that the cluster's server never completed goes after that server",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const { server } = await gone.machine(A, `${A}-master-0`, await kept.network('shared'));
      await gone.reserve(await gone.persistentVolume(A), server);
    },
  },
  {
    name: "reserved volume: one that a neighbour's server is about to use stays",
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const network = await kept.network('shared');
      const { server } = await kept.machine(B, `${B}-master-0`, network);
      await gone.port(`${A}-api-port`, network, installerFields(A));
      await kept.reserve(await kept.persistentVolume(A), server);
      return { says: [server.name] };
    },
  },
];
