import { json, type SimReply } from '../shared/server.ts';
import {
  type Api,
  buildLink,
  type Call,
  createRouteTable,
  NO_CONTENT,
  parseBody,
  parseWholeNumber,
  refuse,
  take,
} from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Input, Row, Secret, SecretContainer } from './model.ts';
import type { Table } from './table.ts';

const DEFAULT_PAGE = 10;
const MAX_PAGE = 100;

export function createSecret(cloud: Cloud, project: string, input: Input<Secret>): Secret {
  if ((input.name ?? '').length > 255) refuse(400, "Provided object does not match schema 'Secret': name is too long.");
  return cloud.tables.secret.add({
    ...cloud.row(project, input),
    secret_type: input.secret_type ?? 'opaque',
    payload: input.payload ?? '',
    metadata: { ...input.metadata },
    creator_id: input.creator_id ?? '',
    project_access: true,
  });
}

export function findSecretByRef(cloud: Cloud, ref: string): Secret | undefined {
  return cloud.tables.secret.get(ref.split('/').at(-1));
}

const forbid = (): never => refuse(403, 'Attempt not allowed - please review your user/project privileges');

/** Applies Zed's default policy, under which not even an admin can access another project's secrets. */
function requireAccess<T extends Row>(call: Call, row: T | undefined): T {
  if (!row) refuse(404, 'Not Found. Sorry but your secret is in another castle.');
  return row.project_id === call.project && (call.admin || call.creator) ? row : forbid();
}

function requireSecret(call: Call, id: string): Secret {
  const secret = requireAccess(call, call.cloud.tables.secret.get(id));
  return secret.project_access || call.admin || secret.creator_id === call.user ? secret : forbid();
}

function renderCommon({ name, created_at: created, updated_at: updated }: Row): object {
  return { name: name || null, status: 'ACTIVE', created, updated };
}

function renderSecret({ root }: Call, row: Secret): object {
  const { secret_type, creator_id } = row;
  return { ...renderCommon(row), secret_type, creator_id, secret_ref: `${root}/v1/secrets/${row.id}` };
}

function renderContainer({ root }: Call, row: SecretContainer): object {
  return { ...renderCommon(row), secret_refs: row.secret_refs, container_ref: `${root}/v1/containers/${row.id}` };
}

/** Pages go by offset, and a marker is ignored. Within a page, the database's join reorders the rows. */
function list<T extends Row>(call: Call, key: string, table: Table<T>, view: (call: Call, row: T) => object): SimReply {
  if (!call.admin && !call.creator) forbid();
  const limit = Math.min(parseWholeNumber(call.query, 'limit') || DEFAULT_PAGE, MAX_PAGE, call.cloud.settings.maxPage);
  const offset = parseWholeNumber(call.query, 'offset') ?? 0;
  const rows = take(table.scan(), (row) => row.project_id === call.project, Infinity);
  const next =
    rows.length > offset + limit ? buildLink(call, 'next', { offset: String(offset + limit) }).href : undefined;
  return json(200, {
    [key]: rows
      .slice(offset, offset + limit)
      .reverse()
      .map((row) => view(call, row)),
    total: rows.length,
    next,
  });
}

function setMetadatum(call: Call, id: string, isNew: boolean): SimReply {
  const { metadata } = requireSecret(call, id);
  const { key, value } = parseBody<{ key: string; value: string }>(call);
  const name = key.toLowerCase();
  if (isNew && name in metadata) refuse(409, 'Conflict. Key in request is already in the secret metadata');
  if (!isNew && !(name in metadata)) refuse(404, 'Secret metadata not found.');
  metadata[name] = value;
  return json(isNew ? 201 : 200, { key: name, value });
}

const sendPayload = (call: Call, id: string): SimReply => ({ status: 200, body: requireSecret(call, id).payload });

const route = createRouteTable({
  'GET /v1/secrets': (call) => list(call, 'secrets', call.cloud.tables.secret, renderSecret),
  'POST /v1/secrets': (call) => {
    if (!call.admin && !call.creator) forbid();
    const { id } = createSecret(call.cloud, call.project, { ...parseBody<Secret>(call), creator_id: call.user });
    return json(201, { secret_ref: `${call.root}/v1/secrets/${id}` });
  },
  'GET /v1/secrets/*': (call, id) =>
    call.request.headers.accept === 'application/octet-stream'
      ? sendPayload(call, id)
      : json(200, renderSecret(call, requireSecret(call, id))),
  'GET /v1/secrets/*/payload': sendPayload,
  // Barbican deletes a secret even if a listener or a container refers to it.
  'DELETE /v1/secrets/*': (call, id) => {
    call.cloud.tables.secret.delete(requireSecret(call, id));
    return NO_CONTENT;
  },
  'GET /v1/secrets/*/metadata': (call, id) => json(200, { metadata: requireSecret(call, id).metadata }),
  'POST /v1/secrets/*/metadata': (call, id) => setMetadatum(call, id, true),
  'PUT /v1/secrets/*/metadata/*': (call, id) => setMetadatum(call, id, false),
  'PUT /v1/secrets/*/acl': (call, id) => {
    requireSecret(call, id).project_access =
      parseBody<{ 'project-access'?: boolean }>(call, 'read')['project-access'] ?? true;
    return json(200, { acl_ref: `${call.root}/v1/secrets/${id}/acl` });
  },
  'GET /v1/containers': (call) => list(call, 'containers', call.cloud.tables.secretContainer, renderContainer),
  'POST /v1/containers': (call) => {
    const { cloud, project, root } = call;
    const { secret_refs = [], ...input } = parseBody<Input<SecretContainer>>(call);
    for (const { secret_ref: ref } of secret_refs) requireAccess(call, findSecretByRef(cloud, ref));
    const { id } = cloud.tables.secretContainer.add({ ...cloud.row(project, input), secret_refs });
    return json(201, { container_ref: `${root}/v1/containers/${id}` });
  },
  'DELETE /v1/containers/*': (call, id) => {
    const table = call.cloud.tables.secretContainer;
    table.delete(requireAccess(call, table.get(id)));
    return NO_CONTENT;
  },
});

export const barbican: Api = {
  open: (path, root) =>
    path === ''
      ? json(300, {
          versions: { values: [{ id: 'v1', status: 'stable', links: [{ rel: 'self', href: `${root}/v1/` }] }] },
        })
      : undefined,
  route,
  fault: ({ status, message }) => json(status, { code: status, title: 'Error', description: message }),
};
