import { CloudError, hasStatus, type Inventory, isLasting, ScanLog, type ScanRequest } from 'cloudreap/plugin';
import type { BaseRecord, Scope } from '../client/records.ts';
import * as all from '../kinds/index.ts';
import type { OpenStackKind } from '../kinds/shared/kind.ts';
import type { Cloud, Scan } from './context.ts';
import { Listings } from './listings.ts';
import { addPurgeFacts, PURGE_LISTINGS } from './purge.ts';

export const kinds: readonly OpenStackKind[] = Object.values(all);

/**
 * These kinds show that an installer created the cluster. Ports, trunks and root volumes count, because their producers
 * also tag every machine. The cloud controller's resources do not, because they have a controller's cluster name and
 * never an id.
 */
const INSTALLER_KINDS = [
  'subnet',
  'router',
  'security-group',
  'server-group',
  'image',
  'floating-ip',
  'tag',
  'port',
  'trunk',
  'volume',
];

/** A cluster that runs in another region or project can have these here, whatever the catalog says. */
const REMOTE_KINDS = ['dns-record', 'application-credential', 'key-pair'];

/** Only these services show that a stack or a record needs a resource, so a purge cannot continue past their refusal. */
const SERVICES_THAT_KEEP = ['orchestration', 'dns'];

const REUSED_SCOPES = new Set(
  kinds.flatMap(({ lists = {}, reusesListing }) => (reusesListing ? Object.keys(lists) : [])),
);

/** What a session remembers from its last scan. */
export interface ScanMemory {
  sizes: Map<Scope, number>;
  /** The listings that an interim scan may reuse. One that failed is undefined. */
  lastListings: Map<Scope, readonly BaseRecord[] | undefined>;
}

/**
 * Lists all kinds concurrently and without tag filters. A cloud may ignore a filter, and resources that belong to no
 * cluster affect the plan too.
 */
export async function scan(cloud: Cloud, memory: ScanMemory, request: ScanRequest): Promise<Inventory> {
  const { sizes, lastListings } = memory;
  const log = new ScanLog(request);
  const reads = new Map<Scope, Promise<readonly BaseRecord[] | undefined>>();
  const refusals = new Set<Scope>();
  const awaitListing = (async (scope: Scope) => (await reads.get(scope)) ?? []) as Scan['awaitListing'];
  const isPurge = request.purge !== undefined;
  for (const { service, lists = {}, ifRefused, reusesListing } of isPurge ? [...kinds, ...PURGE_LISTINGS] : kinds) {
    const api = cloud.api(service);
    for (const [scope, list] of Object.entries(lists)) {
      const reportIncomplete = (message: string): void => log.addGap({ service, scope, message });
      const reportRefusal = (message: string): void => {
        refusals.add(scope as Scope);
        log.warn(message);
      };
      const read = async (): Promise<BaseRecord[] | undefined> =>
        api.exists()
          ? list({
              cloud,
              api,
              isPurge,
              awaitListing,
              reportIncomplete,
              reportRefusal,
              signal: request.signal,
            })
          : undefined;
      const tolerateRefusal = (error: unknown): undefined => {
        const isRequired = isPurge && SERVICES_THAT_KEEP.includes(service);
        if (isRequired || ifRefused === undefined || !isRefusal(error)) throw error;
        reportRefusal(`this login cannot list ${scope} (${error.message}), so ${ifRefused}`);
        return undefined;
      };
      const last = lastListings.get(scope as Scope);
      // In a purge, any new resource keeps what it needs.
      const isReusable = reusesListing === 'always' || (reusesListing === 'if-empty' && !last?.length && !isPurge);
      const readOrReuse = async (): Promise<readonly BaseRecord[] | undefined> =>
        request.isInterim && last && isReusable ? last : read().catch(tolerateRefusal);
      // Each listing starts only after this loop, so that every listing that it may wait for is already registered.
      reads.set(
        scope as Scope,
        Promise.resolve().then(() => log.read(service, scope, readOrReuse)),
      );
    }
  }
  const found = new Map<Scope, readonly BaseRecord[]>();
  await Promise.all(
    [...reads].map(async ([scope, read]) => {
      const records = await read;
      if (REUSED_SCOPES.has(scope)) lastListings.set(scope, records);
      if (!records) return;
      found.set(scope, records);
      sizes.set(scope, records.length);
    }),
  );
  const listings = new Listings(cloud.projectId, found, refusals);
  const described = kinds.flatMap((kind) => kind.describe(listings));
  for (const kind of kinds) kind.amend?.(listings, described);
  const resources = isPurge ? described.map((resource) => addPurgeFacts(listings, resource)) : described;
  const shares = kinds.flatMap((kind) => kind.describeServiceParts?.(listings) ?? []);
  const multiRegionKinds = kinds.flatMap(({ name, service }) =>
    REMOTE_KINDS.includes(name) || cloud.api(service).isMultiRegion() ? name : [],
  );
  // Ports count as a machine listing, because upstream Cluster API's servers are known only through their ports.
  return { ...log.inventory(resources, ['server', 'port']), shares, installerKinds: INSTALLER_KINDS, multiRegionKinds };
}

/**
 * Whether the cloud does not offer a listing to this login. A policy answers 403, and the access rules of an application
 * credential answer 401. A cloud may also hide the URL, or have no endpoint for the chosen interface.
 */
function isRefusal(error: unknown): error is CloudError {
  return hasStatus(error, 401, 403, 404, 405) || (error instanceof CloudError && isLasting(error) && !error.status);
}
