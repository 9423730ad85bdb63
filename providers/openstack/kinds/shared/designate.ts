// This file has the requests that Designate's kinds use.
import { isRecord } from 'cloudreap/plugin';
import type { Call } from '../../client/api.ts';
import { ignoreNotFound } from '../../client/errors.ts';
import { listByMarker } from '../../client/paging.ts';
import type { BaseRecord } from '../../client/records.ts';
import type { Cloud, Scan } from '../../scan/context.ts';

export const IF_DNS_REFUSED = "a cluster's DNS records may be left behind. Use --skip dns to accept that";

/** Designate has no filter by project. An admin acts as the project instead. */
export function buildCall({ lister, projectId }: Cloud, path: string): Pick<Call, 'path' | 'headers'> {
  return { path, headers: lister.isAdminInOtherProject ? { 'x-auth-sudo-project-id': projectId } : undefined };
}

/** Lists the project's zones or record sets. The zones include those that other projects share with it. */
export function listDns<Item extends BaseRecord>(
  { api, cloud, signal }: Scan,
  key: 'zones' | 'recordsets',
): Promise<Item[]> {
  // A page has 20 items by default, and each cloud sets its own maximum.
  const listing = { path: `/${key}`, key, query: { limit: 'max' } };
  return cloud.lister.sharedListings
    ? cloud.lister.listOwn(api, listing, signal)
    : listByMarker(api, { ...listing, ...buildCall(cloud, listing.path) }, signal);
}

/** Reads one zone or record set, and returns undefined if it does not exist. Designate does not wrap its replies. */
export async function showDns<Item>(cloud: Cloud, path: string, signal: AbortSignal): Promise<Item | undefined> {
  const expect = (json: unknown): boolean => isRecord(json) && typeof json.id === 'string';
  const answer = await ignoreNotFound(cloud.api('dns').call({ ...buildCall(cloud, path), expect }, signal));
  return answer?.json as Item | undefined;
}
