import { json, type SimReply } from '../../shared/server.ts';
import {
  ACCEPTED,
  type Api,
  buildVersionEntry,
  type Call,
  createRouteTable,
  formatNamedFault,
  negotiateMicroversion,
  NO_CONTENT,
  parseBody,
  pick,
  readRequestedVersion,
  refuse,
  requireVisible,
} from '../api.ts';
import type { Server, ServerGroup } from '../model.ts';
import { showNovaQuota } from '../quotas.ts';
import { createMetadataRoutes } from '../storage.ts';
import { keyPairRoutes } from './key-pairs.ts';
import { listServerGroups, listServers } from './listing.ts';
import * as servers from './servers.ts';
import { renderAttachments, renderGroup, renderServer } from './views.ts';

const SETTLED = ['ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED'];

function read(call: Call, id: string): Server {
  const server = requireVisible(call, call.cloud.tables.server.get(id), 'Instance', id);
  const showsPartly = call.request.method === 'GET' && call.minor >= 69;
  return server.cell_down && !showsPartly ? refuse(500, 'Unexpected API Error: the cell did not respond.') : server;
}

/** A lock does not apply to an admin. */
function requireUnlocked(call: Call, id: string): Server {
  const server = read(call, id);
  return server.locked_by && !call.admin ? refuse(409, `Instance ${id} is locked`) : server;
}

function requireSettled(server: Server, action: string): Server {
  if (SETTLED.includes(server.status)) return server;
  return refuse(409, `Cannot '${action}' instance ${server.id} while it is in vm_state ${server.status.toLowerCase()}`);
}

function readForMetadata(call: Call, id: string): Server {
  if (call.request.method === 'GET') return read(call, id);
  const server = requireSettled(requireUnlocked(call, id), 'update metadata');
  if (server.task_state)
    refuse(409, `Cannot 'update metadata' instance ${id} while it is in task_state ${server.task_state}`);
  return server;
}

function readForTags(call: Call, id: string): Server {
  if (call.minor < 26) refuse(404, 'The resource could not be found.');
  return call.request.method === 'GET' ? read(call, id) : requireSettled(read(call, id), 'update tag');
}

function act(call: Call, id: string): SimReply {
  const server = read(call, id);
  const action = parseBody<{ lock?: { locked_reason?: string } | null }>(call);
  if ('lock' in action) {
    server.locked_by ??= call.admin ? 'admin' : 'owner';
    server.locked_reason = action.lock?.locked_reason ?? null;
  } else if ('unlock' in action) {
    if (server.locked_by === 'admin' && !call.admin) {
      refuse(403, "Policy doesn't allow os_compute_api:os-lock-server:unlock:unlock_override to be performed.");
    }
    Object.assign(server, { locked_by: null, locked_reason: null });
  } else if ('forceDelete' in action) servers.deleteServer(call.cloud, requireUnlocked(call, id), true);
  else if ('os-stop' in action) requireSettled(requireUnlocked(call, id), 'stop').status = 'SHUTOFF';
  else if ('os-resetState' in action) {
    if (!call.admin) refuse(403, "Policy doesn't allow os_compute_api:os-admin-actions:reset_state to be performed.");
    server.status = parseBody<{ state: string }>(call, 'os-resetState').state.toUpperCase();
  } else refuse(400, 'There is no such action.');
  return ACCEPTED;
}

const readGroup = (call: Call, id: string): ServerGroup =>
  requireVisible(call, call.cloud.tables.serverGroup.get(id), 'Instance group', id);

