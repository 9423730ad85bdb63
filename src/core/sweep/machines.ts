// "No server left" has to hold for any machine that the cluster's things may still serve, whoever owns it.
import type { Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';

/** A machine that is or may be the cluster's, is on its network or in its groups, carries its data or is behind it. */
export function machineAround(ownership: Ownership, cluster: string): Resource | undefined {
  const { inventory } = ownership;
  const own = ownership.membersOf(cluster).filter(standsAlone);
  return (
    [...own, ...ownership.suspectsOf(cluster)].find(isMachine) ??
    own.flatMap((member) => machinesOn(inventory, member)).at(0)
  );
}

function machinesOn(inventory: InventoryIndex, member: Resource): Resource[] {
  const isNetwork = [member, ...inventory.carriers(member)].some(({ role }) => role === 'network');
  const users = inventory
    .incoming(member)
    .flatMap(({ from, link }) => (link.relation === 'uses' && !link.sameCluster ? [from] : []));
  const backends = (member.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
  return [
    // An occupant stands for a machine that the login cannot see.
    ...users.filter((user) => isNetwork && (isMachine(user) || user.occupant)),
    ...(member.holdsData ? inventory.machinesHolding(member) : []),
    ...backends.filter(isMachine),
    ...[...users, ...backends].flatMap((port) =>
      isMachine(port) || port.holdsData ? [] : inventory.machinesHolding(port),
    ),
  ];
}
