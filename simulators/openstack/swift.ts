import { STATUS_CODES } from 'node:http';
import { json, type SimReply } from '../shared/server.ts';
import { type Api, type Call, createRouteTable, NO_CONTENT, parseWholeNumber, refuse } from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Container, Metadata } from './model.ts';

const META = 'x-container-meta-';

export interface ContainerInput {
  name: string;
  metadata?: Metadata;
  objects?: Iterable<string>;
}

/** This caches each container's sorted names. Deleted names remain in the list, so only a new object costs a sort. */
const sorted = new WeakMap<Container, string[]>();

/** Makes the container if need be, and adds the metadata and objects. */
export function putContainer(
  cloud: Cloud,
  project: string,
  { name, metadata = {}, objects = [] }: ContainerInput,
): Container {
  const id = `${project}/${name}`;
  const container =
    cloud.tables.container.get(id) ??
    cloud.tables.container.add({ ...cloud.row(project, { name }), id, metadata: {}, objects: new Set() });
  for (const [key, value] of Object.entries(metadata)) {
    if (value) container.metadata[key.toLowerCase()] = value;
    else delete container.metadata[key.toLowerCase()];
  }
  for (const object of objects) {
    container.objects.add(object);
    sorted.delete(container);
  }
  return container;
}

function read({ cloud, project }: Call, name: string): Container {
  return cloud.tables.container.get(`${project}/${name}`) ?? refuse(404, 'The resource could not be found.');
}

function parseMetadata({ request }: Call): Metadata {
  const sent = Object.entries(request.headers).filter(([name]) => name.startsWith(META));
  return Object.fromEntries(sent.map(([name, value]) => [name.slice(META.length), value ?? '']));
}

function buildHeaders(container: Container): Record<string, string> {
  const titled = (key: string): string => (META + key).replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
  return {
    'X-Container-Object-Count': String(container.objects.size),
    'X-Container-Bytes-Used': String(container.objects.size * 4),
    'X-Timestamp': (Date.parse(`${container.created_at}Z`) / 1000).toFixed(5),
    ...Object.fromEntries(Object.entries(container.metadata).map(([key, value]) => [titled(key), value])),
  };
}

function findFirstAfter(names: readonly string[], marker: string): number {
  let low = 0;
  let high = names.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((names[middle] ?? '') <= marker) low = middle + 1;
    else high = middle;
  }
  return low;
}

function renderListing(
  call: Call,
  names: readonly string[],
  entry: (name: string) => object | undefined,
  headers = {},
): SimReply {
  const { query, cloud, request } = call;
  const limit = parseWholeNumber(query, 'limit') ?? cloud.settings.swiftPage;
  if (limit > cloud.settings.swiftPage) refuse(412, `Maximum limit is ${cloud.settings.swiftPage}`);
  const prefix = query.get('prefix') ?? '';
  const page: { name: string }[] = [];
  for (
    let index = findFirstAfter(names, query.get('marker') ?? '');
    index < names.length && page.length < limit;
    index++
  ) {
    const name = names[index] ?? '';
    const fields = name.startsWith(prefix) ? entry(name) : undefined;
    if (fields) page.push({ name, ...fields });
  }
  if (query.get('format') === 'json' || request.headers.accept?.includes('json')) return json(200, page, headers);
  const text = page.map(({ name }) => `${name}\n`).join('');
  return { status: text ? 200 : 204, headers: { 'content-type': 'text/plain', ...headers }, body: text };
}

/** Deletes `container` or `container/object`, and gives the status. */
function remove({ cloud, project }: Call, name: string, object: string): number {
  const container = cloud.tables.container.get(`${project}/${name}`);
  if (!container) return 404;
  if (object) {
    if (cloud.stuck.has(container.id)) return 409;
    return container.objects.delete(object) ? 204 : 404;
  }
  if (container.objects.size) return 409;
  cloud.tables.container.delete(container);
  return 204;
}

function removeOne(call: Call, name: string, object: string): SimReply {
  const status = remove(call, name, object);
  return status === 204 ? NO_CONTENT : refuse(status, 'The request could not be completed.');
}

