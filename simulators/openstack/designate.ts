import { json, type SimReply } from '../shared/server.ts';
import {
  type Api,
  buildLink,
  buildVersionEntry,
  type Call,
  createRouteTable,
  isTrue,
  parseBody,
  pick,
  refuse,
  take,
} from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Input, RecordSet, Row, Zone } from './model.ts';
import type { Table } from './table.ts';

const DEFAULT_PAGE = 20;
const PAGING = ['limit', 'marker', 'all_tenants', 'all_projects'];

type RecordInput = Input<RecordSet, 'name' | 'type' | 'records'>;

export function createRecordSet(cloud: Cloud, zone: Zone, input: RecordInput): RecordSet {
  const { name, type, records } = input;
  if (!`.${name}`.endsWith(`.${zone.name}`))
    refuse(400, "RecordSet is not contained within it's parent zone", 'invalid_recordset_location');
  if (cloud.tables.recordSet.by('name', name).some((one) => one.type === type && one.zone_id === zone.id))
    refuse(409, 'Duplicate RecordSet', 'duplicate_recordset');
  return cloud.tables.recordSet.add({ ...cloud.row(zone.project_id, input), zone_id: zone.id, type, records });
}

export function createZone(cloud: Cloud, project: string, input: Input<Zone, 'name'>): Zone {
  const zone = cloud.tables.zone.add({ ...cloud.row(project, input), status: 'ACTIVE' });
  createRecordSet(cloud, zone, {
    name: zone.name,
    type: 'SOA',
    records: ['ns1.example.org. a.example.org. 1 1 1 1 1'],
  });
  createRecordSet(cloud, zone, { name: zone.name, type: 'NS', records: ['ns1.example.org.'] });
  return zone;
}

function deleteZone(cloud: Cloud, zone: Zone): void {
  const { zone: zones, recordSet } = cloud.tables;
  if (zones.all().some(({ name }) => name.endsWith(`.${zone.name}`)))
    refuse(400, 'Please delete any subzones before deleting this zone', 'zone_has_sub_zone');
  zone.status = 'PENDING';
  const fail = (): void => void Object.assign(zone, { status: 'ERROR' });
  const done = (): void => {
    for (const record of recordSet.by('zone_id', zone.id)) recordSet.delete(record);
    zones.delete(zone);
  };
  cloud.finishDelete('zone', zone.id, { done, fails: fail, returns: fail });
}

/** Even an admin sees only the token's project, unless a header or the query asks for more. */
function isVisible({ request, query, admin, project }: Call, row: Row): boolean {
  const sudo = request.headers['x-auth-sudo-project-id'];
  const wantsAll = isTrue(
    request.headers['x-auth-all-projects'] ?? query.get('all_projects') ?? query.get('all_tenants'),
  );
  if ((sudo || wantsAll) && !admin) refuse(403, '', 'forbidden');
  return wantsAll || row.project_id === (sudo ?? project);
}

function requireRow<T extends Row>(call: Call, row: T | undefined, what: string): T {
  return row && isVisible(call, row) ? row : refuse(404, `Could not find ${what}`, `${what.toLowerCase()}_not_found`);
}

const readZone = (call: Call, id: string): Zone => requireRow(call, call.cloud.tables.zone.get(id), 'Zone');

function readRecordSet(call: Call, zone: string, id: string): RecordSet {
  const row = call.cloud.tables.recordSet.get(id);
  return requireRow(call, row?.zone_id === zone ? row : undefined, 'RecordSet');
}

function requireUnmanaged({ cloud }: Call, row: RecordSet): RecordSet {
  const isManaged = ['SOA', 'NS'].includes(row.type) && row.name === cloud.tables.zone.get(row.zone_id)?.name;
  return isManaged ? refuse(400, 'Managed records may not be deleted', 'bad_request') : row;
}

function render({ cloud }: Call, row: Zone | RecordSet): object {
  const zone = 'zone_id' in row && { zone_name: cloud.tables.zone.get(row.zone_id)?.name, status: 'ACTIVE' };
  return { ...row, ...zone, description: row.description || null, created_at: `${row.created_at}.000000` };
}

function list(call: Call, key: string, table: Pick<Table<Zone | RecordSet>, 'get' | 'scan'>): SimReply {
  const { query, cloud } = call;
  const unknown = [...query.keys()].filter((name) => !PAGING.includes(name));
  if (unknown.length) refuse(400, `Invalid filters ${unknown.join(', ')}`, 'bad_request');
  const { maxPage } = cloud.settings;
  const limit = query.get('limit') === 'max' ? maxPage : Number(query.get('limit') ?? Math.min(DEFAULT_PAGE, maxPage));
  const marker = query.get('marker');
  if (marker && !table.get(marker)) refuse(400, `Marker ${marker} could not be found`, 'marker_not_found');
  const page = take(table.scan(marker), (row) => isVisible(call, row), limit);
  const next = page.length === limit ? buildLink(call, 'next', { marker: page.at(-1)?.id ?? '' }).href : undefined;
  return json(200, { [key]: page.map((row) => render(call, row)), links: { self: call.request.url.href, next } });
}

const route = createRouteTable({
  'GET /v2/zones': (call) => list(call, 'zones', call.cloud.tables.zone),
  'GET /v2/zones/*': (call, id) => json(200, render(call, readZone(call, id))),
  'POST /v2/zones': (call) => json(202, render(call, createZone(call.cloud, call.project, parseBody(call)))),
  'DELETE /v2/zones/*': (call, id) => {
    const zone = readZone(call, id);
    deleteZone(call.cloud, zone);
    return json(202, render(call, zone));
  },
  'GET /v2/recordsets': (call) => list(call, 'recordsets', call.cloud.tables.recordSet),
  'GET /v2/zones/*/recordsets/*': (call, zone, id) => json(200, render(call, readRecordSet(call, zone, id))),
  'POST /v2/zones/*/recordsets': (call, zone) =>
    json(202, render(call, createRecordSet(call.cloud, readZone(call, zone), parseBody(call)))),
  'PUT /v2/zones/*/recordsets/*': (call, zone, id) => {
    const changes = pick(parseBody<RecordInput>(call), 'description', 'records');
    return json(202, render(call, Object.assign(requireUnmanaged(call, readRecordSet(call, zone, id)), changes)));
  },
  'DELETE /v2/zones/*/recordsets/*': (call, zone, id) => {
    const row = requireUnmanaged(call, readRecordSet(call, zone, id));
    call.cloud.tables.recordSet.delete(row);
    return json(202, render(call, row));
  },
});

export const designate: Api = {
  open: (path, root) => (path === '' ? json(200, { versions: [buildVersionEntry('v2', `${root}/v2`)] }) : undefined),
  route,
  fault: ({ status, type, message }) => json(status, { code: status, type, message }),
};
