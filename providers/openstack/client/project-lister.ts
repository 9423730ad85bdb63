// This file lists the resources of one project, which is the login's own or, for an admin, any other.
import { CloudError, groupBy } from 'cloudreap/plugin';
import type { Api, Query } from './api.ts';
import { listByMarker, listByOffset, type Listing } from './paging.ts';
import { type BaseRecord, readProjectId } from './records.ts';
import type { Service } from './services.ts';

interface ListingRules {
  /** The query that makes an admin's listing include every project. */
  allProjectsQuery?: Query;
  /** The name of the query parameter that filters by project. */
  filter: string;
  /** Whether a listing includes other projects' resources by default. */
  showsOtherProjects?: boolean;
}

const OWN_PROJECT_ONLY: ListingRules = { allProjectsQuery: { all_tenants: 1 }, filter: 'project_id' };
const SHOWS_OTHER_PROJECTS: ListingRules = { filter: 'project_id', showsOtherProjects: true };
const LISTING_RULES: Partial<Record<Service, ListingRules>> = {
  compute: OWN_PROJECT_ONLY,
  'block-storage': OWN_PROJECT_ONLY,
  'shared-file-system': OWN_PROJECT_ONLY,
  dns: OWN_PROJECT_ONLY,
  orchestration: { filter: 'tenant', showsOtherProjects: true },
  image: { allProjectsQuery: { visibility: 'all' }, filter: 'owner', showsOtherProjects: true },
};

export interface ProjectListing extends Listing {
  byOffset?: boolean;
  /** Set this for a listing that has its own query for all projects, and has no project filter. */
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

/** Reads an item's project. Cinder uses a different field for each kind, and its policy may hide that field. */
function readOwner(item: BaseRecord & { owner?: unknown }): unknown {
  return (
    readProjectId(item) ??
    item.owner ??
    Object.entries(item).find(([field]) => /^os-.*:(tenant|project)_id$/.test(field))?.[1]
  );
}

/**
 * Throws if an item names no project, because it could then belong to any project. Services that list other projects by
 * default are exempt, since they name the project of everything that has one.
 */
function checkOwners<Item extends BaseRecord>(api: Api, { path }: Listing, items: Item[]): Item[] {
  if (
    (LISTING_RULES[api.service] ?? SHOWS_OTHER_PROJECTS).showsOtherProjects ||
    items.every((item) => readOwner(item) !== undefined)
  )
    return items;
  throw new CloudError('fatal', `GET ${api.service} ${path} does not say which project each item belongs to`);
}

/** An admin's listings of all projects. Each listing is requested once, and serves one scan of each project. */
export class SharedListings {
  readonly #life: AbortSignal;
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(life: AbortSignal) {
    this.#life = life;
  }

  /** Caches a read whose result is the same in every project. */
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

  /** Groups a listing by project, or by `field` if that is given. */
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
  /** Whether the token is an admin's, and is scoped to a different project than the one being listed. */
  readonly isAdminInOtherProject: boolean;
  readonly sharedListings: SharedListings | undefined;
  readonly #projectId: string;

  constructor(projectId: string, isAdminInOtherProject: boolean, sharedListings?: SharedListings) {
    this.#projectId = projectId;
    this.isAdminInOtherProject = isAdminInOtherProject;
    this.sharedListings = sharedListings;
  }

  /** Lists only the project's own items. A cloud may ignore the project filter, so each result is checked as well. */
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

  /** Lists the project's own items, and perhaps others. Use it for a listing that is only searched by id. */
  listIncludingOwn<Item extends BaseRecord>(api: Api, listing: ProjectListing, signal: AbortSignal): Promise<Item[]> {
    if (this.sharedListings) return this.sharedListings.listAll(api, listing);
    const { allProjectsQuery, filter, showsOtherProjects } = LISTING_RULES[api.service] ?? SHOWS_OTHER_PROJECTS;
    const narrowed = { [filter]: this.#projectId };
    if (!this.isAdminInOtherProject) return read(api, listing, showsOtherProjects ? narrowed : undefined, signal);
    return read(api, listing, listing.allProjectsQuery ?? { ...allProjectsQuery, ...narrowed }, signal);
  }
}