/** A bulk delete always answers 200, and reports the real outcome in the body. */
function bulkDelete(call: Call): SimReply {
  const { bulkDeleteLimit: limit, bulkDeleteDropsExcess } = call.cloud.settings;
  if (!limit || !call.query.has('bulk-delete')) {
    // Without the middleware, a POST is an update of the account's metadata.
    return call.request.method === 'POST' ? NO_CONTENT : refuse(405, 'The method is not allowed for this resource.');
  }
  const lines = call.request.body
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const result = {
    'Number Deleted': 0,
    'Number Not Found': 0,
    'Response Status': '200 OK',
    'Response Body': '',
    Errors: [] as string[][],
  };
  if (lines.length > limit && !bulkDeleteDropsExcess) {
    result['Response Status'] = '413 Request Entity Too Large';
    result['Response Body'] = `Maximum Bulk Deletes: ${limit} per request`;
  } else {
    for (const line of lines.slice(0, limit)) {
      const [name = '', ...object] = decodeURIComponent(line).replace(/^\/+/, '').split('/');
      const status = remove(call, name, object.join('/'));
      if (status === 409) result.Errors.push([line, '409 Conflict']);
      else result[status === 204 ? 'Number Deleted' : 'Number Not Found']++;
    }
    if (result.Errors.length || !lines.length) result['Response Status'] = '400 Bad Request';
  }
  if (call.request.headers.accept?.includes('json')) return json(200, result);
  const text = Object.entries(result)
    .map(([key, value]) => `${key}: ${String(value)}\n`)
    .join('');
  return { status: 200, headers: { 'content-type': 'text/plain' }, body: text };
}

const route = createRouteTable({
  'GET /': (call) => {
    const own = call.cloud.tables.container.all().filter((container) => container.project_id === call.project);
    // In Swift, the counts of an account listing lag behind. Here they are always 0.
    const entry = (name: string): object => ({
      count: 0,
      bytes: 0,
      last_modified: `${read(call, name).updated_at}.000000`,
    });
    return renderListing(call, own.map(({ name }) => name).sort(), entry, {
      'X-Account-Container-Count': String(own.length),
    });
  },
  'HEAD /': () => NO_CONTENT,
  'POST /': bulkDelete,
  'DELETE /': bulkDelete,
  'HEAD /*': (call, name) => ({ status: 204, headers: buildHeaders(read(call, name)) }),
  'GET /*': (call, name) => {
    const container = read(call, name);
    const names = sorted.get(container) ?? [...container.objects].sort();
    sorted.set(container, names);
    const fields = {
      bytes: 4,
      content_type: 'application/octet-stream',
      last_modified: `${container.updated_at}.000000`,
    };
    return renderListing(
      call,
      names,
      (object) => (container.objects.has(object) ? fields : undefined),
      buildHeaders(container),
    );
  },
  'PUT /*': (call, name) => {
    putContainer(call.cloud, call.project, { name, metadata: parseMetadata(call) });
    return { status: 201 };
  },
  'POST /*': (call, name) => {
    putContainer(call.cloud, call.project, { name: read(call, name).name, metadata: parseMetadata(call) });
    return NO_CONTENT;
  },
  'DELETE /*': removeOne,
  'PUT /*/**': (call, name, object) => {
    putContainer(call.cloud, call.project, { name: read(call, name).name, objects: [object] });
    return { status: 201 };
  },
  'DELETE /*/**': removeOne,
});

export const swift: Api = {
  open(path, _root, { settings }) {
    if (path !== '/info') return undefined;
    const limits = { container_listing_limit: settings.swiftPage, account_listing_limit: settings.swiftPage };
    const bulk = { max_deletes_per_request: settings.bulkDeleteLimit, max_failed_deletes: 1000 };
    return json(200, {
      swift: { version: '2.30.1', ...limits },
      ...(settings.bulkDeleteLimit && { bulk_delete: bulk }),
    });
  },
  route(call, path) {
    const [, account = '', rest] = /^\/v1\/AUTH_([^/]+)(.*)$/.exec(path) ?? refuse(412, 'Bad URL');
    const mayEnter = account === call.project || (call.admin && call.cloud.settings.resellerAdmin);
    return mayEnter
      ? route({ ...call, project: account }, rest || '/')
      : refuse(403, 'Access was denied to this resource.');
  },
  fault: ({ status, message }) => ({
    status,
    headers: { 'content-type': 'text/html; charset=UTF-8' },
    body: `<html><h1>${STATUS_CODES[status]}</h1><p>${message}</p></html>`,
  }),
};
