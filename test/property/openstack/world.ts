import fc from 'fast-check';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { clusterTag, seedSite } from '../../../simulators/openstack/producers.ts';
import type { World } from '../harness/world.ts';
import { BLOCKING } from './blocking.ts';
import { changerOf } from './changes.ts';
import { buildCluster, machines } from './clusters.ts';
import { FAILURES } from './failures.ts';
import { FAMILIES, LONG_NAMESPACE } from './identities.ts';
import { ORDINARY } from './ordinary.ts';
import { watchRemovals } from './removals.ts';
import { buildStranger, strangers } from './strangers.ts';
import { Truth } from './truth.ts';
import { checkOrder, snapshot } from './watch.ts';

const FEATURES = { ...ORDINARY, ...FAILURES, ...BLOCKING };

const sometimes = fc.nat(3).map((roll) => roll === 3);
const some = (features: object, maxLength: number) =>
  fc.uniqueArray(fc.constantFrom(...Object.keys(features)), { maxLength, size: 'max' });

const clusters = (mostMachines: number, mostFeatures: number) =>
  fc.record({
    borrowsNetwork: sometimes,
    lostTags: fc.nat(0xffff),
    machines: fc.array(machines, { minLength: 1, maxLength: mostMachines }),
    features: some({ ...ORDINARY, ...FAILURES }, mostFeatures),
    blocks: fc.oneof({ withCrossShrink: true }, fc.constant([]), some(BLOCKING, 3)),
  });

export const specs = fc.noBias(
  fc.record({
    identities: fc
      .constantFrom(...FAMILIES)
      .chain((family) => fc.shuffledSubarray(family, { minLength: 3, maxLength: 3 })),
    target: clusters(3, 9),
    neighbours: fc.array(clusters(1, 3), { maxLength: 2 }),
    /** A cluster with the very same id, in a project that an admin's token also shows. */
    namesake: fc.option(clusters(1, 4), { freq: 2 }),
    stranger: fc.oneof({ withCrossShrink: true }, fc.constant(null), fc.constant(null), strangers),
    admin: fc.boolean(),
    /** For Cluster API: a name that only its controllers use, or the bare one on its ports. */
    alias: fc.constantFrom('none', 'none', 'controller', 'bare'),
    maxTagLength: fc.constantFrom(255, 60),
    keepData: fc.nat(7).map((roll) => roll === 7),
    trunkRule: fc.constantFrom('ovn', 'ovs'),
    maxPage: fc.constantFrom(1000, 1000, 1000, 7),
    slow: fc.boolean(),
  }),
);

type Spec = typeof specs extends fc.Arbitrary<infer Value> ? Value : never;

export function build(spec: Spec): World {
  const deleteMs = spec.slow ? { server: 3000, loadBalancer: 4000, volume: 1500, snapshot: 900, share: 1200 } : {};
  const { trunkRule, maxPage, maxTagLength } = spec;
  const cloud = new SimulatedOpenStack({
    trunkRule,
    maxPage,
    deleteMs,
    maxTagLength,
    zones: ['nova', 'az1'],
    swiftPage: 3,
    clonesHoldSnapshots: true,
  });
  const truth = new Truth();
  const [first, ...others] = spec.identities;
  const isUpstream = first.producer === 'Cluster API';
  const target = isUpstream && spec.alias === 'controller' ? { ...first, controller: 'workload' } : first;
  const identities = [target, ...others];
  const stranger = spec.stranger && buildStranger(cloud.seed({ ageMs: 86_400_000 }), truth, spec.stranger);
  const cluster = spec.stranger?.isTarget ? stranger : target.id;
  const bare = isUpstream && spec.alias === 'bare' && cluster === target.id ? target.name : undefined;
  const aliases = cluster === target.id ? [bare, target.controller].filter((name) => name && name !== cluster) : [];

  function populate(project: string, shapes: Spec['neighbours']) {
    const seed = cloud.seed({ project, ageMs: 86_400_000 });
    const userSite = seedSite(seed, { network: 'team-net', subnet: 'team-subnet', router: 'team-router' });
    for (const [index, shape] of shapes.entries()) {
      const [identity, isHome] = [identities[index], project === 'demo'];
      const built = buildCluster(
        { cloud, seed, truth, userSite, ...identity, owner: isHome ? identity.id : 'namesake' },
        shape,
      );
      const scene = { ...built, rival: identities[index ? 0 : 1].id, isTarget: index === 0, alias: bare };
      for (const feature of [...shape.features, ...shape.blocks]) FEATURES[feature](scene);
      // Even a member sees these.
      if (!isHome) built.network.shared = true;
    }
  }
  populate('demo', [spec.target, ...spec.neighbours]);
  if (spec.namesake) populate('other', [spec.namesake]);

  const fate = truth.judge(cloud.tables, cluster, spec.keepData);
  const heirs = truth.heirs.filter(({ heir }) => fate.goes.has(heir.id));
  // Only a refusal shows that this cloud wants the other order or a shorter tag, and many may be asked for at once.
  const trunks = trunkRule === 'ovs' ? spec.target.machines.filter(({ trunk }) => trunk !== 'none').length : 0;
  const stamps = maxTagLength === 60 && cluster.startsWith(LONG_NAMESPACE) ? fate.goes.size : 0;
  // A server in ERROR refuses the stamp as metadata, and takes it as a description.
  const failed = cloud.tables.server.all().filter(({ id, status }) => status === 'ERROR' && fate.goes.has(id)).length;
  return {
    simulator: cloud,
    cluster,
    env: cloud.env('http://127.0.0.1:5000', { user: spec.admin ? 'admin' : 'demo', project: 'demo' }),
    refusesTags: ({ kind }) => kind === 'server-group',
    flags: [...aliases.flatMap((alias) => ['--alias', alias]), ...(spec.keepData ? ['--keep-data'] : [])],
    ...fate,
    ...watchRemovals(cloud),
    snapshot: () => snapshot(cloud, truth.ties),
    checkOrder: (write) => checkOrder(cloud, heirs, write),
    expireTokens: () => cloud.keystone.revokeTokens(),
    recreate: () =>
      void (fate.refused ? fate.open : fate.goes).add(cloud.seed().securityGroup({ tags: [clusterTag(cluster)] }).id),
    startAgain() {
      const seed = cloud.seed();
      const { network } = seedSite(seed, { network: 'again', subnet: 'again', router: 'again' });
      return seed.server({ name: 'again', ports: [seed.port(network)], metadata: { openshiftClusterID: cluster } }).id;
    },
    changer: changerOf(cloud),
    isPinned: ({ id }) => cloud.tables.volume.all().some((clone) => clone.snapshot_id === id),
    keyOf: ({ kind, id }) => (kind === 'container' ? `${cloud.user().project.id}/${id}` : id),
    refusals: trunks + stamps + failed,
  };
}
