// Finds the machines that depend on a cluster. A cluster in which cloudreap recognises no machine may still have some.
import type { Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';

/**
 * Finds the machines that belong to the cluster or are suspected to, and those that use its network, security groups,
 * data or load balancers. A machine may be listed more than once.
 */
export function findMachinesAround(ownership: Ownership, cluster: string): Resource[] {
  const { inventory } = ownership;
  const members = ownership.listMembers(cluster);
  // Azure's subnets are `automatic`, but they must be included, because a machine joins a network through a subnet.
  const own = members.filter(
    (member) => standsAlone(member) || (member.automatic && isPartOfNetwork(inventory, member)),
  );
  return [
    ...[...own, ...ownership.listSuspects(cluster)].filter(isMachine),
    ...own.flatMap((member) => findMachinesUsing(inventory, member)),
  ];
}

function isPartOfNetwork(inventory: InventoryIndex, resource: Resource): boolean {
  return [resource, ...inventory.listParents(resource)].some(({ role }) => role === 'network');
}

function findMachinesUsing(inventory: InventoryIndex, member: Resource): Resource[] {
  const isNetwork = isPartOfNetwork(inventory, member);
  const users = inventory
    .incoming(member)
    .flatMap(({ from, link }) => (link.relation === 'uses' && !link.sameCluster ? [from] : []));
  const backends = (member.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
  return [
    // An occupant stands for a machine that the login cannot see.
    ...users.filter((user) => isNetwork && (isMachine(user) || user.occupant)),
    ...(member.holdsData ? inventory.listAttachedMachines(member) : []),
    ...backends.filter(isMachine),
    ...[...users, ...backends].flatMap((port) =>
      isMachine(port) || port.holdsData ? [] : inventory.listAttachedMachines(port),
    ),
  ];
}
