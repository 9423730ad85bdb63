import { json } from '../../shared/server.ts';
import {
  type Api,
  buildNextLinks,
  buildVersionEntry,
  type Call,
  createFieldFilter,
  createRouteTable,
  createTagFilter,
  type Handler,
  isTrue,
  NO_CONTENT,
  owns,
  parseBody,
  parseWholeNumber,
  pick,
  refuse,
  selectFields,
  TAG_FILTERS,
  take,
} from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Member, Tagged } from '../model.ts';
import { showOctaviaQuota } from '../quotas.ts';
import type { Table } from '../table.ts';
import * as balancers from './balancers.ts';

interface Collection<T extends Tagged> {
  key: string;
  filters: string[];
  table(cloud: Cloud): Pick<Table<T>, 'get' | 'scan'>;
  readBalancerId(row: T): string;
  view(cloud: Cloud, row: T): object;
  create(call: Call): T;
  remove(call: Call, row: T): void;
}

const NOT_FILTERS = ['limit', 'marker', 'fields', 'sort', 'sort_key', 'sort_dir', 'page_reverse', ...TAG_FILTERS];

const toIdList = (rows: readonly { id: string }[]): object[] => rows.map(({ id }) => ({ id }));

const readPageLimit = ({ cloud, query }: Call): number =>
  Math.min(parseWholeNumber(query, 'limit') || Infinity, cloud.settings.maxPage);

/** Octavia does not hide another project's resource: it answers 403. */
function requireAccess<T extends Tagged>(call: Call, row: T | undefined, id: string): T {
  if (!row) refuse(404, `Resource ${id} not found.`);
  return owns(call, row) ? row : refuse(403, 'Policy does not allow this request to be performed.');
}

function createCollectionRoutes<T extends Tagged>(kind: Collection<T>): Record<string, Handler> {
  const { key } = kind;
  const path = `/lbaas/${key}s`;
  const fields = ['id', 'name', 'description', 'project_id', ...kind.filters];
  const read = (call: Call, id: string): T => requireAccess(call, kind.table(call.cloud).get(id), id);
  const view = ({ cloud, query }: Call, row: T): object =>
    selectFields(query, {
      provisioning_status: 'ACTIVE',
      operating_status: 'ONLINE',
      admin_state_up: true,
      ...row,
      tenant_id: row.project_id,
      ...kind.view(cloud, row),
    });
  return {
    [`GET ${path}`]: (call) => {
      const { cloud } = call;
      const query = new URLSearchParams(
        [...call.query].map(([name, value]): [string, string] => [
          name.replace('load_balancer_id', 'loadbalancer_id'),
          value,
        ]),
      );
      const unknown = [...query.keys()].find((name) => !fields.includes(name) && !NOT_FILTERS.includes(name));
      if (unknown) refuse(400, `Supplied filter argument '${unknown}' is not valid.`);
      if (!call.admin && (query.get('project_id') ?? call.project) !== call.project) {
        refuse(403, 'Policy does not allow this request to be performed.');
      }
      // Unlike Neutron, Octavia hands a repeated filter to its database as one value.
      if (fields.some((name) => query.getAll(name).length > 1))
        refuse(500, "Illegal parameter data types varchar and row for operation '='");
      const marker = query.get('marker');
      if (marker && !kind.table(cloud).get(marker)) refuse(400, `Supplied pagination marker '${marker}' is not valid.`);
      const limit = readPageLimit(call);
      const byField = createFieldFilter(query, fields);
      const byTag = createTagFilter(query);
      const page = take(
        kind.table(cloud).scan(marker, query),
        (row) => owns(call, row) && byField(row) && byTag(row.tags),
        limit,
      );
      return json(200, {
        [`${key}s`]: page.map((row) => view(call, row)),
        [`${key}s_links`]: buildNextLinks(call, page, limit),
      });
    },
    [`GET ${path}/*`]: (call, id) => json(200, { [key]: view(call, read(call, id)) }),
    [`POST ${path}`]: (call) => json(201, { [key]: view(call, kind.create(call)) }),
    [`PUT ${path}/*`]: (call, id) => {
      const row = read(call, id);
      const changes = pick(parseBody<Partial<Tagged>>(call, key), 'name', 'description', 'tags');
      balancers.change(call.cloud, kind.readBalancerId(row), () => Object.assign(row, changes));
      return json(200, { [key]: view(call, row) });
    },
    [`DELETE ${path}/*`]: (call, id) => {
      kind.remove(call, read(call, id));
      return NO_CONTENT;
    },
  };
}

