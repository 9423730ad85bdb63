// This file checks whether a machine's port or trunk has been renamed. Users rename what they want to keep.
import type { Port, Server, Trunk } from '../client/records.ts';
import { readDescription, readTags } from '../marks/claims.ts';
import { MACHINES } from '../marks/machines.ts';
import type { Derivation, Listings } from './listings.ts';
import { findPortsOfDevice } from './topology.ts';

/** What follows the server's name in the names of the running servers' ports. */
const collectSuffixesInUse: Derivation<Set<string>> = (listings) => {
  const suffixes = new Set<string>();
  for (const { id, name, status } of listings.all('server')) {
    if (!name || status !== 'ACTIVE') continue;
    for (const port of findPortsOfDevice(listings, id))
      if (port.name && `${port.name}-`.startsWith(`${name}-`)) suffixes.add(port.name.slice(name.length));
  }
  return suffixes;
};

/** If `server` is given, this also returns true when the server was renamed. */
export function isPortRenamed(listings: Listings, port: Port, server?: Server): boolean {
  const described = readDescription('port', port).map(({ cluster }) => cluster);
  // A description can name the cluster in the form of an ownership tag.
  const ids = readTags([...(port.tags ?? []), ...described]).map(({ cluster }) => cluster);
  const context = { server, clusters: [...ids, ...described], suffixesInUse: listings.derive(collectSuffixesInUse) };
  const makers = MACHINES.filter(({ listMachinesOfPort }) => listMachinesOfPort?.(port).length);
  return makers.every((machines) => machines.isPortRenamed?.(port, context));
}

/** A trunk has the name of its port or, in old releases, of its machine. */
export function isTrunkRenamed({ name }: Trunk, parent: Port | undefined): boolean {
  if (!name || !parent?.name) return false;
  return !`${parent.name}-`.startsWith(`${name}-`) && !MACHINES.some(({ trunkName }) => trunkName?.test(name));
}
