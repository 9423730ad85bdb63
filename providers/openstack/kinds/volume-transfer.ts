import type { Resource } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import type { Scan } from '../scan/context.ts';
import { linkTo, type OpenStackKind } from './shared/kind.ts';
import { createUntaggedActions, describeUntagged } from './shared/untagged.ts';

interface VolumeTransfer extends BaseRecord {
  volume_id: string;
}

declare module '../client/records.ts' {
  interface Records {
    'volume-transfer': VolumeTransfer;
  }
}

/** Cinder takes `limit` and `offset` for filters on this listing, and then finds nothing. */
const TRANSFERS = {
  path: '/os-volume-transfer/detail',
  key: 'transfers',
  allProjectsQuery: { all_tenants: 1 },
};

/**
 * An offer of a volume to another project. Somebody wants that volume to live on, so a transfer does not inherit the
 * volume's owner, and blocks it instead.
 */
export const volumeTransfer: OpenStackKind = {
  name: 'volume-transfer',
  service: 'block-storage',
  lists: { 'volume-transfer': list },
  ifRefused: 'a volume that is offered to another project cannot be deleted',
  describe: (listings) => listings.all('volume-transfer').map(describe),
  actions: (api) => createUntaggedActions(api, '/os-volume-transfer', 'transfer', describe),
};

/** A transfer does not name its project, so it is matched by its volume. */
async function list({ api, cloud, signal, awaitListing }: Scan): Promise<VolumeTransfer[] | undefined> {
  const offered = (await awaitListing('volume')).filter(({ status }) => status === 'awaiting-transfer');
  if (!offered.length) return undefined;
  const ids = new Set(offered.map(({ id }) => id));
  const transfers = await cloud.lister.listIncludingOwn<VolumeTransfer>(api, TRANSFERS, signal);
  return transfers.filter(({ volume_id: id }) => ids.has(id));
}

/** The name is a transfer's only text, so it is read as the description is on other kinds. */
function describe(record: VolumeTransfer): Resource {
  return {
    ...describeUntagged('volume-transfer', { ...record, description: record.name }),
    links: linkTo('uses', 'volume', [record.volume_id]),
  };
}
