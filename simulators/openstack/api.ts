// What the services have in common: routes, refusals, microversions, paging and tag filters.
import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import type { Cloud } from './cloud.ts';
import type { Row } from './model.ts';

/** An error response from the cloud. `type` is Neutron's name for the error. */
export class Refusal extends Error {
  readonly status: number;
  readonly type: string;

  constructor(status: number, message: string, type = '') {
    super(message);
    this.status = status;
    this.type = type;
  }
}

export function refuse(status: number, message: string, type?: string): never {
  throw new Refusal(status, message, type);
}

export interface Caller {
  project: string;
  admin: boolean;
}

/** Barbican's policy also depends on the user, and not only on the project. */
export interface TokenUser extends Caller {
  user: string;
  creator: boolean;
}

export interface Call extends TokenUser {
  cloud: Cloud;
  request: SimRequest;
  query: URLSearchParams;
  /** The service's URL, with no version. */
  root: string;
  /** The minor part of the microversion, such as 79 for 2.79. */
  minor: number;
}

/** A handler receives the decoded `*` and `**` parts of its route. */
export type Handler = (call: Call, first: string, second: string, third: string) => SimReply;

export interface Api {
  /** Answers the requests that need no token, which are those for version documents. */
  open(path: string, root: string, cloud: Cloud): SimReply | undefined;
  route(call: Call, path: string): SimReply;
  fault(refusal: Refusal): SimReply;
}

/** Each key has the form `GET /ports/*`. The first route that matches handles the request. */
export function createRouteTable(routes: Record<string, Handler>): Api['route'] {
  const compiled = Object.entries(routes).map(([key, handler]) => {
    const source = key.replaceAll('.', '\\.').replace(/\*\*?/g, (stars) => (stars === '*' ? '([^/]+)' : '(.+)'));
    return { pattern: new RegExp(`^${source}/?$`), handler };
  });
  return (call, path) => {
    const line = `${call.request.method} ${path}`;
    for (const { pattern, handler } of compiled) {
      const [whole, first = '', second = '', third = ''] = pattern.exec(line) ?? [];
      if (whole) return handler(call, decodeURIComponent(first), decodeURIComponent(second), decodeURIComponent(third));
    }
    return refuse(404, 'The resource could not be found.', 'HTTPNotFound');
  };
}

export const NO_CONTENT: SimReply = { status: 204 };
export const ACCEPTED: SimReply = { status: 202 };

/** The request's JSON, or the member of it named `key`. */
export function parseBody<T>({ request }: Pick<Call, 'request'>, key?: string): T {
  let value: unknown;
  try {
    value = JSON.parse(request.body);
  } catch {
    refuse(400, 'Malformed request body', 'MalformedRequestBody');
  }
  if (key !== undefined) value = (value as Record<string, unknown> | null)?.[key];
  if (typeof value !== 'object' || value === null) refuse(400, `Unable to find '${key}' in request body`, 'BadRequest');
  return value as T;
}

export function owns(caller: Caller, row: Row): boolean {
  return caller.admin || row.project_id === caller.project;
}

/** Returns the row, or refuses with 404 if it does not exist or belongs to another project. */
export function requireVisible<T extends Row>(caller: Caller, row: T | undefined, what: string, id: string): T {
  return row && owns(caller, row) ? row : refuse(404, `${what} ${id} could not be found.`, `${what}NotFound`);
}

const FAULT_NAMES: Record<number, string> = {
  400: 'badRequest',
  403: 'forbidden',
  404: 'itemNotFound',
  409: 'conflictingRequest',
};

/** The error format of Nova, Cinder and Manila. */
export function formatNamedFault({ status, message }: Refusal): SimReply {
  return json(status, { [FAULT_NAMES[status] ?? 'computeFault']: { code: status, message } });
}

export function negotiateMicroversion(asked: string | undefined, major: number, least: number, most: number): number {
  if (asked === undefined) return least;
  if (asked === 'latest') return most;
  const [, askedMajor, minor] = /^(\d+)\.(\d+)$/.exec(asked) ?? refuse(400, `API Version String ${asked} is invalid.`);
  if (Number(askedMajor) === major && Number(minor) >= least && Number(minor) <= most) return Number(minor);
  const range = `Minimum is ${major}.${least} and maximum is ${major}.${most}.`;
  return refuse(406, `Version ${asked} is not supported by the API. ${range}`);
}

