import type { Call } from '../api.ts';
import type { Server, ServerGroup } from '../model.ts';

const VM_STATES: Record<string, string> = { BUILD: 'building', SHUTOFF: 'stopped', SOFT_DELETED: 'soft-delete' };

function renderAddresses({ cloud }: Call, server: Server): Record<string, object[]> {
  const byNetwork: Record<string, object[]> = {};
  for (const port of cloud.tables.port.by('device_id', server.id)) {
    const list = (byNetwork[cloud.tables.network.get(port.network_id)?.name ?? ''] ??= []);
    for (const { ip_address: addr } of port.fixed_ips) {
      list.push({ addr, version: addr.includes(':') ? 6 : 4, 'OS-EXT-IPS:type': 'fixed' });
    }
  }
  return byNetwork;
}

export function renderServer(call: Call, server: Server): object {
  const { minor } = call;
  const { name: original_name, ...size } = call.cloud.settings.flavor;
  const known = { id: server.id, tenant_id: server.project_id, created: `${server.created_at}Z`, links: [] };
  if (server.cell_down) return { ...known, status: 'UNKNOWN' };
  return {
    ...known,
    name: server.name,
    status: server.status,
    updated: `${server.updated_at}Z`,
    metadata: server.metadata,
    image: server.image_id && { id: server.image_id },
    flavor: minor >= 47 ? { original_name, ...size } : { id: '1' },
    addresses: renderAddresses(call, server),
    key_name: server.key_name,
    'OS-EXT-AZ:availability_zone': server.zone,
    'OS-EXT-STS:task_state': server.task_state,
    'OS-EXT-STS:vm_state': VM_STATES[server.status] ?? server.status.toLowerCase(),
    'os-extended-volumes:volumes_attached': server.volumes.map(({ id, delete_on_termination }) =>
      minor >= 3 ? { id, delete_on_termination } : { id },
    ),
    ...(minor >= 9 && { locked: server.locked_by !== null }),
    ...(minor >= 19 && { description: server.description || null }),
    ...(minor >= 26 && { tags: server.tags }),
    ...(minor >= 73 && { locked_reason: server.locked_reason }),
  };
}

export function renderGroup({ cloud, minor }: Call, group: ServerGroup): object {
  return {
    id: group.id,
    name: group.name,
    members: cloud.tables.server.by('group_id', group.id).map(({ id }) => id),
    ...(minor >= 13 && { project_id: group.project_id }),
    ...(minor >= 64 ? { policy: group.policy, rules: {} } : { policies: [group.policy], metadata: {} }),
  };
}

export function renderAttachments({ minor }: Call, server: Server): { id: string }[] {
  return server.volumes.map(({ id, device, delete_on_termination }) => ({
    id,
    volumeId: id,
    serverId: server.id,
    device,
    ...(minor >= 79 && { delete_on_termination }),
  }));
}
