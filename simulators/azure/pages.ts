import { json, type SimReply } from '../shared/server.ts';
import { refuse } from './rules.ts';
import type { Json, Stored } from './store.ts';

export interface Paging {
  /** By default 1,000. */
  pageSize?: number;
  /** Starts every listing with an empty page that links to the next, as Azure may. */
  emptyPages?: boolean;
}

const MAX_CURSORS = 500;

export class Pages {
  readonly #paging: Paging;
  readonly #cursors = new Map<number, Stored[]>();
  #issued = 0;

  constructor(paging: Paging) {
    this.#paging = paging;
  }

  /** `view` returns undefined for a resource that has been deleted since the first page. */
  reply(url: URL, find: () => Stored[], view: (stored: Stored) => Json | undefined): SimReply {
    const { pageSize = 1000, emptyPages } = this.#paging;
    const token = url.searchParams.get('$skiptoken');
    const [cursor = 0, start = 0] = token ? token.split('-').map(Number) : [++this.#issued];
    const all = token ? this.#cursors.get(cursor) : find();
    if (!all) return refuse({ status: 400, code: 'InvalidSkipToken', message: 'The skip token has expired.' });
    const end = emptyPages && !token ? 0 : start + pageSize;
    const value = all.slice(start, end).flatMap((stored) => view(stored) ?? []);
    if (end >= all.length) return json(200, { value });
    this.#cursors.set(cursor, all);
    for (const oldest of this.#cursors.keys()) if (this.#cursors.size > MAX_CURSORS) this.#cursors.delete(oldest);
    const next = new URL(url);
    next.searchParams.set('$skiptoken', `${cursor}-${end}`);
    return json(200, { value, nextLink: next.href });
  }
}
