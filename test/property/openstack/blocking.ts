import type * as M from '../../../simulators/openstack/model.ts';
import { capoDescription, clusterTag } from '../../../simulators/openstack/producers.ts';
import {
  type Features,
  foreignServer,
  keep,
  oldSnapshot,
  ownImage,
  roots,
  service,
  share,
  veleroCopy,
  vipPort,
  volume,
} from './scene.ts';

/** Things that make a person decide. */
export const BLOCKING: Features = {
  'foreign server': (scene) => foreignServer(scene, scene.network),
  'foreign server with an address': (scene) =>
    scene.seed.floatingIp({ port_id: foreignServer(scene, scene.network).port.id }),
  'server of another project': (scene) =>
    foreignServer({ ...scene, seed: scene.cloud.seed({ project: 'admin' }) }, scene.network),
  'foreign server in its group': (scene) =>
    foreignServer(scene, scene.userSite.network, { security_groups: [scene.group.id] }),
  'foreign rule': ({ seed, group }) =>
    seed.securityGroupRule(seed.securityGroup({ name: 'database' }), { remote_group_id: group.id }),
  'foreign snapshot': (scene) => scene.seed.snapshot(volume(scene), { name: 'before-upgrade' }),
  'foreign share snapshot': (scene) => scene.seed.shareSnapshot(share(scene), { name: 'year-end' }),
  'kept snapshot': (scene) => keep(scene, oldSnapshot(scene, volume(scene))),
  'Velero’s snapshot'(scene) {
    const source = volume(scene);
    veleroCopy(scene, source, (input) => scene.seed.snapshot(source, input));
  },
  'rival’s server from its image'(scene) {
    const { seed, truth, rival } = scene;
    truth.own(
      seed.server({ name: 'guest', imageRef: ownImage(scene).id, metadata: { openshiftClusterID: rival } }),
      rival,
    );
  },
  'rival’s root volume from its image'(scene) {
    const { seed, truth, rival } = scene;
    const rootVolume = truth.own(seed.volume({ imageRef: ownImage(scene).id }), rival);
    truth.own(seed.server({ name: 'guest', rootVolume, metadata: { openshiftClusterID: rival } }), rival);
  },
  'machine on the user’s network and group'({
    seed,
    truth,
    own,
    name,
    id,
    owner,
    upstream,
    userSite,
    isTarget,
    alias,
  }) {
    // With that alias the user says that every such machine is the target's.
    if (!upstream || (alias && !isTarget)) return;
    const machine = `${name}-bastion-${seed.unusedId().slice(0, 5)}`;
    const port = seed.port(userSite.network, { name: `${machine}-0`, description: capoDescription(name) });
    const server = seed.server({ name: machine, ports: [port] });
    if (alias === name) truth.heirs.push({ heir: own(server), parents: [own(port)] });
    else if (owner === id) truth.unproven.push((cluster) => cluster.endsWith(`-${name}`));
  },
  'volume in use elsewhere': (scene) =>
    scene.seed.attach(volume(scene), foreignServer(scene, scene.userSite.network).server),
  'address in use elsewhere'(scene) {
    const description = `Floating IP for Kubernetes external service shop/old from cluster ${scene.controller}`;
    const { balancer, address } = service({ ...scene, subnet: scene.userSite.subnet }, scene.rival);
    scene.truth.own(balancer, scene.rival);
    scene.truth.needs.push([balancer.id, scene.truth.tie(scene.rival, address, 'port_id', address.port_id).id]);
    scene.own(Object.assign(address, { description }));
  },
  'rival’s port': ({ seed, truth, network, rival }) =>
    truth.own(seed.port(network, { tags: [clusterTag(rival)] }), rival),
  'contested port': ({ seed, truth, network, id, owner, rival }) =>
    truth.own(seed.port(network, { tags: [clusterTag(id), clusterTag(rival)] }), owner, rival),
  'foreign member of its server group'({ seed, servers, userSite }) {
    seed.server({ name: 'guest', group: servers[0].group_id ?? undefined, networks: [{ uuid: userSite.network.id }] });
  },
  'user’s volume that would die with a server': ({ seed, servers }) =>
    seed.attach(seed.volume({ name: 'team-scratch' }), servers[0], { deleteOnTermination: true }),
  'user’s snapshot of a root volume': (scene) => roots(scene).map((root) => scene.seed.snapshot(root)),
  'foreign server behind its router'(scene) {
    const { seed, router } = scene;
    const network = seed.network({ name: 'team-lab' });
    seed.routerInterface(router, seed.subnet(network));
    seed.floatingIp({ port_id: foreignServer(scene, network).port.id });
  },
  'user’s balancer': ({ seed, subnet }) => seed.loadBalancer(subnet, { name: 'team-proxy' }),
  'nameless service with a foreign member too'(scene) {
    const { seed, ports, userSite } = scene;
    const { pool } = service({ ...scene, subnet: userSite.subnet }, 'kubernetes');
    for (const port of [ports[0], foreignServer(scene, userSite.network).port]) seed.member(pool, port.fixed_ips[0]);
  },
  'kept group': (scene) => keep(scene, scene.group),
  'kept server': (scene) => keep(scene, scene.servers[0]),
  'kept root volume': (scene) => roots(scene).map((root) => keep(scene, root)),
  'kept port': (scene) => keep(scene, vipPort(scene)),
  'kept service'(scene) {
    const { balancer, address } = service(scene, scene.controller);
    keep(scene, scene.own(balancer));
    scene.own(address);
  },
  'locked server'({ servers, truth }) {
    truth.locked.add(Object.assign(servers.at(-1) as M.Server, { locked_by: 'owner' }).id);
  },
  'protected image': ({ seed, own, truth, id }) =>
    truth.locked.add(own(seed.image({ name: `${id}-ignition`, protected: true, tags: [clusterTag(id)] })).id),
};