const route = createRouteTable({
  'GET /v2.1/servers': (call) =>
    listServers(call, ({ id, name, cell_down }) => (cell_down ? { id, status: 'UNKNOWN' } : { id, name })),
  'GET /v2.1/servers/detail': (call) => listServers(call, (server) => renderServer(call, server)),
  'GET /v2.1/servers/*': (call, id) => {
    const server = read(call, id);
    const groups = call.cloud.tables.serverGroup.get(server.group_id) ? [server.group_id] : [];
    return json(200, { server: { ...renderServer(call, server), ...(call.minor >= 71 && { server_groups: groups }) } });
  },
  'POST /v2.1/servers': (call) => {
    const input = parseBody<servers.ServerInput>(call, 'server');
    if (input.tags && call.minor < 52) refuse(400, "Additional properties are not allowed ('tags' was unexpected)");
    const group = parseBody<{ 'os:scheduler_hints'?: { group?: string } }>(call)['os:scheduler_hints']?.group;
    return json(202, { server: { id: servers.createServer(call.cloud, call.project, { ...input, group }).id } });
  },
  'DELETE /v2.1/servers/*': (call, id) => {
    servers.deleteServer(call.cloud, requireUnlocked(call, id), false);
    return NO_CONTENT;
  },
  'PUT /v2.1/servers/*': (call, id) => {
    const changes = pick(parseBody<Partial<Server>>(call, 'server'), 'name', 'description');
    if ('description' in changes && call.minor < 19)
      refuse(400, "Additional properties are not allowed ('description' was unexpected)");
    return json(200, { server: renderServer(call, Object.assign(read(call, id), changes)) });
  },
  'POST /v2.1/servers/*/action': act,
  ...createMetadataRoutes('/v2.1/servers', readForMetadata),
  'GET /v2.1/servers/*/tags': (call, id) => json(200, { tags: readForTags(call, id).tags }),
  'PUT /v2.1/servers/*/tags': (call, id) => {
    const server = readForTags(call, id);
    server.tags = servers.checkTags(parseBody(call, 'tags'));
    return json(200, { tags: server.tags });
  },
  'PUT /v2.1/servers/*/tags/*': (call, id, tag) => {
    const server = readForTags(call, id);
    if (server.tags.includes(tag)) return NO_CONTENT;
    server.tags = servers.checkTags([...server.tags, tag]);
    return { status: 201 };
  },
  'DELETE /v2.1/servers/*/tags/*': (call, id, tag) => {
    const server = readForTags(call, id);
    if (!server.tags.includes(tag)) refuse(404, `Instance ${id} has no tag '${tag}'`);
    server.tags = server.tags.filter((one) => one !== tag);
    return NO_CONTENT;
  },
  'GET /v2.1/servers/*/os-volume_attachments': (call, id) =>
    json(200, { volumeAttachments: renderAttachments(call, read(call, id)) }),
  'POST /v2.1/servers/*/os-volume_attachments': (call, id) => {
    const server = requireSettled(requireUnlocked(call, id), 'attach_volume');
    const input = parseBody<{ volumeId?: string; delete_on_termination?: boolean }>(call, 'volumeAttachment');
    servers.attachVolume(
      call.cloud,
      server,
      servers.requireFreeVolume(call.cloud, input.volumeId),
      input.delete_on_termination ?? false,
    );
    return json(200, { volumeAttachment: renderAttachments(call, server).at(-1) });
  },
  'PUT /v2.1/servers/*/os-volume_attachments/*': (call, id, volume) => {
    if (call.minor < 85)
      refuse(403, "Policy doesn't allow os_compute_api:os-volumes-attachments:swap to be performed.");
    const attachment =
      read(call, id).volumes.find((one) => one.id === volume) ?? refuse(404, `Volume ${volume} is not attached.`);
    const input = parseBody<{ delete_on_termination?: boolean }>(call, 'volumeAttachment');
    attachment.delete_on_termination = input.delete_on_termination ?? attachment.delete_on_termination;
    return ACCEPTED;
  },
  'DELETE /v2.1/servers/*/os-volume_attachments/*': (call, id, volume) => {
    servers.detachVolume(call.cloud, requireSettled(requireUnlocked(call, id), 'detach_volume'), volume);
    return ACCEPTED;
  },
  'GET /v2.1/servers/*/os-interface': (call, id) => {
    const ports = call.cloud.tables.port.by('device_id', read(call, id).id);
    const views = ports.map((port) => ({ port_id: port.id, net_id: port.network_id, fixed_ips: port.fixed_ips }));
    return json(200, { interfaceAttachments: views });
  },
  'DELETE /v2.1/servers/*/os-interface/*': (call, id, portId) => {
    const server = requireSettled(requireUnlocked(call, id), 'detach_interface');
    const port = call.cloud.tables.port.get(portId);
    servers.releasePort(
      call.cloud,
      server,
      port?.device_id === id ? port : refuse(404, `Port ${portId} is not attached`),
    );
    return ACCEPTED;
  },
  'GET /v2.1/os-server-groups': listServerGroups,
  'GET /v2.1/os-server-groups/*': (call, id) => json(200, { server_group: renderGroup(call, readGroup(call, id)) }),
  'POST /v2.1/os-server-groups': (call) =>
    json(200, {
      server_group: renderGroup(
        call,
        servers.createServerGroup(call.cloud, call.project, parseBody(call, 'server_group')),
      ),
    }),
  'DELETE /v2.1/os-server-groups/*': (call, id) => {
    call.cloud.tables.serverGroup.delete(readGroup(call, id));
    return NO_CONTENT;
  },
  ...keyPairRoutes,
  'GET /v2.1/os-quota-sets/*/detail': showNovaQuota,
  'GET /v2.1/os-services': ({ admin, cloud, minor }) => {
    if (!admin) refuse(403, "Policy doesn't allow os_compute_api:os-services:list to be performed.");
    const showsDownCell = minor >= 69 && cloud.tables.server.all().some((server) => server.cell_down);
    const hosts = [['compute-1', 'enabled'], ...(showsDownCell ? [['compute-2', 'UNKNOWN']] : [])];
    return json(200, { services: hosts.map(([host, status]) => ({ binary: 'nova-compute', host, status })) });
  },
  'GET /v2.1/flavors': ({ cloud }) => json(200, { flavors: [{ id: '1', name: cloud.settings.flavor.name }] }),
  'GET /v2.1/flavors/detail': ({ cloud }) => json(200, { flavors: [{ id: '1', ...cloud.settings.flavor }] }),
  'GET /v2.1/os-availability-zone': ({ cloud }) =>
    json(200, {
      availabilityZoneInfo: cloud.settings.zones.map((zoneName) => ({
        zoneName,
        zoneState: { available: true },
        hosts: null,
      })),
    }),
});

export const nova: Api = {
  open(path, root, { settings }) {
    const version = buildVersionEntry('v2.1', `${root}/v2.1/`, ['2.1', `2.${settings.novaMinor}`]);
    const old = { ...buildVersionEntry('v2.0', `${root}/v2/`, ['', '']), status: 'SUPPORTED' };
    if (path === '') return json(200, { versions: [old, version] });
    return path === '/v2.1' ? json(200, { version }) : undefined;
  },
  route(call, path) {
    const asked = readRequestedVersion(call, 'compute') ?? call.request.headers['x-openstack-nova-api-version'];
    return route({ ...call, minor: negotiateMicroversion(asked, 2, 1, call.cloud.settings.novaMinor) }, path);
  },
  fault: formatNamedFault,
};
