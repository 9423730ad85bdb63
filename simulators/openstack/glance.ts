import { json, type SimReply } from '../shared/server.ts';
import {
  type Api,
  buildNextLinks,
  buildVersionEntry,
  type Call,
  createRouteTable,
  equalsInDatabase,
  isTrue,
  NO_CONTENT,
  owns,
  parseBody,
  parseWholeNumber,
  refuse,
  take,
} from './api.ts';
import type { Cloud } from './cloud.ts';
import type { Image, Input } from './model.ts';

const DEFAULT_PAGE = 25;
const CORE_FIELDS = ['name', 'tags', 'visibility', 'protected', 'os_hidden'];
const NOT_FILTERS = ['limit', 'marker', 'sort', 'sort_key', 'sort_dir', 'tag', 'tags', 'os_hidden', 'member_status'];

export function createImage(cloud: Cloud, project: string, input: Input<Image>): Image {
  return cloud.tables.image.add({
    ...cloud.row(project, input),
    tags: [...(input.tags ?? [])],
    status: input.status ?? 'active',
    visibility: input.visibility ?? 'shared',
    protected: input.protected ?? false,
    os_hidden: input.os_hidden ?? false,
    members: [...(input.members ?? [])],
    properties: { ...input.properties },
  });
}

/** Looks an image up as Nova and Cinder do, which refuse one that is not active. */
export function requireActiveImage(cloud: Cloud, id: string): Image {
  const image = cloud.tables.image.get(id) ?? refuse(400, `Image ${id} could not be found.`);
  return image.status === 'active' ? image : refuse(400, `Image ${id} is not active.`);
}

function render({
  properties,
  project_id: owner,
  description: _description,
  members: _members,
  ...image
}: Image): Record<string, unknown> {
  const times = { created_at: `${image.created_at}Z`, updated_at: `${image.updated_at}Z` };
  const size = image.status === 'queued' ? null : 2 ** 30;
  return {
    disk_format: 'raw',
    container_format: 'bare',
    ...properties,
    ...image,
    ...times,
    owner,
    size,
    self: `/v2/images/${image.id}`,
  };
}

const isVisible = (call: Call, image: Image): boolean =>
  owns(call, image) || image.visibility === 'public' || image.members.includes(call.project);

function read(call: Call, id: string): Image {
  const image = call.cloud.tables.image.get(id);
  return image && isVisible(call, image) ? image : refuse(404, `No image found with ID ${id}`);
}

function requireWritable(call: Call, id: string): Image {
  const image = read(call, id);
  return owns(call, image) ? image : refuse(403, 'You are not permitted to modify this image.');
}

/** Glance treats an unknown filter as an image property, so it usually matches nothing. */
function list(call: Call): SimReply {
  const { query, cloud } = call;
  const marker = query.get('marker');
  if (marker && !cloud.tables.image.get(marker)) refuse(400, `No image found with ID ${marker}`);
  const limit = Math.min(parseWholeNumber(query, 'limit') ?? DEFAULT_PAGE, cloud.settings.maxPage);
  const filters = [...query].filter(
    ([name, value]) => !NOT_FILTERS.includes(name) && `${name}=${value}` !== 'visibility=all',
  );
  // Glance treats the string in `tags=` as a list, and so requires each of its characters as a tag.
  const tags = query.has('tag') ? query.getAll('tag') : Array.from(query.get('tags') ?? '');
  const fits = (actual: unknown, value: string): boolean =>
    (value.startsWith('in:') ? value.slice(3).split(',') : [value]).some((one) => equalsInDatabase(actual, one));
  const wanted = (image: Image): boolean =>
    isVisible(call, image) &&
    image.os_hidden === isTrue(query.get('os_hidden')) &&
    tags.every((tag) => image.tags.some((one) => equalsInDatabase(one, tag))) &&
    filters.every(([name, value]) => fits(render(image)[name], value));
  const page = take(cloud.tables.image.scan(marker), wanted, limit);
  // The link has neither the host nor the endpoint's prefix.
  const next = buildNextLinks(call, page, limit)[0]?.href.slice(call.root.length);
  return json(200, { images: page.map(render), first: '/v2/images', schema: '/v2/schemas/images', next });
}

