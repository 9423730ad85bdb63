// The routes that every Neutron collection has: list, show, create, update, delete and tags.
import { json, type SimReply } from '../../shared/server.ts';
import {
  buildLink,
  buildNextLinks,
  type Call,
  type Caller,
  createFieldFilter,
  createTagFilter,
  equalsInDatabase,
  type Handler,
  NO_CONTENT,
  owns,
  parseBody,
  parseList,
  parseWholeNumber,
  pick,
  refuse,
  selectFields,
  TAG_FILTERS,
  take,
} from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { NeutronRow } from '../model.ts';
import type { Table } from '../table.ts';
import { requireExisting, revise } from './rows.ts';

export interface Collection<T extends NeutronRow, In> {
  path: string;
  /** The key of one resource in a body. That of a list is its plural. */
  key: string;
  /** The name that error messages use for the resource. */
  title: string;
  extension?: string;
  /** The fields to filter by, besides those that all collections have. */
  filters: string[];
  table(cloud: Cloud): Pick<Table<T>, 'get' | 'scan' | 'update'>;
  /** Whether a member sees another project's row. */
  shows?(call: Call, row: T): boolean;
  /** Fields that are computed, or that replace stored ones. */
  view?(call: Call, row: T): object;
  create(cloud: Cloud, project: string, input: In): T;
  update?(cloud: Cloud, row: T, input: In): void;
  remove(cloud: Cloud, row: T, caller: Caller): void;
  /** The handlers of `PUT <path>/<id>/<name>`, by name. */
  actions?: Record<string, (call: Call, row: T, view: () => object) => object>;
}

const MAX_TAGS = 50;
const COMMON_FILTERS = ['id', 'name', 'description', 'project_id', 'revision_number'];
const NOT_FILTERS = ['fields', 'limit', 'marker', 'page_reverse', 'sort_key', 'sort_dir', 'tenant_id', 'fixed_ips'];

export function hasExtension(cloud: Cloud, alias: string | undefined): boolean {
  return alias === undefined || !cloud.settings.withoutExtensions.includes(alias);
}

export function needExtension(cloud: Cloud, alias: string | undefined): void {
  if (!hasExtension(cloud, alias)) refuse(404, 'The resource could not be found.', 'HTTPNotFound');
}

function createFixedIpFilter(query: URLSearchParams): (row: object) => boolean {
  if (!query.has('fixed_ips')) return () => true;
  const matches = createFieldFilter(new URLSearchParams(query.getAll('fixed_ips').join('&')), [
    'subnet_id',
    'ip_address',
  ]);
  return (row) => (row as { fixed_ips?: object[] }).fixed_ips?.some(matches) ?? false;
}

/**
 * With several `tags-any`, Zed's limit counts a row once for each matching tag. The short page then looks like the
 * last one.
 */
function cutByJoinedRows<T extends NeutronRow>(page: T[], anyTags: string[], limit: number): T[] {
  let joined = 0;
  return page.filter((row) => {
    const fits = joined < limit;
    joined += anyTags.filter((wanted) => row.tags.some((tag) => equalsInDatabase(tag, wanted))).length;
    return fits;
  });
}

