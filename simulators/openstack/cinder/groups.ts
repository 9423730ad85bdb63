import { json } from '../../shared/server.ts';
import { ACCEPTED, type Call, type Handler, parseBody, pick, refuse, requireVisible } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, VolumeGroup } from '../model.ts';
import { takePage } from '../storage.ts';

function requireGroups({ minor }: Call): void {
  if (minor < 13) refuse(404, 'API version is not supported on this method.');
}

function read(call: Call, id: string): VolumeGroup {
  requireGroups(call);
  return requireVisible(call, call.cloud.tables.volumeGroup.get(id), 'Group', id);
}

/** A group does not name its project. */
const render = (row: VolumeGroup): object => ({
  ...pick(row, 'id', 'name', 'status'),
  description: row.description || null,
  created_at: `${row.created_at}.000000`,
});

function deleteGroup(cloud: Cloud, group: VolumeGroup, withVolumes: boolean): void {
  const { volume, volumeGroup, snapshot } = cloud.tables;
  const members = volume.by('group_id', group.id);
  if (members.length && !withVolumes) refuse(400, `Invalid Group: Group ${group.id} still contains volumes.`);
  if (members.some(({ server_id }) => server_id))
    refuse(400, `Invalid Group: Volume in group ${group.id} is attached.`);
  if (members.some(({ id }) => snapshot.first('volume_id', id)))
    refuse(400, 'Invalid Group: Volume in group still has dependent snapshots.');
  const setStatus = (status: string) => (): void => {
    for (const row of [group, ...members]) row.status = status;
  };
  setStatus('deleting')();
  cloud.finishDelete('volumeGroup', group.id, {
    done() {
      for (const member of members) volume.delete(member);
      volumeGroup.delete(group);
    },
    fails: setStatus('error'),
    returns: setStatus('available'),
  });
}

export const groupRoutes: Record<string, Handler> = {
  'GET /v3/groups/detail': (call) => {
    requireGroups(call);
    return json(200, { groups: takePage(call, call.cloud.tables.volumeGroup.scan()).map(render) });
  },
  'GET /v3/groups/*': (call, id) => json(200, { group: render(read(call, id)) }),
  'POST /v3/groups': (call) => {
    const { cloud, project } = call;
    const row = { ...cloud.row(project, parseBody<Input<VolumeGroup>>(call, 'group')), status: 'creating' };
    return json(202, { group: pick(cloud.build(cloud.tables.volumeGroup.add(row), 'available'), 'id', 'name') });
  },
  'POST /v3/groups/*/action': (call, id) => {
    const options = parseBody<{ 'delete-volumes'?: boolean }>(call, 'delete');
    deleteGroup(call.cloud, read(call, id), options['delete-volumes'] ?? false);
    return ACCEPTED;
  },
};
