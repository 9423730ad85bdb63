import { json, type SimReply } from '../../shared/server.ts';
import {
  ACCEPTED,
  type Api,
  buildNextLinks,
  buildVersionEntry,
  type Call,
  createFieldFilter,
  createRouteTable,
  formatNamedFault,
  type Handler,
  isTrue,
  negotiateMicroversion,
  parseBody,
  parseWholeNumber,
  pick,
  readRequestedVersion,
  refuse,
  requireVisible,
  stripProject,
  take,
} from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Stored } from '../model.ts';
import { showCinderQuota } from '../quotas.ts';
import { createMetadataFilter, createMetadataRoutes, isInScope, renderStored, resetStatus } from '../storage.ts';
import type { Table } from '../table.ts';
import { attachmentRoutes, detach, renderVolumeAttachments } from './attachments.ts';
import * as backups from './backups.ts';
import { groupRoutes } from './groups.ts';
import { transferRoutes } from './transfers.ts';
import * as volumes from './volumes.ts';

interface Collection<T extends Stored, In> {
  key: string;
  title: string;
  /** The filters that the default `resource_filters.json` allows. */
  filters: string[];
  table(cloud: Cloud): Pick<Table<T>, 'get' | 'scan'>;
  view(call: Call, row: T): object;
  create(cloud: Cloud, project: string, input: In): T;
  remove(call: Call, row: T): void;
  act?(call: Call, row: T, action: Action): void;
}

interface Action {
  'os-reset_status'?: { status: string };
  'os-set_bootable'?: { bootable: boolean };
  'os-force_delete'?: unknown;
  'os-detach'?: unknown;
}

const NOT_FILTERS = [
  'limit',
  'marker',
  'offset',
  'sort',
  'sort_key',
  'sort_dir',
  'all_tenants',
  'project_id',
  'with_count',
];

function createCollectionRoutes<T extends Stored, In>(kind: Collection<T, In>): Record<string, Handler> {
  const { key } = kind;
  const path = `/v3/${key}s`;
  const read = (call: Call, id: string): T => requireVisible(call, kind.table(call.cloud).get(id), kind.title, id);
  const view = (call: Call, row: T): object => ({ ...renderStored(row), ...kind.view(call, row) });

  function list(call: Call, show: (row: T) => object): SimReply {
    const { cloud } = call;
    const query = new URLSearchParams(call.query);
    const allowed = cloud.settings.cinderFilters ? kind.filters : [];
    const unknown = [...query.keys()].filter((name) => !allowed.includes(name) && !NOT_FILTERS.includes(name));
    if (unknown.length && call.minor >= 31)
      refuse(400, `Invalid filters ${unknown.join(',')} are found in query options.`);
    for (const name of unknown) query.delete(name);
    const marker = query.get('marker');
    if (marker) read(call, marker);
    const limit = Math.min(parseWholeNumber(query, 'limit') ?? Infinity, cloud.settings.maxPage);
    const byField = createFieldFilter(query, ['name', 'status', 'volume_id', 'bootable']);
    const byMetadata = createMetadataFilter(query);
    const wanted = (row: T): boolean => isInScope(call, row) && byField(row) && byMetadata(row);
    const page = take(kind.table(cloud).scan(marker, query), wanted, limit, parseWholeNumber(query, 'offset'));
    const links = buildNextLinks(call, page, limit);
    return json(200, { [`${key}s`]: page.map(show), ...(links.length && { [`${key}s_links`]: links }) });
  }

  return {
    [`GET ${path}`]: (call) => list(call, (row) => (key === 'snapshot' ? view(call, row) : pick(row, 'id', 'name'))),
    [`GET ${path}/detail`]: (call) => list(call, (row) => view(call, row)),
    [`GET ${path}/*`]: (call, id) => json(200, { [key]: view(call, read(call, id)) }),
    [`POST ${path}`]: (call) =>
      json(202, { [key]: view(call, kind.create(call.cloud, call.project, parseBody<In>(call, key))) }),
    [`PUT ${path}/*`]: (call, id) => {
      if (key === 'backup' && call.minor < 9) refuse(404, 'The resource could not be found.');
      const changes = pick(parseBody<Partial<Stored>>(call, key), 'name', 'description', 'metadata');
      return json(200, { [key]: view(call, Object.assign(read(call, id), changes)) });
    },
    [`DELETE ${path}/*`]: (call, id) => {
      kind.remove(call, read(call, id));
      return ACCEPTED;
    },
    [`POST ${path}/*/action`]: (call, id) => {
      const row = read(call, id);
      const action = parseBody<Action>(call);
      if (action['os-reset_status']) resetStatus(call, row, action['os-reset_status'].status);
      else if ('os-force_delete' in action) {
        resetStatus(call, row, 'error');
        kind.remove(call, row);
      } else if (kind.act) kind.act(call, row, action);
      else refuse(400, 'There is no such action.');
      return ACCEPTED;
    },
    ...(key !== 'backup' && createMetadataRoutes(path, read)),
  };
}

