// What Cinder and Manila, which began as a fork of it, have in common.
import { json } from '../shared/server.ts';
import { type Call, equalsInDatabase, type Handler, isTrue, parseBody, parseWholeNumber, refuse, take } from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Input, Metadata, Row, Stored } from './model.ts';
import type { SlowKind } from './settings.ts';

export function createStoredRow(cloud: Cloud, project: string, input: Input<Stored>): Stored {
  return { ...cloud.row(project, input), status: 'creating', size: input.size ?? 1, metadata: { ...input.metadata } };
}

export function deleteStored(cloud: Cloud, kind: SlowKind, row: Stored, done: () => void): void {
  row.status = 'deleting';
  cloud.finishDelete(kind, row.id, {
    done,
    fails: () => (row.status = 'error_deleting'),
    returns: () => (row.status = 'available'),
  });
}

export function renderStored(row: Stored): object {
  const { id, name, status, size, metadata } = row;
  const times = { created_at: `${row.created_at}.000000`, updated_at: `${row.updated_at}.000000` };
  return { id, name, description: row.description || null, status, size, metadata, ...times };
}

/** Even an admin sees only the token's project, unless asking for all. */
export function isInScope({ query, admin, project }: Call, row: Row): boolean {
  if (!admin || !isTrue(query.get('all_tenants'))) return row.project_id === project;
  return row.project_id === (query.get('project_id') ?? row.project_id);
}

/** One page of a listing that has only an offset and a limit. */
export function takePage<T extends Row>(call: Call, rows: Iterable<T>): T[] {
  const limit = Math.min(parseWholeNumber(call.query, 'limit') || Infinity, call.cloud.settings.maxPage);
  return take(rows, (row) => isInScope(call, row), limit, parseWholeNumber(call.query, 'offset'));
}

export function createMetadataFilter(query: URLSearchParams): (row: Stored) => boolean {
  let wanted: [string, unknown][];
  try {
    wanted = Object.entries(JSON.parse(query.get('metadata')?.replaceAll("'", '"') ?? '{}') as object);
  } catch {
    refuse(400, 'Invalid metadata filter.');
  }
  return (row) => wanted.every(([key, value]) => key in row.metadata && equalsInDatabase(row.metadata[key], value));
}

/** POST merges and PUT replaces. Nova's servers have the same routes. */
export function createMetadataRoutes(
  path: string,
  find: (call: Call, id: string) => { metadata: Metadata },
): Record<string, Handler> {
  const write =
    (merge: boolean): Handler =>
    (call, id) => {
      const row = find(call, id);
      row.metadata = { ...(merge && row.metadata), ...parseBody<Metadata>(call, 'metadata') };
      return json(200, { metadata: row.metadata });
    };
  return {
    [`GET ${path}/*/metadata`]: (call, id) => json(200, { metadata: find(call, id).metadata }),
    [`POST ${path}/*/metadata`]: write(true),
    [`PUT ${path}/*/metadata`]: write(false),
    [`PUT ${path}/*/metadata/*`]: (call, id, key) => {
      const row = find(call, id);
      const meta = parseBody<Metadata>(call, 'meta');
      if (Object.keys(meta).join() !== key) refuse(400, 'Request body and URI mismatch');
      row.metadata = { ...row.metadata, ...meta };
      return json(200, { meta });
    },
    [`DELETE ${path}/*/metadata/*`]: (call, id, key) => {
      const { metadata } = find(call, id);
      if (!(key in metadata)) refuse(404, 'Metadata item was not found');
      delete metadata[key];
      return { status: path.endsWith('servers') ? 204 : 200 };
    },
  };
}

/** Sets any status, which only an admin may do. */
export function resetStatus(call: Call, row: Stored, status: string): void {
  if (!call.admin) refuse(403, "Policy doesn't allow reset_status to be performed.");
  row.status = status;
}