export function createCollectionRoutes<T extends NeutronRow, In extends object>(
  kind: Collection<T, In>,
): Record<string, Handler> {
  const { path, key } = kind;
  const plural = `${key.replace(/y$/, 'ie')}s`;
  const taggable = key !== 'security_group_rule' && kind.extension !== 'vpnaas';
  const fields = [...COMMON_FILTERS, ...kind.filters];
  const isVisible = (call: Call, row: T): boolean => owns(call, row) || (kind.shows?.(call, row) ?? false);

  function view(call: Call, row: T): object {
    const times = { created_at: `${row.created_at}Z`, updated_at: `${row.updated_at}Z` };
    const tags = hasExtension(call.cloud, 'standard-attr-tag') ? row.tags : undefined;
    return { ...row, tenant_id: row.project_id, ...times, tags, ...kind.view?.(call, row) };
  }

  function read(call: Call, id: string): T {
    needExtension(call.cloud, kind.extension);
    const row = kind.table(call.cloud).get(id);
    return requireExisting(row && isVisible(call, row) ? row : undefined, kind.title, id);
  }

  function requireWritable(call: Call, id: string): T {
    const row = read(call, id);
    const ownsNetwork = key === 'port' && call.request.method === 'DELETE';
    if (!owns(call, row) && !ownsNetwork)
      refuse(403, `rule:update_${key} is disallowed by policy`, 'PolicyNotAuthorized');
    const expected = /revision_number=(\d+)/.exec(call.request.headers['if-match'] ?? '')?.[1];
    if (expected && hasExtension(call.cloud, 'revision-if-match') && Number(expected) !== row.revision_number) {
      refuse(
        412,
        `Constrained to ${expected}, but current revision is ${row.revision_number}`,
        'RevisionNumberConstraintFailed',
      );
    }
    return row;
  }

  function list(call: Call): SimReply {
    const { cloud } = call;
    needExtension(cloud, kind.extension);
    const heedsEmpty = cloud.settings.trunkRule !== 'ovn' || cloud.settings.release !== 'zed';
    const query = new URLSearchParams([...call.query].filter(([, value]) => value || heedsEmpty));
    for (const project of query.getAll('tenant_id')) query.append('project_id', project);
    const tagNames = taggable && hasExtension(cloud, 'standard-attr-tag') ? TAG_FILTERS : [];
    const unknown = [...query.keys()].filter(
      (name) => ![fields, NOT_FILTERS, tagNames].some((known) => known.includes(name)),
    );
    if (unknown.length && hasExtension(cloud, 'filter-validation')) {
      refuse(400, `['${unknown.join("', '")}'] is invalid attribute for filtering`, 'HTTPBadRequest');
    }
    for (const name of unknown) query.delete(name);

    const limit = Math.min(parseWholeNumber(query, 'limit') || Infinity, cloud.settings.maxPage);
    const marker = query.get('marker');
    if (marker) read(call, marker);
    const byField = createFieldFilter(query, fields);
    const byTag = createTagFilter(query);
    const byAddress = createFixedIpFilter(query);
    const wanted = (row: T): boolean => isVisible(call, row) && byField(row) && byTag(row.tags) && byAddress(row);
    let page = take(kind.table(cloud).scan(marker, query), wanted, limit);
    const anyTags = parseList(query, 'tags-any');
    if (cloud.settings.release === 'zed' && anyTags.length > 1 && key !== 'port')
      page = cutByJoinedRows(page, anyTags, limit);
    const previous = buildLink(call, 'previous', { ...(page[0] && { marker: page[0].id }), page_reverse: 'True' });
    return json(200, {
      [plural]: page.map((row) => selectFields(query, view(call, row))),
      [`${plural}_links`]: [...buildNextLinks(call, page, limit), previous],
    });
  }

  /** 2025.1 fails on the tags of a resource that does not exist, where Zed answers 404. */
  function checkTagged({ cloud }: Call, id: string): void {
    if (cloud.settings.release !== 'zed' && !kind.table(cloud).get(id))
      refuse(500, 'Request Failed: internal server error while processing your request.', 'HTTPInternalServerError');
  }

  function retag(call: Call, id: string, change: (tags: string[]) => string[]): string[] {
    needExtension(call.cloud, 'standard-attr-tag');
    checkTagged(call, id);
    const row = requireWritable(call, id);
    const tags = [...new Set(change(row.tags))];
    const { maxTagLength, release } = call.cloud.settings;
    if (release !== 'zed' && tags.length > MAX_TAGS && tags.length >= row.tags.length)
      refuse(400, `The number of tags exceed the per-resource limit of ${MAX_TAGS}`, 'BadRequest');
    const long = tags.find((tag) => tag.length > maxTagLength && !row.tags.includes(tag));
    if (long)
      refuse(400, `Invalid input for operation: '${long}' exceeds maximum length of ${maxTagLength}.`, 'InvalidInput');
    return revise(call.cloud, kind.table(call.cloud), row, { tags } as Partial<T>).tags;
  }

  const tagRoutes: Record<string, Handler> = {
    [`GET ${path}/*/tags`]: (call, id) => {
      checkTagged(call, id);
      return json(200, { tags: read(call, id).tags });
    },
    [`PUT ${path}/*/tags`]: (call, id) => json(200, { tags: retag(call, id, () => parseBody<string[]>(call, 'tags')) }),
    [`PUT ${path}/*/tags/*`]: (call, id, tag) => {
      retag(call, id, (tags) => [...tags, tag]);
      return { status: 201 };
    },
    [`DELETE ${path}/*/tags`]: (call, id) => {
      retag(call, id, () => []);
      return NO_CONTENT;
    },
    [`DELETE ${path}/*/tags/*`]: (call, id, tag) => {
      retag(call, id, (tags) =>
        tags.some((one) => equalsInDatabase(one, tag))
          ? tags.filter((one) => !equalsInDatabase(one, tag))
          : refuse(404, `Tag ${tag} could not be found.`, 'TagNotFound'),
      );
      return NO_CONTENT;
    },
  };

  const actionRoutes = Object.entries(kind.actions ?? {}).map(([name, act]): [string, Handler] => [
    `PUT ${path}/*/${name}`,
    (call, id) => {
      const row = requireWritable(call, id);
      return json(
        200,
        act(call, row, () => view(call, row)),
      );
    },
  ]);

  return {
    [`GET ${path}`]: list,
    [`GET ${path}/*`]: (call, id) => json(200, { [key]: selectFields(call.query, view(call, read(call, id))) }),
    [`POST ${path}`]: (call) => {
      needExtension(call.cloud, kind.extension);
      const input = parseBody<In & Partial<NeutronRow>>(call, key);
      // Tags need a second request. Neutron silently drops them from a new port, and refuses them on other kinds.
      if (input.tags && key !== 'port') refuse(400, "Unrecognized attribute(s) 'tags'", 'HTTPBadRequest');
      const project = input.project_id ?? call.project;
      if (project !== call.project && !call.admin)
        refuse(400, 'Specifying another project requires admin privileges', 'HTTPBadRequest');
      return json(201, { [key]: view(call, kind.create(call.cloud, project, { ...input, tags: [] })) });
    },
    [`PUT ${path}/*`]: (call, id) => {
      const row = requireWritable(call, id);
      const input = parseBody<In & Partial<NeutronRow>>(call, key);
      if (input.tags) refuse(400, 'Cannot update read-only attribute tags', 'HTTPBadRequest');
      if ((input.description?.length ?? 0) > 255)
        refuse(400, 'Invalid input for description. Reason: it exceeds maximum length of 255.', 'HTTPBadRequest');
      kind.update?.(call.cloud, row, input);
      const names = pick(input, 'name', 'description') as Partial<T>;
      if (Object.keys(names).length) revise(call.cloud, kind.table(call.cloud), row, names);
      return json(200, { [key]: view(call, row) });
    },
    [`DELETE ${path}/*`]: (call, id) => {
      kind.remove(call.cloud, requireWritable(call, id), call);
      return NO_CONTENT;
    },
    ...(taggable && tagRoutes),
    ...Object.fromEntries(actionRoutes),
  };
}
