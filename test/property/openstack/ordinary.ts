import {
  capoDescription,
  CINDER_CLUSTER,
  clusterTag,
  INSTALLER,
  seedPersistentVolume,
} from '../../../simulators/openstack/producers.ts';
import {
  container,
  data,
  type Features,
  foreignServer,
  KEEP,
  keep,
  oldSnapshot,
  ownImage,
  restoredVolume,
  roots,
  service,
  serviceGroup,
  share,
  stray,
  veleroCopy,
  vipPort,
  volume,
} from './scene.ts';

/** Things that hold nothing else back. */
export const ORDINARY: Features = {
  'attached volume': (scene) => scene.seed.attach(volume(scene), scene.servers[0]),
  'volume with an old snapshot': (scene) => oldSnapshot(scene, volume(scene)),
  'volume with a snapshot': (scene) =>
    data(scene, scene.seed.snapshot(volume(scene), { metadata: { [CINDER_CLUSTER]: scene.controller } })),
  'volume restored from a snapshot'(scene) {
    const snapshot_id = oldSnapshot(scene, volume(scene)).id;
    data(scene, scene.seed.volume({ snapshot_id, metadata: { [CINDER_CLUSTER]: scene.controller } }));
  },
  'old snapshot of a root volume': (scene) => roots(scene).map((root) => oldSnapshot(scene, root)),
  'share with a snapshot': share,
  'kept share': (scene) => keep(scene, share(scene)),
  'subnet on the user’s network': ({ seed, own, marks, userSite }) => own(seed.subnet(userSite.network, marks)),
  'forwarding on its own address': ({ seed, own, marks, truth, ports: [port] }) => {
    const address = own(seed.floatingIp(marks));
    const forwarding = own(seed.portForwarding(address, port, { internal_port: 6443 }));
    truth.needs.push([port.id, forwarding.id], [forwarding.id, address.id]);
  },
  'user’s volume attached': ({ seed, servers }) => seed.attach(seed.volume({ name: 'team-data' }), servers[0]),
  'root volume of a failed boot'({ seed, own, id, producer }) {
    const machine = `${id}-worker-0-b9zzk`;
    if (producer === 'installer')
      own(seed.volume({ name: `${machine}-root`, description: `Root volume for ${machine}` }));
  },
  'volume with backups'(scene) {
    const source = volume(scene);
    const metadata = { [CINDER_CLUSTER]: scene.controller };
    data(scene, scene.seed.backup(source, { metadata })).created_at = '2026-01-01T00:00:00';
    data(scene, scene.seed.backup(source, { metadata, incremental: true }));
  },
  'user’s forwarding to a machine'({ seed, truth, own, ports: [port] }) {
    truth.needs.push([port.id, own(seed.portForwarding(seed.floatingIp(), port)).id]);
  },
  'API balancer'({ seed, own, id, subnet, upstream }) {
    if (!upstream) return;
    const description = capoDescription(id);
    const balancer = own(seed.loadBalancer(subnet, { name: `k8s-clusterapi-cluster-${id}-kubeapi`, description }));
    seed.pool(seed.listener(balancer));
    own(seed.floatingIp({ description, port_id: balancer.vip_port_id }));
  },
  'tagged by another project'({ cloud, id, userSite }) {
    const [seed, tags] = [cloud.seed({ project: 'other' }), [clusterTag(id)]];
    seed.image({ name: `${id}-rhcos`, visibility: 'public', tags });
    seed.port(userSite.network, { name: `${id}-api-port`, description: INSTALLER, tags });
  },
  registry: container,
  image: ownImage,
  'hidden image': ({ seed, own, id }) => own(seed.image({ name: 'boot', os_hidden: true, tags: [clusterTag(id)] })),
  'own address'(scene) {
    const description = scene.upstream ? capoDescription(scene.id) : `${scene.id}-bootstrap-fip`;
    scene.own(scene.seed.floatingIp({ ...scene.marks, description, port_id: scene.ports[0].id }));
  },
  'user’s address on a VIP'(scene) {
    const port = vipPort(scene);
    const tie = scene.truth.tie(scene.owner, scene.seed.floatingIp({ port_id: port.id }), 'port_id', port.id);
    scene.truth.needs.push([port.id, tie.id]);
  },
  'user’s VIP port'({ seed, truth, id, owner, userSite, group }) {
    const tag = `${id}-dual-stack-vips-port`;
    const port = seed.port(userSite.network, { name: 'api', tags: [tag, 'team'], security_groups: [group.id] });
    truth.keptWith.push([group.id, truth.tie(owner, port, 'security_groups', group.id).id]);
    truth.tie(owner, seed.floatingIp({ port_id: port.id }), 'port_id', port.id);
    truth.tie(owner, port, 'tags', tag);
  },
  'network on the user’s router'({ seed, truth, own, id, owner, userSite: { router } }) {
    const tags = [clusterTag(id)];
    const pool = own(seed.subnetPool({ name: `${id}-kuryr-pod-subnetpool`, tags }));
    const network = own(seed.network({ name: 'ns/shop-net', description: tags.join() }));
    const subnet = own(seed.subnet(network, { tags, subnetpool_id: pool.id }));
    own(seed.routerInterface(router, subnet));
    const route = { destination: '172.30.0.0/16', nexthop: subnet.gateway_ip.replace(/1$/, '9') };
    seed.routes(router, [...router.routes, route]);
    truth.tie(owner, router, 'routes', route);
  },
  service(scene) {
    const { balancer, address, pool } = service(scene, scene.controller);
    scene.seed.member(pool, { subnet_id: scene.userSite.subnet.id, ip_address: '10.0.16.77' });
    for (const row of [balancer, address, serviceGroup(scene, scene.controller, scene.ports)]) scene.own(row);
  },
  'renamed service'(scene) {
    const { balancer, address } = service(scene, scene.controller, 'kubernetes');
    scene.truth.heirs.push({ heir: scene.own(address), parents: [scene.own(balancer)] });
  },
  'nameless service'(scene) {
    const { balancer, address } = service(scene, 'kubernetes');
    stray(scene, balancer, address);
  },
  'nameless service, known by its members'(scene) {
    const { seed, truth, own, ports, ownsNetwork } = scene;
    const { balancer, address, pool } = service(scene, 'kubernetes');
    seed.member(pool, ports[0].fixed_ips[0]);
    truth.heirs.push({ heir: own(address), parents: [own(balancer)] });
    if (ownsNetwork) return;
    truth.heirs.push({ heir: balancer, parents: [ports[0]] });
    // What is known only by a kept machine is kept with it.
    truth.mayNeed.push([ports[0].id, balancer.id]);
  },
  'monitored service on OVN'(scene) {
    const { balancer, address, pool } = service(scene, scene.controller, scene.controller, { provider: 'ovn' });
    scene.seed.member(pool, scene.ports[0].fixed_ips[0]);
    scene.seed.monitor(pool);
    for (const row of [balancer, address]) scene.own(row);
  },
  'service on the user’s VIP port'(scene) {
    const { seed, truth, owner, controller, userSite } = scene;
    const port = seed.port(userSite.network, { name: 'reserved-vip', security_groups: [] });
    const { balancer, address } = service({ ...scene, subnet: userSite.subnet }, controller, controller, {
      vip_port_id: port.id,
    });
    for (const row of [balancer, address]) scene.own(row);
    truth.tie(owner, port, 'security_groups', port.security_groups[0]);
    truth.lapses.push([port.id, address.id]);
  },
  'nameless service group'(scene) {
    scene.truth.heirs.push({ heir: scene.own(serviceGroup(scene, 'kubernetes', scene.ports)), parents: scene.ports });
  },
  'nameless service group, shared': (scene) =>
    serviceGroup(scene, 'kubernetes', [scene.ports[0], foreignServer(scene, scene.userSite.network).port]),
  'service on the user’s balancer'({ seed, truth, own, owner, controller, userSite }) {
    const tag = `kube_service_${controller}_shop_db`;
    const balancer = seed.loadBalancer(userSite.subnet, { name: 'team-lb', tags: ['team', tag] });
    seed.listener(balancer, { name: 'team-listener' });
    own(seed.listener(balancer, { name: `listener_0_${tag}`, tags: [tag] }));
    truth.tie(owner, balancer, 'tags', tag);
  },
  'stray port': (scene) => stray(scene, scene.seed.port(scene.network, { name: 'leftover' })),
  'kept volume'(scene) {
    const kept = volume(scene);
    keep(scene, kept);
    oldSnapshot(scene, kept);
    scene.seed.attach(kept, scene.servers[0]);
  },
  'kept container': (scene) => keep(scene, container(scene)),
  'kept by other cleaners'(scene) {
    const kept = volume(scene);
    kept.metadata['janitor.capi.azimuth-cloud.com/keep'] = 'true';
    const address = scene.own(scene.seed.floatingIp({ tags: [clusterTag(scene.id), 'shiftstack-prune=keep'] }));
    scene.truth.wished.add(kept.id).add(address.id);
  },
  'Velero’s clone and backup'(scene) {
    const source = volume(scene);
    veleroCopy(scene, source, (input) => scene.seed.volume({ ...input, source_volid: source.id }));
    veleroCopy(scene, source, (input) => scene.seed.backup(source, input));
  },
  'restored volume, idle': restoredVolume,
  'restored volume, carried'(scene) {
    const heir = data(scene, restoredVolume(scene));
    scene.seed.attach(heir, scene.servers[0]);
    // Unreadable block storage does not hold back this server, and without it the volume is only suspected.
    scene.truth.mayNeed.push([scene.userSite.network.id, heir.id]);
    scene.truth.shownBy.push([heir.id, scene.servers[0].id]);
  },
  'volumes on a node under other names'({ seed, truth, servers: [server] }) {
    for (const name of ['kubernetes', seed.unusedId()]) {
      const suspect = seedPersistentVolume(seed, name, 'pvc-1b9d6bcd');
      seed.attach(suspect, server);
      truth.suspects.set(suspect.id, server.id);
    }
  },
  'keep mark set to false': (scene) => Object.assign(volume(scene).metadata, { [KEEP]: 'false' }),
  lookalikes({ seed, id, userSite }) {
    seed.volume({ name: `${id}-backup`, metadata: { [CINDER_CLUSTER]: 'kubernetes', note: id } });
    seed.serverGroup({ name: `${id}-worker-tools` });
    seed.securityGroup({ name: `${id}-master`, description: 'a copy', tags: [`old-${clusterTag(id)}`] });
    seed.network({ name: `${id}-openshift-copy`, description: INSTALLER, tags: [`${clusterTag(id)}0`] });
    seed.floatingIp({ description: `reserved for ${id}` });
    seed.server({ name: `${id}-master-9`, networks: [{ uuid: userSite.network.id }], metadata: { Name: id } });
  },
};
