import { json, type SimReply } from '../shared/server.ts';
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
  refuse,
  requireVisible,
  stripProject,
  take,
} from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Input, Share, ShareSnapshot, Stored } from './model.ts';
import { showManilaQuota } from './quotas.ts';
import { shareNetworkRoutes, startShareServer } from './share-networks.ts';
import {
  createMetadataFilter,
  createMetadataRoutes,
  createStoredRow,
  deleteStored,
  isInScope,
  renderStored,
  resetStatus,
} from './storage.ts';
import type { Table } from './table.ts';

export function createShare(cloud: Cloud, project: string, input: Input<Share>): Share {
  if (input.share_network_id) startShareServer(cloud, project, input.share_network_id);
  const share = {
    ...createStoredRow(cloud, project, input),
    snapshot_id: input.snapshot_id ?? null,
    ...pick(input, 'share_network_id'),
  };
  return cloud.build(cloud.tables.share.add(share), 'available');
}

export function createShareSnapshot(
  cloud: Cloud,
  project: string,
  input: Input<ShareSnapshot, 'share_id'>,
): ShareSnapshot {
  const share = requireVisible(
    { project, admin: false },
    cloud.tables.share.get(input.share_id),
    'Share',
    input.share_id,
  );
  const snapshot = { ...createStoredRow(cloud, project, input), size: share.size, share_id: share.id };
  return cloud.build(cloud.tables.shareSnapshot.add(snapshot), 'available');
}

function deleteShare(cloud: Cloud, share: Share): void {
  // Zed sends its placeholder unfilled.
  const refuseAsInvalid = (reason: string): never =>
    refuse(403, `Invalid share: ${cloud.settings.release === 'zed' ? '%(reason)s.' : reason}`);
  if (!['available', 'error', 'inactive'].includes(share.status))
    refuseAsInvalid("Share status must be one of ('available', 'error', 'inactive')");
  const snapshots = cloud.tables.shareSnapshot.by('share_id', share.id);
  if (snapshots.length) refuseAsInvalid(`Share still has ${snapshots.length} dependent snapshots.`);
  deleteStored(cloud, 'share', share, () => cloud.tables.share.delete(share));
}

function deleteShareSnapshot(cloud: Cloud, snapshot: ShareSnapshot): void {
  if (!['available', 'error'].includes(snapshot.status)) {
    refuse(400, "Invalid share snapshot: Share Snapshot status must be one of ('available', 'error').");
  }
  deleteStored(cloud, 'shareSnapshot', snapshot, () => cloud.tables.shareSnapshot.delete(snapshot));
}

function createCollectionRoutes<T extends Stored & Pick<Share, 'is_soft_deleted' | 'accessRules'>, In>(
  key: 'share' | 'snapshot',
  table: (cloud: Cloud) => Pick<Table<T>, 'get' | 'scan'>,
  create: (cloud: Cloud, project: string, input: In) => T,
  remove: (cloud: Cloud, row: T) => void,
): Record<string, Handler> {
  const path = `/v2/${key}s`;
  const read = (call: Call, id: string): T => requireVisible(call, table(call.cloud).get(id), key, id);
  const view = (call: Call, row: T): object => ({
    ...row,
    ...renderStored(row),
    accessRules: undefined,
    share_proto: 'NFS',
    ...(key === 'snapshot' && call.minor < 73 && { metadata: undefined }),
    ...(key === 'snapshot' && call.minor < 17 && { project_id: undefined }),
  });

  /** Manila pages by offset. It ignores the marker in its own next link, so following that link repeats the page. */
  function list(call: Call, show: (row: T) => object): SimReply {
    const { query, cloud } = call;
    const asked = parseWholeNumber(query, 'limit');
    const limit = asked ? Math.min(asked, cloud.settings.maxPage) : Infinity;
    const byField = createFieldFilter(query, ['name', 'status', 'share_id']);
    const byMetadata = createMetadataFilter(query);
    const wantsBin = call.minor >= 69 && isTrue(query.get('is_soft_deleted'));
    const wanted = (row: T): boolean =>
      isInScope(call, row) && Boolean(row.is_soft_deleted) === wantsBin && byField(row) && byMetadata(row);
    const page = take(table(cloud).scan(), wanted, limit, parseWholeNumber(query, 'offset'));
    const links = buildNextLinks(call, page, limit);
    const linksKey = key === 'share' ? 'shares_links' : 'share_snapshots_links';
    return json(200, { [`${key}s`]: page.map(show), ...(links.length && { [linksKey]: links }) });
  }

  return {
    [`GET ${path}`]: (call) => list(call, (row) => pick(row, 'id', 'name')),
    [`GET ${path}/detail`]: (call) => list(call, (row) => view(call, row)),
    [`GET ${path}/*`]: (call, id) => json(200, { [key]: view(call, read(call, id)) }),
    [`POST ${path}`]: (call) =>
      json(key === 'share' ? 200 : 202, {
        [key]: view(call, create(call.cloud, call.project, parseBody<In>(call, key))),
      }),
    [`DELETE ${path}/*`]: (call, id) => {
      remove(call.cloud, read(call, id));
      return ACCEPTED;
    },
    [`POST ${path}/*/action`]: (call, id) => {
      const row = read(call, id);
      if (key === 'share' && /^\{\s*"allow_access"/.test(call.request.body)) {
        const access = parseBody<{ access_type: string; access_to: string }>(call, 'allow_access');
        row.accessRules = [...(row.accessRules ?? []), access];
        return json(200, { access });
      }
      const binAction = /^\{\s*"(soft_delete|restore)"/.exec(call.request.body)?.[1];
      if (binAction && key === 'share' && call.minor >= 69) row.is_soft_deleted = binAction === 'soft_delete';
      else resetStatus(call, row, parseBody<{ status: string }>(call, 'reset_status').status);
      return ACCEPTED;
    },
    ...createMetadataRoutes(path, (call, id) =>
      key === 'share' || call.minor >= 73 ? read(call, id) : refuse(404, 'The resource could not be found.'),
    ),
  };
}

const route = createRouteTable({
  ...createCollectionRoutes('share', (cloud) => cloud.tables.share, createShare, deleteShare),
  ...createCollectionRoutes(
    'snapshot',
    (cloud) => cloud.tables.shareSnapshot,
    createShareSnapshot,
    deleteShareSnapshot,
  ),
  ...shareNetworkRoutes,
  'GET /v2/share-access-rules': (call) => {
    if (call.minor < 45) refuse(404, 'The resource could not be found.');
    const id = call.query.get('share_id') ?? refuse(400, "The field 'share_id' has to be specified.");
    const share = call.cloud.tables.share.get(id) ?? refuse(400, `Share ${id} not found.`);
    return json(200, { access_list: requireVisible(call, share, 'share', id).accessRules ?? [] });
  },
  'GET /v2/quota-sets/*/detail': showManilaQuota,
});

export const manila: Api = {
  open(path, root, { settings }) {
    const current = buildVersionEntry('v2.0', `${root}/v2/`, ['2.0', `2.${settings.manilaMinor}`]);
    const old = { ...buildVersionEntry('v1.0', `${root}/v1/`, ['', '']), status: 'DEPRECATED' };
    if (path === '') return json(300, { versions: [old, current] });
    return path === '/v2' ? json(200, { versions: [current] }) : undefined;
  },
  route(call, path) {
    const asked = call.request.headers['x-openstack-manila-api-version'];
    const minor = negotiateMicroversion(asked, 2, 0, call.cloud.settings.manilaMinor);
    return route({ ...call, minor }, stripProject(call, path));
  },
  fault: formatNamedFault,
};
