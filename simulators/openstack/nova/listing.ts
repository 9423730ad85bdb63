import { json, type SimReply } from '../../shared/server.ts';
import {
  buildNextLinks,
  type Call,
  createTagFilter,
  isTrue,
  parseWholeNumber,
  refuse,
  TAG_FILTERS,
  take,
} from '../api.ts';
import type { Server } from '../model.ts';
import { renderGroup } from './views.ts';

const KNOWN = [
  'limit',
  'marker',
  'sort_key',
  'sort_dir',
  'all_tenants',
  'project_id',
  'tenant_id',
  'name',
  'status',
  'metadata',
  'deleted',
  'changes-since',
  'image',
  'flavor',
  'ip',
  'uuid',
  'locked',
  'availability_zone',
  ...TAG_FILTERS,
];
const STATUSES = ['ACTIVE', 'BUILD', 'ERROR', 'SHUTOFF', 'PAUSED', 'SUSPENDED', 'SOFT_DELETED', 'DELETED'];

/** An unanchored regular expression that ignores case. */
function parseNamePattern(source: string | null): RegExp | undefined {
  if (source === null) return undefined;
  try {
    if (source) return new RegExp(source, 'i');
  } catch {
    // An invalid pattern is refused below, like an empty one.
  }
  return refuse(400, `Invalid input for query parameters name. Value: ${source}.`);
}

export function listServers(call: Call, view: (server: Server) => object): SimReply {
  const { cloud, query, minor } = call;
  const unknown = [...query.keys()].find((name) => !KNOWN.includes(name));
  if (unknown && minor >= 75) refuse(400, `Additional properties are not allowed ('${unknown}' was unexpected)`);
  const everyProject = query.get('all_tenants') === '' || isTrue(query.get('all_tenants'));
  if (everyProject && !call.admin)
    refuse(403, "Policy doesn't allow os_compute_api:servers:detail:get_all_tenants to be performed.");
  const project = everyProject ? (query.get('project_id') ?? query.get('tenant_id')) : call.project;
  const marker = query.get('marker');
  if (marker && !cloud.tables.server.everHeld(marker)) refuse(400, `marker [${marker}] not found`);
  const status = query.get('status')?.toUpperCase();
  if (status && !STATUSES.includes(status)) refuse(400, 'Invalid status value');
  if (minor >= 26 && TAG_FILTERS.some((name) => query.get(name) === ''))
    refuse(400, 'Invalid input for query parameters tags.');

  const name = parseNamePattern(query.get('name'));
  const byTag = createTagFilter(minor >= 26 ? query : new URLSearchParams());
  // Any filter or paging parameter, even `limit`, makes Nova silently skip an unreachable cell.
  const showsDownCells = minor >= 69 && [...query.keys()].every((key) => key === 'all_tenants');
  const wanted = (server: Server): boolean =>
    server.project_id === (project ?? server.project_id) &&
    (!server.cell_down || showsDownCells) &&
    (server.status !== 'SOFT_DELETED' || query.has('changes-since')) &&
    server.status === (status ?? server.status) &&
    server.image_id === (query.get('image') ?? server.image_id) &&
    (name?.test(server.name) ?? true) &&
    byTag(server.tags);
  const limit = Math.min(parseWholeNumber(query, 'limit') ?? Infinity, cloud.settings.maxPage);
  const page = take(cloud.tables.server.scan(marker), wanted, limit);
  const links = buildNextLinks(call, page, limit);
  return json(200, { servers: page.map(view), ...(links.length && { servers_links: links }) });
}

/** The listing is truncated at the maximum page size, with no link to the next page. */
export function listServerGroups(call: Call): SimReply {
  const { cloud, query } = call;
  const everyProject = call.admin && query.has('all_projects');
  const limit = Math.min(parseWholeNumber(query, 'limit') || Infinity, cloud.settings.maxPage);
  const groups = cloud.tables.serverGroup.scan();
  const page = take(
    groups,
    (group) => everyProject || group.project_id === call.project,
    limit,
    parseWholeNumber(query, 'offset'),
  );
  return json(200, { server_groups: page.map((group) => renderGroup(call, group)) });
}
