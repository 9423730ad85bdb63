import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Port } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { tieFacts } from '../marks/facts.ts';
import type { Listings } from '../scan/listings.ts';
import { linksTo, NAMES_ITS_ENTRY, type OpenStackKind } from './shared/kind.ts';
import { PORTS, show, update } from './shared/neutron.ts';

interface Data {
  portId: string;
  groupId: string;
}

/** A security group on a VIP port that the user made. The port stays, and loses the cluster's groups. */
export const groupMembership: OpenStackKind<Data> = {
  name: 'group-membership',
  service: 'network',
  describe: (listings) => listings.all('port').flatMap((port) => describe(listings, port)),
  actions: (api) => ({
    ...NAMES_ITS_ENTRY,
    async remove({ data: { portId, groupId } }, { signal }): Promise<'gone'> {
      const fresh = await show<Port>(api, PORTS, portId, signal);
      if (fresh?.security_groups?.includes(groupId)) {
        await update(
          api,
          PORTS,
          fresh,
          { security_groups: fresh.security_groups.filter((id) => id !== groupId) },
          signal,
        );
      }
      return 'gone';
    },
  }),
};

function describe(listings: Listings, port: Port): Resource<Data>[] {
  const tags = listBorrowingTags('port', port);
  return (tags.length ? (port.security_groups ?? []) : []).map((groupId) => {
    const name = `in ${listings.get('security-group', groupId)?.name || groupId}`;
    const from = [resourceKey('security-group', groupId)];
    return {
      ...tieFacts('group-membership', `${port.id}:${groupId}`, name, resourceKey('port', port.id)),
      inherits: tags.map(({ cluster }) => ({ from, only: cluster, evidence: 'puts a borrowed VIP port in' })),
      links: [
        ...linksTo('uses', 'security-group', [groupId]),
        ...linksTo(
          'uses',
          'tag',
          tags.map(({ tag }) => `${port.id}:${tag}`),
          { sameCluster: true },
        ),
      ],
      data: { portId: port.id, groupId },
    };
  });
}
