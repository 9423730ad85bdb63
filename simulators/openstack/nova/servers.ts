import { Refusal, refuse } from '../api.ts';
import { release, reserve } from '../cinder/attachments.ts';
import { createVolume, deleteVolume } from '../cinder/volumes.ts';
import type { Cloud } from '../cloud.ts';
import { requireActiveImage } from '../glance.ts';
import type { Input, Metadata, Port, Server, ServerGroup, Volume } from '../model.ts';
import { bindPort, createPort, deletePort } from '../neutron/ports.ts';

export interface ServerInput {
  name: string;
  tags?: string[];
  metadata?: Metadata;
  imageRef?: string;
  key_name?: string;
  availability_zone?: string;
  /** Given a network's `uuid`, Nova makes the port. */
  networks?: { port?: string; uuid?: string }[] | 'none';
  /** For any source other than `volume`, Nova creates the volume. */
  block_device_mapping_v2?: {
    uuid?: string;
    source_type?: string;
    boot_index?: number;
    delete_on_termination?: boolean;
  }[];
  group?: string;
}

const ROOT_DEVICE = '/dev/vda';

export function createServerGroup(cloud: Cloud, project: string, input: Input<ServerGroup>): ServerGroup {
  return cloud.tables.serverGroup.add({ ...cloud.row(project, input), policy: input.policy ?? 'soft-anti-affinity' });
}

export function checkTags(tags: readonly string[]): string[] {
  const bad = tags.find((tag) => !/^[^,/]{1,60}$/.test(tag));
  return bad === undefined ? [...new Set(tags)] : refuse(400, `Invalid input for field/attribute tags. Value: ${bad}.`);
}

function requireFreePort(cloud: Cloud, id: string): Port {
  const port = cloud.tables.port.get(id) ?? refuse(400, `Port id ${id} could not be found.`);
  return port.device_id ? refuse(409, `Port ${id} is still in use.`) : port;
}

export function requireFreeVolume(cloud: Cloud, id: string | undefined): Volume {
  const volume = cloud.tables.volume.get(id) ?? refuse(400, `Volume ${id} could not be found.`);
  return volume.status === 'available' ? volume : refuse(400, `Invalid volume: volume ${id} is ${volume.status}`);
}

/** No simulated host has a special trait, so an image that requires one cannot be scheduled. */
const findsHost = (image: Metadata): boolean =>
  !Object.entries(image).some(([key, value]) => key.startsWith('trait:') && value === 'required');

/** A server that finds no host ends in ERROR, with its ports unbound and its volumes only reserved. */
export function createServer(cloud: Cloud, project: string, input: ServerInput): Server {
  const zone = input.availability_zone ?? cloud.settings.zones[0] ?? 'nova';
  if (!cloud.settings.zones.includes(zone)) refuse(400, 'The requested availability zone is not available');
  if (input.group && !cloud.tables.serverGroup.get(input.group))
    refuse(400, `Instance group ${input.group} could not be found.`);
  const tags = checkTags(input.tags ?? []);
  const networks = Array.isArray(input.networks) ? input.networks : [];
  const given = networks.flatMap(({ port }) => (port ? requireFreePort(cloud, port) : []));
  const disks = (input.block_device_mapping_v2 ?? []).map((disk) => ({
    ...disk,
    volume: (disk.source_type ?? 'volume') === 'volume' ? requireFreeVolume(cloud, disk.uuid) : undefined,
  }));
  const root = disks.find((disk) => disk.boot_index === 0);
  const rootImage = root?.source_type === 'image' ? root.uuid : undefined;
  const image = root ? rootImage : input.imageRef;
  const hasHost = findsHost(image ? requireActiveImage(cloud, image).properties : (root?.volume?.image ?? {}));
  const made = networks.flatMap(({ port, uuid = '' }) =>
    port || !hasHost ? [] : createPort(cloud, project, { network_id: uuid }),
  );
  const server = cloud.tables.server.add({
    ...cloud.row(project, input),
    tags,
    status: 'BUILD',
    task_state: null,
    metadata: { ...input.metadata },
    locked_by: null,
    locked_reason: null,
    image_id: root ? '' : (input.imageRef ?? ''),
    zone,
    group_id: input.group ?? null,
    made_ports: made.map(({ id }) => id),
    volumes: [],
    key_name: input.key_name ?? null,
    cell_down: false,
  });
  if (hasHost) for (const port of [...given, ...made]) bindPort(cloud, port, server);
  for (const { volume, boot_index: index, delete_on_termination: dies = false } of disks) {
    if (!volume && !hasHost) continue;
    const disk = volume ?? createVolume(cloud, project, { bootable: true, imageRef: index === 0 ? image : undefined });
    attachVolume(cloud, server, Object.assign(disk, { status: 'available' }), dies, index === 0);
    if (!hasHost) disk.status = 'reserved';
  }
  return cloud.build(server, hasHost ? 'ACTIVE' : 'ERROR');
}

export function attachVolume(cloud: Cloud, server: Server, volume: Volume, dies: boolean, root = false): void {
  const others = server.volumes.filter(({ device }) => device !== ROOT_DEVICE).length;
  const device = root ? ROOT_DEVICE : `/dev/vd${(11 + others).toString(36)}`;
  reserve(cloud, volume, server.id).status = 'in-use';
  server.volumes.push({ id: volume.id, delete_on_termination: dies, device });
}

function releaseVolume(cloud: Cloud, volumeId: string): Volume | undefined {
  const volume = cloud.tables.volume.get(volumeId);
  return volume && release(volume);
}

export function detachVolume(cloud: Cloud, server: Server, volumeId: string): void {
  const attachment =
    server.volumes.find(({ id }) => id === volumeId) ?? refuse(404, `Volume ${volumeId} is not attached.`);
  if (attachment.device === ROOT_DEVICE) refuse(400, 'Cannot detach a root device volume');
  server.volumes = server.volumes.filter((one) => one !== attachment);
  releaseVolume(cloud, volumeId);
}

/** Nova only logs what Neutron or Cinder refuses during a delete. */
function tolerate(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

export function releasePort(cloud: Cloud, server: Server, port: Port): void {
  bindPort(cloud, port, undefined);
  if (server.made_ports.includes(port.id)) tolerate(() => deletePort(cloud, port));
}

function reap(cloud: Cloud, server: Server): void {
  for (const port of cloud.tables.port.by('device_id', server.id)) releasePort(cloud, server, port);
  for (const { id, delete_on_termination: dies } of server.volumes) {
    const volume = releaseVolume(cloud, id);
    if (volume && dies) tolerate(() => deleteVolume(cloud, volume));
  }
  cloud.tables.server.delete(server);
}

export function deleteServer(cloud: Cloud, server: Server, force: boolean): void {
  if (server.task_state === 'deleting') return;
  if (cloud.settings.softDelete && !force && server.status !== 'SOFT_DELETED') {
    server.status = 'SOFT_DELETED';
    return;
  }
  server.task_state = 'deleting';
  cloud.finishDelete('server', server.id, {
    done: () => reap(cloud, server),
    fails: () => Object.assign(server, { status: 'ERROR', task_state: null }),
    returns: () => (server.task_state = null),
  });
}
