import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import type { VCenterState } from './state.ts';

interface Body {
  category_id?: string;
  description?: string;
  name?: string;
  cardinality?: string;
  associable_types?: string[];
  create_spec?: Body;
  update_spec?: Body;
  tag_ids?: string[];
  object_id?: { id: string };
  object_ids?: { id: string; type: string }[];
}

const ROUTE = /^\/(?:rest\/com\/vmware|api)\/cis\/tagging\/([a-z-]+)(?:\/(?:id:)?(.+))?$/;
const NOT_FOUND = Symbol('not found');

export function readAction({ url }: SimRequest): string | undefined {
  return url.searchParams.get(url.pathname.startsWith('/rest') ? '~action' : 'action') ?? undefined;
}

/** `/rest` wraps its answers, and `/api` does not. */
export function buildRestReply({ url }: SimRequest, value?: unknown): SimReply {
  const isOld = url.pathname.startsWith('/rest');
  if (value === undefined) return { status: isOld ? 200 : 204 };
  return json(200, isOld ? { value } : value);
}

export function buildRestError(status: number, type: string): SimReply {
  return json(status, { type: `com.vmware.vapi.std.errors.${type}`, value: { messages: [] } });
}

export function answerTagging(request: SimRequest, state: VCenterState): SimReply {
  const [, collection, id] = ROUTE.exec(decodeURIComponent(request.url.pathname)) ?? [];
  const sent = JSON.parse(request.body || '{}') as Body;
  const operation = `${readAction(request) ?? request.method} ${collection}`;
  const body = request.url.pathname.startsWith('/rest') ? unwrap(operation, sent) : sent;
  if (!body) return buildRestError(400, 'invalid_argument');
  if (operation === 'POST category') return createCategory(request, body, state);
  const value = id === undefined ? handleCollection(operation, body, state) : handleItem(operation, id, body, state);
  return value === NOT_FOUND ? buildRestError(404, 'not_found') : buildRestReply(request, value);
}

/** `/rest` wraps a new or changed definition, and `/api` does not. */
function unwrap(operation: string, sent: Body): Body | undefined {
  if (operation.startsWith('PATCH')) return sent.update_spec;
  return operation.startsWith('POST') ? sent.create_spec : sent;
}

function createCategory(request: SimRequest, body: Body, state: VCenterState): SimReply {
  const { name, description, cardinality, associable_types: types } = body;
  if (!name || description === undefined || !cardinality || !types) return buildRestError(400, 'invalid_argument');
  if ([...state.categories.values()].includes(name)) return buildRestError(400, 'already_exists');
  const id = state.category(name);
  state.descriptions.set(id, description);
  return buildRestReply(request, id);
}

function handleCollection(operation: string, body: Body, state: VCenterState): unknown {
  const { tags, categories } = state;
  switch (operation) {
    case 'GET category':
      return [...categories.keys()];
    case 'GET tag':
      return [...tags.keys()];
    case 'list-tags-for-category tag':
      return handleItem(operation, body.category_id ?? '', body, state);
    case 'list-attached-objects-on-tags tag-association':
      return body.tag_ids?.flatMap((tag) => {
        const objects = [...(tags.get(tag)?.objects ?? [])].map(([id, type]) => ({ id, type }));
        return objects.length ? [{ tag_id: tag, object_ids: objects }] : [];
      });
    case 'list-attached-tags-on-objects tag-association':
      return body.object_ids?.flatMap((object) => {
        const ids = [...tags].filter(([, { objects }]) => objects.has(object.id)).map(([id]) => id);
        return ids.length ? [{ object_id: object, tag_ids: ids }] : [];
      });
    default:
      return NOT_FOUND;
  }
}

function handleItem(operation: string, id: string, body: Body, state: VCenterState): unknown {
  const { tags, categories, entities } = state;
  const tag = tags.get(id);
  const category = categories.get(id);
  const members = (): string[] => [...tags].filter(([, one]) => one.category === id).map(([key]) => key);
  if (!(operation.endsWith('category') || operation.startsWith('list-tags') ? category : tag)) return NOT_FOUND;
  switch (operation) {
    case 'GET category':
      return { id, name: category, description: state.descriptions.get(id) ?? '' };
    case 'PATCH category':
      // As on VMware's simulator, an empty description changes nothing.
      state.descriptions.set(id, body.description || (state.descriptions.get(id) ?? ''));
      return undefined;
    case 'GET tag':
      return { id, name: tag?.name, category_id: tag?.category };
    case 'list-tags-for-category tag':
      return members();
    case 'DELETE category':
      for (const member of members()) tags.delete(member);
      categories.delete(id);
      return undefined;
    case 'DELETE tag':
      tags.delete(id);
      return undefined;
    case 'attach tag-association':
      return entities.has(body.object_id?.id ?? '') ? state.attachTag(id, body.object_id?.id ?? '') : NOT_FOUND;
    case 'detach tag-association':
      tag?.objects.delete(body.object_id?.id ?? '');
      return undefined;
    default:
      return NOT_FOUND;
  }
}
