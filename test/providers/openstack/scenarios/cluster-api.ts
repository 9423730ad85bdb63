// Upstream Cluster API, which sets no tags.
import { capoDescription } from '../../../../simulators/openstack/producers.ts';
import type { Scenario, Stage } from '../support/scenario.ts';

const ID = 'team1-demo';

/** A cluster whose controllers call it `demo-prod`. */
async function withOwnName({ gone }: Stage, controllers: Stage['gone']) {
  const network = await controllers.upstreamNetwork(ID);
  await gone.upstreamMachine(ID, 'demo-md-0-x2x4z', network);
  await controllers.service('demo-prod', 'front', network);
  await controllers.persistentVolume('demo-prod');
}

export const clusterApi: Scenario[] = [
  {
    name: 'upstream: servers are known by their ports, beside a namesake in another namespace',
    cluster: ID,
    async build({ gone, kept }) {
      const [{ server }] = await Promise.all(
        [gone, kept].map(async (builder, index) => {
          const name = `team${index + 1}-demo`;
          const network = await builder.upstreamNetwork(name);
          const groups = [
            await builder.securityGroup(`k8s-cluster-${name}-secgroup-worker`, {
              description: 'Cluster API managed group',
            }),
          ];
          return builder.upstreamMachine(name, 'demo-md-0-x2x4z', network, {
            groups,
            rootVolume: await builder.rootVolume('demo-md-0-x2x4z'),
          });
        }),
      );
      return { verdicts: { inherited: [server] } };
    },
  },
  {
    name: "upstream: the API balancer, the bastion, and addresses that are the user's or a pool's",
    cluster: ID,
    async build({ gone, kept }) {
      const description = capoDescription(ID);
      const network = await gone.upstreamNetwork(ID);
      const [balancer, bastion] = await Promise.all([
        gone.loadBalancer(`k8s-clusterapi-cluster-${ID}-kubeapi`, network, { description }),
        gone.upstreamMachine(ID, 'demo-bastion', network),
      ]);
      kept.claim(await kept.floatingIp(balancer.vipPort), { port_id: null });
      await gone.floatingIp(bastion.port, { description });
      const pooled = await kept.floatingIp(await gone.port('demo-md-0-b2c4d-0', network, { description }), {
        description: 'Created by cluster-api-provider-openstack OpenStackFloatingIPPool edge',
        tags: ['cluster-api-provider-openstack-fip-pool-edge'],
      });
      kept.claim(pooled, { port_id: null });
    },
  },
  {
    name: "upstream: a server that reuses a dead machine's port is not the cluster's",
    cluster: ID,
    exit: 3,
    async build({ gone, kept }) {
      const network = await kept.upstreamNetwork(ID);
      await kept.server('rescue', [
        await kept.port('demo-md-0-x2x4z-0', network, { description: capoDescription(ID) }),
      ]);
      await gone.port('demo-md-0-b2c4d-0', network, { description: capoDescription(ID) });
      return { says: ['rescue'] };
    },
  },
  {
    name: "upstream: --alias adds the controllers' name",
    cluster: ID,
    flags: ['--alias', 'demo-prod'],
    build: (stage) => withOwnName(stage, stage.gone),
  },
  {
    name: 'upstream: without --alias, the block suggests it',
    simulatorOnly: 'the lab would only be slower',
    cluster: ID,
    exit: 3,
    async build(stage) {
      await withOwnName(stage, stage.kept);
      return { says: ['--alias demo-prod'] };
    },
  },
  {
    name: 'upstream: an id that two networks have is refused',
    simulatorOnly: 'the lab would only be slower',
    cluster: ID,
    exit: 3,
    async build({ kept }) {
      for (const network of [await kept.upstreamNetwork(ID), await kept.upstreamNetwork(ID)]) {
        await kept.port('demo-md-0-x2x4z-0', network, { description: capoDescription(ID) });
      }
      return { says: ['may match more than one cluster'] };
    },
  },
  {
    name: 'upstream: a server in ERROR, which takes no tag and no metadata, is still not lost',
    cluster: ID,
    simulatorOnly: "the lab's servers never fail",
    surprises: true,
    async build({ gone, kept, sim }) {
      const { server } = await gone.upstreamMachine(ID, 'demo-md-0-x2x4z', await kept.network('shared'));
      sim.tables.server.get(server.id).status = 'ERROR';
    },
  },
];
