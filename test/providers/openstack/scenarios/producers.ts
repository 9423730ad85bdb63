// The tools that build on Cluster API and its controllers, and those that only share the controllers.
import { randomUUID } from 'node:crypto';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import type { Fields } from '../support/builder.ts';
import { type ClusterBuilder, csiFields } from '../support/cluster-builder.ts';
import type { Scenario } from '../support/scenario.ts';

const SLOWER = 'the lab would only be slower';
const HOSTED = 'demo-x7k2p';
const OTHER_HOSTED = 'demo-m4n5q';
const MAGNUM = 'kube-a1b2c';
const OTHER_MAGNUM = 'kube-z9y8x';
const UUID = randomUUID();
const OTHER_UUID = randomUUID();

/** HyperShift runs Cluster API in the namespace `clusters-<name>`, and has it tag everything with the infra id. */
const hostedSite = (builder: ClusterBuilder, id: string) =>
  builder.upstreamSite(`clusters-demo-${id}`, [clusterTag(id)]);

async function hosted(builder: ClusterBuilder, id: string) {
  const network = await hostedSite(builder, id);
  const name = 'demo-pool-a1b2c';
  const rootVolume = await builder.rootVolume(name);
  const { port, server } = await builder.upstreamMachine(id, name, network, { tags: [clusterTag(id)], rootVolume });
  await builder.attach(await builder.persistentVolume(id), server);
  await builder.service(id, 'router', network, { members: [port] });
}

/** Magnum gives the controllers the cluster's UUID. What they make comes from `controllers`. */
async function magnum(builder: ClusterBuilder, name: string, uuid: string, controllers = builder) {
  const network = await controllers.upstreamSite(`magnum-system-${name}`);
  builder.claim(network.groups);
  const { port, server } = await builder.upstreamMachine(name, `${name}-default-worker-x2x4z`, network);
  await builder.apiBalancer(`magnum-system-${name}`, network, [port]);
  await controllers.service(uuid, 'front', network, { members: [port] });
  const attached = await controllers.attach(await controllers.persistentVolume(uuid), server);
  return { attached, idle: await controllers.persistentVolume(uuid) };
}

/** These tools' clusters are not torn down. Each has an id, a network name, and the tags of a server and its port. */
const OTHER_INSTALLERS: Record<string, { id: string; network: string; metadata: Fields; tags?: string[] }> = {
  kOps: {
    id: 'shop.k8s.local',
    network: 'shop.k8s.local',
    metadata: { KubernetesCluster: 'shop.k8s.local', k8s: 'shop.k8s.local' },
    tags: ['KubernetesCluster=shop.k8s.local'],
  },
  Gardener: {
    id: 'shoot--web--shop',
    network: 'shoot--web--shop',
    metadata: { 'kubernetes.io-cluster-shoot--web--shop': '1', 'kubernetes.io-role-node': '1' },
    tags: ['kubernetes.io-cluster-shoot--web--shop'],
  },
  Kubermatic: { id: 'q8r7tx2x4z', network: 'kubernetes-q8r7tx2x4z', metadata: { 'kubernetes-cluster': 'q8r7tx2x4z' } },
};

async function otherInstaller(kept: ClusterBuilder, tool: string) {
  const { id, network: name, metadata, tags } = OTHER_INSTALLERS[tool];
  const network = await kept.network(name);
  const machine = `nodes-1-${id.replaceAll('.', '-')}`;
  await kept.server(machine, [await kept.port(`port-${machine}`, network, { tags })], { metadata });
  await kept.persistentVolume(id);
  return { id, machine, network };
}

export const producers: Scenario[] = [
  {
    name: "HyperShift: the infra id and Cluster API's name are one cluster",
    cluster: HOSTED,
    async build({ gone }) {
      await gone.upstreamPort(HOSTED, 'demo-pool-a1b2c-0', await hostedSite(gone, HOSTED), {
        tags: [clusterTag(HOSTED)],
      });
      return { audit: { before: { [HOSTED]: 'remains' }, after: {} } };
    },
  },
  {
    name: 'HyperShift: a whole cluster, beside another of the same name',
    cluster: HOSTED,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await Promise.all([hosted(gone, HOSTED), hosted(kept, OTHER_HOSTED)]);
      const after = { [OTHER_HOSTED]: 'running' } as const;
      return { audit: { before: { [HOSTED]: 'running', ...after }, after } };
    },
  },
  {
    name: 'HyperShift: a sweep leaves a running cluster under both its names',
    swept: true,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await Promise.all([hosted(kept, HOSTED), hostedSite(gone, OTHER_HOSTED)]);
    },
  },
  {
    name: "Magnum: with the cluster's UUID as --alias, all of it goes",
    cluster: `magnum-system-${MAGNUM}`,
    flags: ['--alias', UUID],
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      await Promise.all([magnum(gone, MAGNUM, UUID), magnum(kept, OTHER_MAGNUM, OTHER_UUID)]);
      const after = { [`magnum-system-${OTHER_MAGNUM}`]: 'running' } as const;
      return { audit: { before: { [`magnum-system-${MAGNUM}`]: 'running', ...after }, after } };
    },
  },
  {
    name: "Magnum: without it, the controllers' things stay and the flag is printed",
    cluster: `magnum-system-${MAGNUM}`,
    exit: 3,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const { attached, idle } = await magnum(gone, MAGNUM, UUID, kept);
      const metadata = csiFields(UUID, { 'cloudreap-suspected': `magnum-system-${MAGNUM}` }).metadata;
      kept.claim(attached, { status: 'available', metadata });
      return { verdicts: { suspected: [attached, idle] }, says: [`--alias ${UUID}`] };
    },
  },
  ...Object.entries(OTHER_INSTALLERS).map(
    ([tool, { id }]): Scenario => ({
      name: `other installers: ${tool} runs, so its volume stays`,
      cluster: id,
      exit: 3,
      async build({ kept }) {
        const { machine } = await otherInstaller(kept, tool);
        return { says: [machine], tells: [machine], audit: { before: { [id]: 'running' } } };
      },
    }),
  ),
  {
    name: 'other installers: a sweep leaves their volumes and balancers',
    swept: true,
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      for (const tool of Object.keys(OTHER_INSTALLERS)) {
        const { id, network } = await otherInstaller(kept, tool);
        await kept.service(id, 'front', network, { address: false });
      }
      await gone.upstreamSite('team1-demo');
    },
  },
  {
    name: "other installers: once the machines are gone, the controllers' things go",
    cluster: 'old.shop.k8s.local',
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const { network } = await otherInstaller(kept, 'kOps');
      await gone.persistentVolume('old.shop.k8s.local');
      await gone.service('old.shop.k8s.local', 'front', network, { address: false });
    },
  },
];
