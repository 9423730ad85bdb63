// How a login lists one project's things: its own, or as an admin another project's.
import { CloudError, groupBy } from 'cloudreap/plugin';
import type { Api, Query } from './api.ts';
import { type Listing, listByMarker, listByOffset } from './paging.ts';
import { type BaseRecord, projectOf } from './records.ts';
import type { Service } from './services.ts';

interface Habit {
  /** What makes an admin's listing hold every project. */
  across?: Query;
  /** The filter by project. */
  filter: string;
  /** A listing shows other projects' things unasked. */
  isOpen?: boolean;
}

const STORAGE: Habit = { across: { all_tenants: 1 }, filter: 'project_id' };
const OPEN: Habit = { filter: 'project_id', isOpen: true };
const HABITS: Partial<Record<Service, Habit>> = {
  compute: STORAGE,
  'block-storage': STORAGE,
  'shared-file-system': STORAGE,
  image: { across: { visibility: 'all' }, filter: 'owner', isOpen: true },
};

export interface ProjectListing extends Listing {
  byOffset?: boolean;
  /** Where the listing has a word of its own for every project, and no filter. */
  across?: Query;
}

function read<Item extends BaseRecord>(
  api: Api,
  listing: ProjectListing,
  more: Query | undefined,
  signal: AbortSignal,
): Promise<Item[]> {
  return (listing.byOffset ? listByOffset : listByMarker)<Item>(
    api,
    { ...listing, query: { ...listing.query, ...more } },
    signal,
  );
}

/** Cinder names the project in a field of its own for each kind, and policy may hide it. */
function ownerOf(item: BaseRecord & { owner?: unknown }): unknown {
  return (
    projectOf(item) ??
    item.owner ??
    Object.entries(item).find(([field]) => /^os-.*:(tenant|project)_id$/.test(field))?.[1]
  );
}

/** Unless a service marks everything with its project, what has none may be anybody's. */
function checkOwners<Item extends BaseRecord>(api: Api, { path }: Listing, items: Item[]): Item[] {
  if ((HABITS[api.service] ?? OPEN).isOpen || items.every((item) => ownerOf(item) !== undefined)) return items;
  throw new CloudError('fatal', `GET ${api.service} ${path} does not say whose each item is`);
}

/** An admin's listings of every project. Each is made once, and serves one scan of each project. */
export class Census {
  readonly #life: AbortSignal;
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(life: AbortSignal) {
    this.#life = life;
  }

  /** For whatever is the same in every project. */
  once<Value>(key: string, readIt: () => Promise<Value>): Promise<Value> {
    if (!this.#reads.has(key)) this.#reads.set(key, readIt());
    return this.#reads.get(key) as Promise<Value>;
  }

  all<Item extends BaseRecord>(api: Api, listing: ProjectListing): Promise<Item[]> {
    const across = listing.across ?? HABITS[api.service]?.across;
    return this.once(JSON.stringify([api.service, listing]), () => read<Item>(api, listing, across, this.#life));
  }

  /** By project, or by another field. */
  by<Item extends BaseRecord>(api: Api, listing: ProjectListing, field?: keyof Item): Promise<Map<unknown, Item[]>> {
    return this.once(JSON.stringify([api.service, listing, field]), async () => {
      const items = checkOwners(api, listing, await this.all<Item>(api, listing));
      return groupBy(items, (item) => (field ? item[field] : ownerOf(item)));
    });
  }
}

export class Reach {
  /** The token is an admin's, for another project. */
  readonly isVisit: boolean;
  readonly census: Census | undefined;
  readonly #projectId: string;

  constructor(projectId: string, isVisit: boolean, census?: Census) {
    this.#projectId = projectId;
    this.isVisit = isVisit;
    this.census = census;
  }

  /** The project's own. A filter only narrows the listing, and a cloud may ignore it, so each result is checked. */
  async own<Item extends BaseRecord>(api: Api, listing: ProjectListing, signal: AbortSignal): Promise<Item[]> {
    if (this.census) return (await this.census.by<Item>(api, listing)).get(this.#projectId) ?? [];
    const items = await this.atLeast<Item>(api, listing, signal);
    const unsaid = (HABITS[api.service] ?? OPEN).isOpen ? undefined : this.#projectId;
    return (this.isVisit ? checkOwners(api, listing, items) : items).filter(
      (item) => (ownerOf(item) ?? unsaid) === this.#projectId,
    );
  }

  /** The project's own, and perhaps others: for a listing that is only searched by id. */
  atLeast<Item extends BaseRecord>(api: Api, listing: ProjectListing, signal: AbortSignal): Promise<Item[]> {
    if (this.census) return this.census.all(api, listing);
    const { across, filter, isOpen } = HABITS[api.service] ?? OPEN;
    const narrowed = { [filter]: this.#projectId };
    if (!this.isVisit) return read(api, listing, isOpen ? narrowed : undefined, signal);
    return read(api, listing, listing.across ?? { ...across, ...narrowed }, signal);
  }
}
