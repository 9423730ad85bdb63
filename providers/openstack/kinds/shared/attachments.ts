// A volume can remain reserved for a server that has been deleted. Cinder then refuses to delete the volume.
import { CloudError, quoteArgument } from 'cloudreap/plugin';
import { type Api, path } from '../../client/api.ts';
import type { Attachment, Server } from '../../client/records.ts';
import { isAtLeast } from '../../client/versions.ts';
import type { Cloud, Scan } from '../../scan/context.ts';
import { indexBy } from '../../scan/listings.ts';

export const ATTACHED = /^(reserved|attaching|in-use|detaching)$/;

const ATTACHMENTS = { path: '/attachments', key: 'attachments', allProjectsQuery: { all_tenants: 1 } };

export const findReservations = indexBy('attachment', ({ volume_id }) => [volume_id]);

/** A volume's record omits an attachment that was never completed, so only this listing shows the reserving server. */
export async function listReservations({ api, cloud, signal, awaitListing }: Scan): Promise<Attachment[] | undefined> {
  const isNeeded = (await awaitListing('volume')).some(({ status }) => status === 'reserved');
  if (!isNeeded || !isAtLeast((await api.endpoint(signal)).microversion, '3.27')) return undefined;
  return cloud.lister.listIncludingOwn<Attachment>(api, ATTACHMENTS, signal);
}

/** Deletes a volume's attachments if every one is to a server that Nova does not know. */
export async function deleteStaleAttachments(
  api: Api,
  cloud: Cloud,
  { id, status }: { id: string; status?: string | null },
  signal: AbortSignal,
): Promise<boolean> {
  if (!isAtLeast((await api.endpoint(signal)).microversion, '3.27')) return false;
  const listing = { ...ATTACHMENTS, query: { volume_id: id } };
  const attachments = (await cloud.lister.listIncludingOwn<Attachment>(api, listing, signal)).filter(
    (one) => one.volume_id === id,
  );
  if (!attachments.length && status === 'reserved') {
    const remedy = `ask the cloud's admin to run \`openstack volume set --state available ${quoteArgument(id)}\``;
    throw new CloudError('conflict', 'it is reserved, but has no attachment that cloudreap could remove', { remedy });
  }
  for (const { instance } of attachments) {
    if (!instance || (await cloud.api('compute').show<Server>(path`/servers/${instance}`, 'server', signal)))
      return false;
  }
  for (const attachment of attachments) await api.delete({ path: path`/attachments/${attachment.id}` }, signal);
  return attachments.length > 0;
}