function setField(image: Image, name: string, value: unknown): void {
  if (CORE_FIELDS.includes(name)) Object.assign(image, { [name]: value });
  else if (typeof value === 'string') image.properties[name] = value;
  else delete image.properties[name];
}

function requireShareable(call: Call, id: string): Image {
  const image = requireWritable(call, id);
  return image.visibility === 'shared' ? image : refuse(403, 'Only shared images have members.');
}

const renderMember = (image: string, member: string): object => ({
  image_id: image,
  member_id: member,
  status: 'pending',
});

const route = createRouteTable({
  'GET /v2/images/*/members': (call, id) =>
    json(200, { members: requireShareable(call, id).members.map((member) => renderMember(id, member)) }),
  'POST /v2/images/*/members': (call, id) => {
    const { member } = parseBody<{ member: string }>(call);
    requireShareable(call, id).members.push(member);
    return json(200, renderMember(id, member));
  },
  'GET /v2/images': list,
  'GET /v2/images/*': (call, id) => json(200, render(read(call, id))),
  'POST /v2/images': (call) => {
    const fields = Object.entries(parseBody<object>(call));
    const image = createImage(call.cloud, call.project, { status: 'queued' });
    for (const [name, value] of fields) setField(image, name, value);
    return json(201, render(image));
  },
  'PATCH /v2/images/*': (call, id) => {
    if (call.request.headers['content-type'] !== 'application/openstack-images-v2.1-json-patch') {
      refuse(415, 'Unrecognized Content-Type');
    }
    const image = requireWritable(call, id);
    for (const { path, value } of parseBody<{ path: string; value?: unknown }[]>(call))
      setField(image, path.slice(1), value);
    return json(200, render(image));
  },
  'PUT /v2/images/*/file': (call, id) => {
    requireWritable(call, id).status = 'active';
    return NO_CONTENT;
  },
  'POST /v2/images/*/actions/*': (call, id, action) => {
    const image = requireWritable(call, id);
    if (action !== 'deactivate' && action !== 'reactivate') refuse(404, 'The resource could not be found.');
    if (image.status !== 'active' && image.status !== 'deactivated')
      refuse(403, `Not allowed to ${action} image in status '${image.status}'`);
    image.status = action === 'deactivate' ? 'deactivated' : 'active';
    return NO_CONTENT;
  },
  'PUT /v2/images/*/tags/*': (call, id, tag) => {
    const image = requireWritable(call, id);
    image.tags = [...new Set([...image.tags, tag])];
    return NO_CONTENT;
  },
  'DELETE /v2/images/*/tags/*': (call, id, tag) => {
    const image = requireWritable(call, id);
    if (!image.tags.includes(tag)) refuse(404, 'The resource could not be found.');
    image.tags = image.tags.filter((one) => one !== tag);
    return NO_CONTENT;
  },
  'DELETE /v2/images/*': (call, id) => {
    const image = requireWritable(call, id);
    if (image.protected) refuse(403, `Image ${id} is protected and cannot be deleted.`);
    if (call.cloud.stuck.has(id)) refuse(409, `Image ${id} could not be deleted because it is in use.`);
    call.cloud.tables.image.delete(image);
    return NO_CONTENT;
  },
});

export const glance: Api = {
  open(path, root) {
    const versions = [
      buildVersionEntry('v2.15', `${root}/v2/`),
      { ...buildVersionEntry('v2.0', `${root}/v2/`), status: 'SUPPORTED' },
    ];
    return path === '' ? json(300, { versions }) : undefined;
  },
  route,
  fault: ({ status, message }) =>
    json(status, { message: `${message}<br /><br />\n\n\n`, code: String(status), title: 'Error' }),
};