const route = createRouteTable({
  ...createCollectionRoutes({
    key: 'loadbalancer',
    filters: ['provisioning_status', 'vip_port_id', 'vip_subnet_id', 'vip_network_id', 'vip_address'],
    table: (cloud) => cloud.tables.loadBalancer,
    readBalancerId: (row) => row.id,
    view: ({ tables }, row) => ({
      amphora_id: undefined,
      listeners: toIdList(tables.listener.by('loadbalancer_id', row.id)),
      pools: toIdList(tables.pool.by('loadbalancer_id', row.id)),
    }),
    create: (call) => balancers.createLoadBalancer(call.cloud, call.project, parseBody(call, 'loadbalancer')),
    remove: (call, row) => balancers.deleteLoadBalancer(call.cloud, row, isTrue(call.query.get('cascade'))),
  }),
  ...createCollectionRoutes({
    key: 'listener',
    filters: ['loadbalancer_id', 'protocol', 'protocol_port'],
    table: (cloud) => cloud.tables.listener,
    readBalancerId: (row) => row.loadbalancer_id,
    view: (_cloud, row) => ({
      loadbalancer_id: undefined,
      loadbalancers: [{ id: row.loadbalancer_id }],
      l7policies: [],
    }),
    create: (call) => balancers.createListener(call.cloud, parseBody(call, 'listener')),
    // Deleting a listener does not delete its pool.
    remove: ({ cloud }, row) => balancers.change(cloud, row.loadbalancer_id, () => cloud.tables.listener.delete(row)),
  }),
  ...createCollectionRoutes({
    key: 'pool',
    filters: ['loadbalancer_id', 'protocol'],
    table: (cloud) => cloud.tables.pool,
    readBalancerId: (row) => row.loadbalancer_id,
    view: ({ tables }, row) => ({
      loadbalancer_id: undefined,
      loadbalancers: [{ id: row.loadbalancer_id }],
      listeners: toIdList(
        tables.listener.by('loadbalancer_id', row.loadbalancer_id).filter((one) => one.default_pool_id === row.id),
      ),
      members: toIdList(tables.member.by('pool_id', row.id)),
      healthmonitor_id: row.healthmonitor_id ?? undefined,
    }),
    create: (call) => balancers.createPool(call.cloud, parseBody(call, 'pool')),
    remove: ({ cloud }, row) =>
      balancers.change(cloud, row.loadbalancer_id, (balancer) => balancers.dropPool(cloud, balancer, row)),
  }),
  'GET /lbaas/quotas/*': showOctaviaQuota,
  'GET /lbaas/pools/*/members': (call, id) => {
    const { cloud, query } = call;
    const pool = requireAccess(call, cloud.tables.pool.get(id), id);
    const limit = readPageLimit(call);
    const members = cloud.tables.member.scan(query.get('marker'), new URLSearchParams({ pool_id: pool.id }));
    const page = take(members, () => true, limit);
    return json(200, {
      members: page.map((row) => selectFields(query, { operating_status: 'NO_MONITOR', ...row, pool_id: undefined })),
      members_links: buildNextLinks(call, page, limit),
    });
  },
  'POST /lbaas/healthmonitors': (call) => {
    const { pool_id: id } = parseBody<{ pool_id: string }>(call, 'healthmonitor');
    const pool = requireAccess(call, call.cloud.tables.pool.get(id), id);
    return json(201, { healthmonitor: { id: balancers.createMonitor(call.cloud, pool.id) } });
  },
  'POST /lbaas/pools/*/members': (call, id) => {
    const pool = requireAccess(call, call.cloud.tables.pool.get(id), id);
    return json(201, {
      member: balancers.createMember(call.cloud, { ...parseBody<Member>(call, 'member'), pool_id: pool.id }),
    });
  },
});

export const octavia: Api = {
  open(path, root) {
    const older = ['v2.0', 'v2.5'].map((id) => ({ ...buildVersionEntry(id, `${root}/v2`), status: 'SUPPORTED' }));
    return path === '' ? json(200, { versions: [...older, buildVersionEntry('v2.26', `${root}/v2`)] }) : undefined;
  },
  route: (call, path) => route(call, /^\/v2(?:\.0)?(\/.*)$/.exec(path)?.[1] ?? ''),
  fault: ({ status, message }) => json(status, { faultcode: 'Client', faultstring: message, debuginfo: null }),
};