const route = createRouteTable({
  ...createCollectionRoutes({
    key: 'volume',
    title: 'Volume',
    filters: ['name', 'status', 'metadata', 'bootable'],
    table: (cloud) => cloud.tables.volume,
    view: (call, row) => ({
      attachments: renderVolumeAttachments(call, row),
      availability_zone: 'nova',
      bootable: String(row.bootable),
      multiattach: false,
      snapshot_id: row.snapshot_id,
      source_volid: row.source_volid,
      volume_image_metadata: row.image ?? undefined,
      consistencygroup_id: null,
      group_id: call.minor >= 13 ? (row.group_id ?? null) : undefined,
      volume_type: '__DEFAULT__',
      'os-vol-tenant-attr:tenant_id': row.project_id,
    }),
    create: (cloud, project, input: volumes.VolumeInput & { backup_id?: string }) =>
      input.backup_id
        ? backups.restoreToNew(cloud, project, input.backup_id, input)
        : volumes.createVolume(cloud, project, input),
    remove(call, row) {
      const force = call.minor >= 23 && isTrue(call.query.get('force'));
      if (force && !call.admin) refuse(403, "Policy doesn't allow volume:force_delete to be performed.");
      volumes.deleteVolume(call.cloud, row, { cascade: isTrue(call.query.get('cascade')), force });
    },
    act(call, row, action) {
      if ('os-detach' in action) detach(call, row);
      else row.bootable = (action['os-set_bootable'] ?? refuse(400, 'There is no such action.')).bootable;
    },
  }),
  ...createCollectionRoutes({
    key: 'snapshot',
    title: 'Snapshot',
    filters: ['name', 'status', 'volume_id', 'metadata'],
    table: (cloud) => cloud.tables.snapshot,
    view: (_call, row) => ({ volume_id: row.volume_id, 'os-extended-snapshot-attributes:project_id': row.project_id }),
    create: volumes.createSnapshot,
    remove: (call, row) => volumes.deleteSnapshot(call.cloud, row),
  }),
  ...createCollectionRoutes({
    key: 'backup',
    title: 'Backup',
    filters: ['name', 'status', 'volume_id'],
    table: (cloud) => cloud.tables.backup,
    view: (call, row) => ({
      volume_id: row.volume_id,
      snapshot_id: row.snapshot?.id ?? null,
      data_timestamp: `${backups.readDataTime(row)}.000000`,
      metadata: call.minor >= 43 ? row.metadata : undefined,
      is_incremental: row.parent_id !== null,
      has_dependent_backups: Boolean(call.cloud.tables.backup.first('parent_id', row.id)),
      'os-backup-project-attr:project_id': call.admin && call.minor >= 18 ? row.project_id : undefined,
    }),
    create: backups.createBackup,
    remove: (call, row) => backups.deleteBackup(call.cloud, row),
  }),
  'POST /v3/backups/*/restore': (call, id) => {
    const { cloud, project } = call;
    const { volume_id: target, name = `restore_backup_${id}` } = parseBody<Record<string, string>>(call, 'restore');
    const volume = target
      ? backups.restoreOver(cloud, project, id, target)
      : backups.restoreToNew(cloud, project, id, { name });
    return json(202, { restore: { backup_id: id, volume_id: volume.id } });
  },
  ...attachmentRoutes,
  ...groupRoutes,
  ...transferRoutes,
  'GET /v3/os-quota-sets/*': showCinderQuota,
});

export const cinder: Api = {
  open(path, root, { settings }) {
    const versions = [buildVersionEntry('v3.0', `${root}/v3/`, ['3.0', `3.${settings.cinderMinor}`])];
    return path === '' || path === '/v3' ? json(path ? 200 : 300, { versions }) : undefined;
  },
  route(call, path) {
    const minor = negotiateMicroversion(readRequestedVersion(call, 'volume'), 3, 0, call.cloud.settings.cinderMinor);
    return route({ ...call, minor }, stripProject(call, path));
  },
  fault: formatNamedFault,
};
