import { json } from '../../shared/server.ts';
import { ACCEPTED, type Call, type Handler, parseBody, pick, refuse, requireVisible } from '../api.ts';
import type { Input, VolumeTransfer } from '../model.ts';
import { takePage } from '../storage.ts';
import { requireVolume } from './volumes.ts';

const PATH = '/v3/os-volume-transfer';

const read = (call: Call, id: string): VolumeTransfer =>
  requireVisible(call, call.cloud.tables.volumeTransfer.get(id), 'Transfer', id);

const render = (row: VolumeTransfer): object => ({
  ...pick(row, 'id', 'name', 'volume_id'),
  created_at: `${row.created_at}.000000`,
});

export const transferRoutes: Record<string, Handler> = {
  [`GET ${PATH}/detail`]: (call) => {
    // Cinder takes any other parameter, even `limit`, for a filter that nothing matches.
    const isFiltered = [...call.query.keys()].some((name) => name !== 'all_tenants');
    return json(200, {
      transfers: takePage(call, isFiltered ? [] : call.cloud.tables.volumeTransfer.scan()).map(render),
    });
  },
  [`GET ${PATH}/*`]: (call, id) => json(200, { transfer: render(read(call, id)) }),
  [`POST ${PATH}`]: (call) => {
    const { cloud, project } = call;
    const input = parseBody<Input<VolumeTransfer, 'volume_id'>>(call, 'transfer');
    const volume = requireVolume(cloud, project, input.volume_id);
    if (volume.status !== 'available') refuse(400, 'Invalid volume: status must be available');
    volume.status = 'awaiting-transfer';
    const row = cloud.tables.volumeTransfer.add({ ...cloud.row(project, input), volume_id: volume.id });
    return json(202, { transfer: render(row) });
  },
  [`DELETE ${PATH}/*`]: (call, id) => {
    const row = read(call, id);
    requireVolume(call.cloud, row.project_id, row.volume_id).status = 'available';
    call.cloud.tables.volumeTransfer.delete(row);
    return ACCEPTED;
  },
};
