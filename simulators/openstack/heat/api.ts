import { json } from '../../shared/server.ts';
import {
  type Api,
  buildVersionEntry,
  type Call,
  createRouteTable,
  isTrue,
  NO_CONTENT,
  owns,
  parseBody,
  parseWholeNumber,
  refuse,
  stripProject,
} from '../api.ts';
import type { Stack } from '../model.ts';
import { createStack, deleteStack } from './stacks.ts';

/** The default of `hidden_stack_tags` in older releases. */
const HIDDEN_TAG = 'data-processing-cluster';

function read(call: Call, name: string, id: string): Stack {
  const row = call.cloud.tables.stack.get(id);
  const isFound = row?.name === name && owns(call, row);
  return isFound ? row : refuse(404, `The Stack (${name}) could not be found.`, 'EntityNotFound');
}

const linkTo = ({ root }: Call, rel: string, { project_id, name, id }: Stack): object => ({
  rel,
  href: `${root}/v1/${project_id}/stacks/${name}/${id}`,
});

/** Only an admin is told each stack's project. */
function render(call: Call, row: Stack): object {
  return {
    id: row.id,
    links: [linkTo(call, 'self', row)],
    stack_name: row.name,
    description: '',
    stack_status: row.status,
    stack_status_reason: row.status_reason,
    creation_time: `${row.created_at}Z`,
    updated_time: null,
    parent: row.parent,
    tags: row.tags.length ? row.tags : null,
    project: call.admin ? row.project_id : undefined,
  };
}

function listResources(call: Call, stack: Stack, depth: number): object[] {
  return stack.parts.flatMap(({ name, type, physicalId, isDeleted }) => {
    if (isDeleted) return [];
    const nested = call.cloud.tables.stack.get(physicalId);
    const resource = {
      resource_name: name,
      resource_type: type,
      resource_status: 'CREATE_COMPLETE',
      physical_resource_id: physicalId,
      links: [linkTo(call, 'stack', stack), ...(nested ? [linkTo(call, 'nested', nested)] : [])],
    };
    return [resource, ...(nested && depth ? listResources(call, nested, depth - 1) : [])];
  });
}

const route = createRouteTable({
  // An admin's listing has every project's stacks.
  'GET /v1/stacks': (call) => {
    const { query } = call;
    const isWanted = (row: Stack): boolean =>
      owns(call, row) &&
      row.project_id === (query.get('tenant') ?? row.project_id) &&
      (!row.parent || isTrue(query.get('show_nested'))) &&
      (!row.tags.includes(HIDDEN_TAG) || isTrue(query.get('show_hidden')));
    const rows = [...call.cloud.tables.stack.scan(undefined, query)].filter(isWanted);
    return json(200, { stacks: rows.map((row) => render(call, row)) });
  },
  'POST /v1/stacks': (call) => json(201, { stack: { id: createStack(call.cloud, call.project, parseBody(call)).id } }),
  'GET /v1/stacks/*/*/resources': (call, name, id) =>
    json(200, {
      resources: listResources(call, read(call, name, id), parseWholeNumber(call.query, 'nested_depth') ?? 0),
    }),
  'GET /v1/stacks/*/*/template': (call, name, id) => json(200, read(call, name, id).template),
  'DELETE /v1/stacks/*/*': (call, name, id) => {
    deleteStack(call.cloud, read(call, name, id));
    return NO_CONTENT;
  },
});

export const heat: Api = {
  open: (path, root) => (path === '' ? json(300, { versions: [buildVersionEntry('v1.0', `${root}/v1/`)] }) : undefined),
  route: (call, path) => route(call, stripProject(call, path)),
  fault: ({ status, type, message }) => json(status, { code: status, title: 'Error', error: { type, message } }),
};
