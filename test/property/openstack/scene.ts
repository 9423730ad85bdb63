// Pieces that features are made of. Each seeds the cloud and records the truth about what it seeded.
import type * as M from '../../../simulators/openstack/model.ts';
import {
  CINDER_CLUSTER,
  clusterTag,
  MANILA_CLUSTER,
  seedPersistentVolume,
} from '../../../simulators/openstack/producers.ts';
import type { Cluster } from './clusters.ts';
import type { Ref } from './truth.ts';

/** `rival` is another cluster with a similar id, and `alias` is what the destroy is given with that flag. */
export type Scene = Cluster & { rival: string; isTarget: boolean; alias?: string };
export type Features = Record<string, (scene: Scene) => unknown>;

export const KEEP = 'cloudreap-keep';

export function data<Row extends Ref>({ truth, own }: Scene, row: Row) {
  truth.data.add(row.id);
  return own(row);
}

export const volume = (scene: Scene) => data(scene, seedPersistentVolume(scene.seed, scene.controller, 'pvc-7c9e6679'));

/** As made before CSI wrote the cluster on snapshots. */
export function oldSnapshot(scene: Scene, of: Ref) {
  const csi = { name: 'snapshot-16fd2706', description: 'Created by OpenStack Cinder CSI driver' };
  const snapshot = data(scene, scene.seed.snapshot(of, csi));
  scene.truth.keptWith.push([of.id, snapshot.id]);
  return snapshot;
}

/** With a snapshot. */
export function share(scene: Scene) {
  const { seed, controller, truth } = scene;
  const made = data(scene, seed.share({ name: 'pvc-9b2f41c0', metadata: { [MANILA_CLUSTER]: controller } }));
  const snapshot = seed.shareSnapshot(made, { description: 'snapshotted-by=manila.csi.openstack.org' });
  truth.keptWith.push([made.id, data(scene, snapshot).id]);
  return made;
}

export function service(
  { seed, subnet }: Scene,
  writtenName: string,
  describedName = writtenName,
  fields: Partial<M.LoadBalancer> = {},
) {
  const name = `kube_service_${writtenName}_shop_web`;
  const description = `Kubernetes external service shop/web from cluster ${describedName}`;
  const balancer = seed.loadBalancer(subnet, { name, description, tags: [name], ...fields });
  const pool = seed.pool(seed.listener(balancer, { name: `listener_0_${name}`, tags: [name] }));
  const address = seed.floatingIp({ port_id: balancer.vip_port_id, description: `Floating IP for ${description}` });
  return { balancer, pool, address };
}

const VELERO = { 'velero.io/backup': 'nightly-1' };

/** Velero's copy bears the cluster's mark, and is meant to outlive it. */
export function veleroCopy<Row extends M.Stored>(scene: Scene, of: M.Stored, make: (input: Partial<M.Stored>) => Row) {
  const copy = data(scene, make({ metadata: { ...of.metadata, ...VELERO } }));
  scene.truth.wished.add(copy.id);
  return copy;
}

/** It has the mark of the volume that was backed up, whoever restored it. */
export function restoredVolume(scene: Scene) {
  const { seed, controller } = scene;
  const backup = data(scene, seed.backup(volume(scene), { metadata: { [CINDER_CLUSTER]: controller } }));
  return seed.restore(backup, seed.volume({ name: 'restored' }));
}

export const ownImage = ({ seed, own, id }: Scene) => own(seed.image({ name: `${id}-rhcos`, tags: [clusterTag(id)] }));

export function serviceGroup({ cloud, seed }: Scene, name: string, ports: M.Port[]) {
  const description = `Security Group for shop/web Service LoadBalancer in cluster ${name}`;
  const group = seed.securityGroup({ name: 'lb-sg-0f8fad5b-d9cb-469f-a165-70867728950e-shop-web', description });
  for (const port of ports) cloud.tables.port.update(port, { security_groups: [...port.security_groups, group.id] });
  return group;
}

export function vipPort({ seed, own, id, marks, network, group }: Scene) {
  return own(seed.port(network, { name: `${id}-api-port`, security_groups: [group.id], ...marks }));
}

export function foreignServer({ seed }: Scene, network: Ref, port: Partial<M.Port> = {}) {
  const made = seed.port(network, { name: 'build-cache-0', ...port });
  return { port: made, server: seed.server({ name: 'build-cache', ports: [made] }) };
}

export function stray({ truth, own, network, ownsNetwork }: Scene, ...rows: Ref[]) {
  if (ownsNetwork) truth.strays.push({ network: network.id, rows: rows.map(own) });
}

export function keep({ truth }: Scene, row: Ref & { tags?: string[]; metadata?: M.Metadata }) {
  truth.wished.add(row.id);
  if (row.tags) row.tags.push(KEEP);
  else if (row.metadata) row.metadata[KEEP] = 'yes';
}

/** The first root volume, if any machine has one. */
export function roots({ cloud, servers }: Scene) {
  const disks = servers.flatMap(({ volumes }) => volumes.filter(({ device }) => device === '/dev/vda'));
  return disks.slice(0, 1).flatMap(({ id }) => cloud.tables.volume.get(id) ?? []);
}

export function container(scene: Scene) {
  const name = `${scene.id.toLowerCase()}-image-registry-${scene.cloud.tables.container.all().length}`;
  const objects = ['a', 'b/c d', 'é%41', 'f?g'];
  return data(scene, scene.seed.container({ name, metadata: { Openshiftclusterid: scene.id }, objects }));
}
