// A volume has one attachment at most, which is kept in the volume's own row.
import { json } from '../../shared/server.ts';
import { type Call, createFieldFilter, type Handler, owns, parseBody, parseWholeNumber, refuse, take } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Volume } from '../model.ts';
import { isInScope } from '../storage.ts';
import { requireVolume } from './volumes.ts';

/** Cinder does not ask Nova whether the server exists. */
export function reserve(cloud: Cloud, volume: Volume, server: string): Volume {
  if (volume.status !== 'available')
    refuse(400, `Invalid volume: Volume ${volume.id} status must be available or downloading to reserve.`);
  return Object.assign(volume, { status: 'reserved', server_id: server, attachment_id: cloud.uuid() });
}

export function release(volume: Volume): Volume {
  return Object.assign(volume, { status: 'available', server_id: null, attachment_id: null });
}

const isConnected = (volume: Volume): boolean => volume.server_id !== null && volume.status !== 'reserved';

/** Cinder refuses to detach a volume from an existing server, but does let a mere reservation be removed. */
export function detach({ cloud }: Call, volume: Volume): void {
  if (isConnected(volume) && cloud.tables.server.get(volume.server_id)) {
    refuse(409, `ConflictNovaUsingAttachment: Detach volume from instance ${volume.server_id} using the Compute API`);
  }
  release(volume);
}

/** A volume's own record omits an attachment that is only reserved. */
export function renderVolumeAttachments({ cloud }: Call, volume: Volume): object[] {
  const { id, server_id, attachment_id } = volume;
  const device = cloud.tables.server.get(server_id)?.volumes.find((one) => one.id === id)?.device ?? '/dev/vdb';
  return isConnected(volume) ? [{ id, attachment_id, volume_id: id, server_id, host_name: null, device }] : [];
}

const render = (volume: Volume): object => ({
  id: volume.attachment_id,
  status: isConnected(volume) ? 'attached' : 'reserved',
  instance: volume.server_id,
  volume_id: volume.id,
});

const findByAttachment = ({ cloud }: Call, id: string): Volume | undefined =>
  cloud.tables.volume.all().find((volume) => volume.attachment_id === id);

/** Cinder shows another project's attachment. Only its policy protects the attachment from changes. */
const read = (call: Call, id: string): Volume =>
  findByAttachment(call, id) ?? refuse(404, `Volume attachment ${id} could not be found.`);

const FILTERS = ['volume_id', 'instance_id', 'status'];
const NOT_FILTERS = ['limit', 'marker', 'offset', 'sort', 'all_tenants'];

/** The listing is truncated at the maximum page size, with no link to the next page. */
const list: Handler = (call) => {
  const { cloud, query } = call;
  const allowed = cloud.settings.cinderFilters ? FILTERS : [];
  const unknown = [...query.keys()].filter((name) => ![...allowed, ...NOT_FILTERS].includes(name));
  if (unknown.length && call.minor >= 31)
    refuse(400, `Invalid filters ${unknown.join(',')} are found in query options.`);
  const marker = query.get('marker');
  const matches = createFieldFilter(query, allowed);
  const page = take(
    cloud.tables.volume.scan(marker && read(call, marker).id),
    (row) =>
      row.attachment_id !== null && isInScope(call, row) && matches({ ...render(row), instance_id: row.server_id }),
    Math.min(parseWholeNumber(query, 'limit') ?? Infinity, cloud.settings.maxPage),
    parseWholeNumber(query, 'offset'),
  );
  return json(200, { attachments: page.map(render) });
};

const routes: Record<string, Handler> = {
  'GET /v3/attachments': list,
  'GET /v3/attachments/detail': list,
  'GET /v3/attachments/*': (call, id) => json(200, { attachment: render(read(call, id)) }),
  'POST /v3/attachments': (call) => {
    const input = parseBody<{ volume_uuid: string; instance_uuid: string }>(call, 'attachment');
    const volume = requireVolume(call.cloud, call.project, input.volume_uuid);
    return json(200, { attachment: render(reserve(call.cloud, volume, input.instance_uuid)) });
  },
  'DELETE /v3/attachments/*': (call, id) => {
    const volume = read(call, id);
    if (!owns(call, volume)) refuse(403, "Policy doesn't allow volume:attachment_delete to be performed.");
    detach(call, volume);
    return json(200, { attachments: [] });
  },
};

export const attachmentRoutes = Object.fromEntries(
  Object.entries(routes).map(([key, handler]): [string, Handler] => [
    key,
    (call, ...parts) => (call.minor < 27 ? refuse(404, 'The resource could not be found.') : handler(call, ...parts)),
  ]),
);
