// How a login lists one project's things: its own, or as an admin another project's.
import { CloudError, groupBy } from 'cloudreap/plugin';
import type { Api, Query } from './api.ts';
import { listByMarker, listByOffset, type Listing } from './paging.ts';
import { type BaseRecord, readProjectId } from './records.ts';
import type { Service } from './services.ts';

interface ListingRules {
  /** What makes an admin's listing hold every project. */
  allProjectsQuery?: Query;
  /** The filter by project. */
  filter: string;
  /** A listing shows other projects' things unasked. */
  showsOtherProjects?: boolean;
}

const OWN_PROJECT_ONLY: ListingRules = { allProjectsQuery: { all_tenants: 1 }, filter: 'project_id' };
const SHOWS_OTHER_PROJECTS: ListingRules = { filter: 'project_id', showsOtherProjects: true };
const LISTING_RULES: Partial<Record<Service, ListingRules>> = {
  compute: OWN_PROJECT_ONLY,
  'block-storage': OWN_PROJECT_ONLY,
  'shared-file-system': OWN_PROJECT_ONLY,
  image: { allProjectsQuery: { visibility: 'all' }, filter: 'owner', showsOtherProjects: true },
};

export interface ProjectListing extends Listing {
  byOffset?: boolean;
  /** Where the listing has a word of its own for every project, and no filter. */
  allProjectsQuery?: Query;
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
function readOwner(item: BaseRecord & { owner?: unknown }): unknown {
  return (
    readProjectId(item) ??
    item.owner ??
    Object.entries(item).find(([field]) => /^os-.*:(tenant|project)_id$/.test(field))?.[1]
  );
}

/** Unless a service marks everything with its project, what has none may be anybody's. */
function checkOwners<Item extends BaseRecord>(api: Api, { path }: Listing, items: Item[]): Item[] {
  if (
    (LISTING_RULES[api.service] ?? SHOWS_OTHER_PROJECTS).showsOtherProjects ||
    items.every((item) => readOwner(item) !== undefined)
  )
    return items;
  throw new CloudError('fatal', `GET ${api.service} ${path} does not say whose each item is`);
}

/** An admin's listings of every project. Each is made once, and serves one scan of each project. */
export class SharedListings {
  readonly #life: AbortSignal;
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(life: AbortSignal) {
    this.#life = life;
  }

  /** For whatever is the same in every project. */
  readOnce<Value>(key: string, readIt: () => Promise<Value>): Promise<Value> {
    if (!this.#reads.has(key)) this.#reads.set(key, readIt());
    return this.#reads.get(key) as Promise<Value>;
  }

  listAll<Item extends BaseRecord>(api: Api, listing: ProjectListing): Promise<Item[]> {
    const allProjectsQuery = listing.allProjectsQuery ?? LISTING_RULES[api.service]?.allProjectsQuery;
    return this.readOnce(JSON.stringify([api.service, listing]), () =>
      read<Item>(api, listing, allProjectsQuery, this.#life),
    );
  }

  /** By project, or by another field. */
  listGrouped<Item extends BaseRecord>(
    api: Api,
    listing: ProjectListing,
    field?: keyof Item,
  ): Promise<Map<unknown, Item[]>> {
    return this.readOnce(JSON.stringify([api.service, listing, field]), async () => {
      const items = checkOwners(api, listing, await this.listAll<Item>(api, listing));
      return groupBy(items, (item) => (field ? item[field] : readOwner(item)));
    });
  }
}

export class ProjectLister {
  /** The token is an admin's, for another project. */
  readonly isAdminInOtherProject: boolean;
  readonly sharedListings: SharedListings | undefined;
  readonly #projectId: string;

  constructor(projectId: string, isAdminInOtherProject: boolean, sharedListings?: SharedListings) {
    this.#projectId = projectId;
    this.isAdminInOtherProject = isAdminInOtherProject;
    this.sharedListings = sharedListings;
  }

  /** The project's own. A filter only narrows the listing, and a cloud may ignore it, so each result is checked. */
  async listOwn<Item extends BaseRecord>(api: Api, listing: ProjectListing, signal: AbortSignal): Promise<Item[]> {
    if (this.sharedListings)
      return (await this.sharedListings.listGrouped<Item>(api, listing)).get(this.#projectId) ?? [];
    const items = await this.listIncludingOwn<Item>(api, listing, signal);
    const defaultOwner = (LISTING_RULES[api.service] ?? SHOWS_OTHER_PROJECTS).showsOtherProjects
      ? undefined
      : this.#projectId;
    return (this.isAdminInOtherProject ? checkOwners(api, listing, items) : items).filter(
      (item) => (readOwner(item) ?? defaultOwner) === this.#projectId,
    );
  }

  /** The project's own, and perhaps others: for a listing that is only searched by id. */
  listIncludingOwn<Item extends BaseRecord>(api: Api, listing: ProjectListing, signal: AbortSignal): Promise<Item[]> {
    if (this.sharedListings) return this.sharedListings.listAll(api, listing);
    const { allProjectsQuery, filter, showsOtherProjects } = LISTING_RULES[api.service] ?? SHOWS_OTHER_PROJECTS;
    const narrowed = { [filter]: this.#projectId };
    if (!this.isAdminInOtherProject) return read(api, listing, showsOtherProjects ? narrowed : undefined, signal);
    return read(api, listing, listing.allProjectsQuery ?? { ...allProjectsQuery, ...narrowed }, signal);
  }
}
