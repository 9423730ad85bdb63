import { copyWith, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Port, SecurityGroup } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { buildAttachmentFacts } from '../marks/facts.ts';
import { isServiceGroup } from '../marks/services.ts';
import type { Listings } from '../scan/listings.ts';
import { findPortsInGroup, isServerPort } from '../scan/topology.ts';
import { linkTo, type OpenStackKind, requireListings, TARGETED_REMOVAL } from './shared/kind.ts';
import { PORTS, show, update } from './shared/neutron.ts';

interface Data {
  portId: string;
  groupId: string;
}

/**
 * A security group's attachment to a port that is kept. A teardown removes the cluster's groups from a VIP port that
 * the user created, and a prune removes a deleted Service's group from the nodes' ports.
 */
export const groupMembership: OpenStackKind<Data> = {
  name: 'group-membership',
  service: 'network',
  describe: (listings) => listings.all('port').flatMap((port) => describe(listings, port)),
  describeServiceParts: (listings) =>
    listings.all('security-group').flatMap((group) => describeOnNodes(listings, group)),
  actions(api) {
    // Each write replaces all of a port's groups, so the writes to one port must run one at a time.
    const lastWrites = new Map<string, Promise<unknown>>();
    return {
      ...TARGETED_REMOVAL,
      async remove({ data }, { signal }): Promise<'gone'> {
        const write = Promise.allSettled([lastWrites.get(data.portId)]).then(() =>
          removeGroupFromPort(api, data, signal),
        );
        lastWrites.set(data.portId, write);
        await write;
        return 'gone';
      },
    };
  },
};

async function removeGroupFromPort(api: Api, { portId, groupId }: Data, signal: AbortSignal): Promise<void> {
  const fresh = await show<Port>(api, PORTS, portId, signal);
  if (!fresh?.security_groups?.includes(groupId)) return;
  await update(api, PORTS, fresh, { security_groups: fresh.security_groups.filter((id) => id !== groupId) }, signal);
}

function describeOnNodes(listings: Listings, group: SecurityGroup): Resource<Data>[] {
  if (!isServiceGroup(group)) return [];
  const partOf = resourceKey('security-group', group.id);
  const ports = findPortsInGroup(listings, group.id).filter(
    (port) => isServerPort(port) && !listBorrowingTags('port', port).length,
  );
  return ports.map((port) => {
    const host = resourceKey('port', port.id);
    // A port with no group at all drops every packet.
    const hasOtherGroup = port.security_groups?.some(
      (id) => !isServiceGroup(listings.get('security-group', id) ?? { id }),
    );
    const inUse = hasOtherGroup
      ? undefined
      : `cannot be removed, because port ${port.name || port.id} has no other security group`;
    return copyWith(buildAttachmentFacts('group-membership', `${port.id}:${group.id}`, `in ${group.name}`, host), {
      inherits: [{ from: [partOf, resourceKey('server', port.device_id ?? '')], evidence: 'connects' }],
      links: linkTo('uses', 'security-group', [group.id]),
      // The Service's load balancer may still depend on this group, so the load balancers must have been listed.
      needs: requireListings({ 'load-balancer': true }),
      purpose: { type: 'service' as const, partOf, inUse },
      data: { portId: port.id, groupId: group.id },
    });
  });
}

function describe(listings: Listings, port: Port): Resource<Data>[] {
  const tags = listBorrowingTags('port', port);
  return (tags.length ? (port.security_groups ?? []) : []).map((groupId) => {
    const name = `in ${listings.get('security-group', groupId)?.name || groupId}`;
    const from = [resourceKey('security-group', groupId)];
    return copyWith(
      buildAttachmentFacts('group-membership', `${port.id}:${groupId}`, name, resourceKey('port', port.id)),
      {
        inherits: tags.map(({ cluster }) => ({ from, only: cluster, evidence: 'adds a borrowed VIP port to' })),
        links: [
          ...linkTo('uses', 'security-group', [groupId]),
          ...linkTo(
            'uses',
            'tag',
            tags.map(({ tag }) => `${port.id}:${tag}`),
            { sameCluster: true },
          ),
        ],
        data: { portId: port.id, groupId },
      },
    );
  });
}
