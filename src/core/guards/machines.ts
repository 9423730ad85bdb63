// A cluster with no machine of its own may still serve machines that cloudreap does not recognise as its.
import type { Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';

/** The machines that are or may be the cluster's, are on its network or in its groups, have its data or are behind it. */
export function findMachinesAround(ownership: Ownership, cluster: string): Resource[] {
  const { inventory } = ownership;
  const members = ownership.listMembers(cluster);
  // Azure makes and removes a network's subnets with it, and a machine is on the network through one of them.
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