/** The version that `OpenStack-API-Version` gives for one service. */
export function readRequestedVersion({ request }: Call, word: string): string | undefined {
  return new RegExp(`(?:^|,)\\s*${word} (\\S+)`).exec(request.headers['openstack-api-version'] ?? '')?.[1];
}

export function buildVersionEntry(id: string, href: string, range?: [least: string, most: string]): object {
  return {
    id,
    status: 'CURRENT',
    ...(range && { min_version: range[0], version: range[1] }),
    links: [{ rel: 'self', href }],
  };
}

/** Cinder's and Manila's URLs may hold the project, which must then be the token's. */
export function stripProject(call: Call, path: string): string {
  return path.replace(/^(\/v\d)\/([0-9a-f]{32})(?=\/|$)/, (_whole, version: string, project: string) =>
    project === call.project ? version : refuse(400, 'Malformed request url'),
  );
}

export function parseWholeNumber(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (text === null) return undefined;
  return /^\d+$/.test(text) ? Number(text) : refuse(400, `${name} must be an integer of 0 or more`, 'BadRequest');
}

export function isTrue(text: string | null): boolean {
  return /^(1|true|yes)$/i.test(text ?? '');
}

export function take<T>(rows: Iterable<T>, wanted: (row: T) => boolean, limit: number, offset = 0): T[] {
  const page: T[] = [];
  for (const row of rows) {
    if (page.length >= offset + limit) break;
    if (wanted(row)) page.push(row);
  }
  return page.slice(offset);
}

export function buildLink(
  { request }: Pick<Call, 'request'>,
  rel: string,
  changes: Record<string, string>,
): { rel: string; href: string } {
  const url = new URL(request.url);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value);
  return { rel, href: url.href };
}

/** A full page has a next link, so the last page can be empty. */
export function buildNextLinks(call: Call, page: readonly Row[], limit: number): { rel: string; href: string }[] {
  const last = page.at(-1);
  return last && page.length >= limit ? [buildLink(call, 'next', { marker: last.id })] : [];
}

/** Compares as OpenStack's databases do, which ignore case and trailing spaces. */
export function equalsInDatabase(a: unknown, b: unknown): boolean {
  return a === b || String(a).trimEnd().toLowerCase() === String(b).trimEnd().toLowerCase();
}

export const TAG_FILTERS = ['tags', 'tags-any', 'not-tags', 'not-tags-any'];

export function parseList(query: URLSearchParams, name: string): string[] {
  return query.getAll(name).flatMap((value) => value.split(','));
}

export function createTagFilter(query: URLSearchParams): (tags: readonly string[]) => boolean {
  const [all = [], any = [], notAll = [], notAny = []] = TAG_FILTERS.map((name) => parseList(query, name));
  return (tags) => {
    const has = (wanted: string): boolean => tags.some((tag) => equalsInDatabase(tag, wanted));
    return (
      all.every(has) && (!any.length || any.some(has)) && !(notAll.length && notAll.every(has)) && !notAny.some(has)
    );
  };
}

/** Matches plain fields. A name given twice means either value. */
export function createFieldFilter(query: URLSearchParams, names: readonly string[]): (row: object) => boolean {
  const filters = names.filter((name) => query.has(name)).map((name) => ({ name, values: query.getAll(name) }));
  return (row) =>
    filters.every(({ name, values }) => {
      const actual = [(row as Record<string, unknown>)[name]].flat();
      return actual.some(
        (one) => values.includes(one as string) || values.some((value) => equalsInDatabase(one, value)),
      );
    });
}

/** Neutron's and Octavia's `fields=`. An unknown name, such as `id,name`, selects nothing. */
export function selectFields(query: URLSearchParams, view: object): object {
  const fields = query.getAll('fields');
  return fields.length ? Object.fromEntries(Object.entries(view).filter(([name]) => fields.includes(name))) : view;
}

export function pick<T extends object, K extends keyof T>(source: T, ...names: K[]): Partial<Pick<T, K>> {
  return Object.fromEntries(
    names.filter((name) => source[name] !== undefined).map((name) => [name, source[name]]),
  ) as Partial<Pick<T, K>>;
}
