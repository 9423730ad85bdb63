// Cluster API marks a machine's ports and nothing else of it. Until a boot succeeds, only names join its parts.
import { type Inheritance, resourceKey } from 'cloudreap/plugin';
import type { Port, Server } from '../client/records.ts';
import { clusterApiName, tagClaims } from '../marks/claims.ts';
import { installerNames } from '../marks/names.ts';
import { producerOf } from '../marks/producers.ts';
import { indexBy, type Listings } from './listings.ts';
import { portsOfDevice } from './topology.ts';

const PORT_NAME = /^(.+)-\d+$/s;
const INSTALLERS_MACHINE = /^(bootstrap-port|master-\d+|(master|worker)-port-\d+)$/;
const INSTALLERS_CLUSTER_API_PORT = /-(bootstrap|master-\d+)-\d+$/;

export function machineOf(port: Port): string | undefined {
  return clusterApiName(port) === undefined ? undefined : PORT_NAME.exec(port.name ?? '')?.[1];
}

export function isInstallersPort(port: Port): boolean {
  return installerNames(port, INSTALLERS_MACHINE).length > 0;
}

/**
 * The names of the machines that a port may have been made for. A user's suffix can hold dashes, and old releases added
 * none. Empty for any other port, such as a VIP's, which is unbound for life.
 */
export function machinesFor(port: Port): string[] {
  const name = port.name ?? '';
  if (!name || !(isInstallersPort(port) || clusterApiName(port) !== undefined || producerOf(port) === 'machine-api'))
    return [];
  const starts = [...name.matchAll(/-/g)].map(({ index }) => name.slice(0, index));
  return [name, name.replace(/-port(?=-\d+$)/, ''), ...starts];
}

/**
 * Cluster API records a port's id before the server exists, and the machine fails for good if that port is deleted. The
 * Machine API looks its ports up by name, and the installer's own Cluster API stops when the install ends.
 */
export function isRecordedByManager(port: Port): boolean {
  const producer = producerOf(port);
  if (clusterApiName(port) === undefined || producer === 'machine-api') return false;
  return (
    producer !== 'installer' && !(tagClaims(port.tags).length && INSTALLERS_CLUSTER_API_PORT.test(port.name ?? ''))
  );
}

const serversNamed = indexBy('server', ({ name }) => [name]);
/** The Cluster API ports `<machine>-<n>`, bound or not. */
export const portsOfMachine = indexBy('port', (port) => [machineOf(port)]);

/** The bound ports that Cluster API made for this server. */
export function namedPorts(listings: Listings, { id, name }: Server): Port[] {
  return portsOfDevice(listings, id).filter((port) => {
    const cluster = clusterApiName(port);
    // Release 0.10 put the namespace before the name of the bastion's port, and not before the bastion's.
    const isBastions = machineOf(port) === `${cluster}-bastion` && `${cluster}-bastion`.endsWith(`-${name}`);
    return cluster !== undefined && (`${port.name}-`.startsWith(`${name}-`) || isBastions);
  });
}

/** The ports that were made for a server which then failed to boot, and so never bound them. */
export function unboundPorts(listings: Listings, { id, name }: Server): Port[] {
  if (!listings.has('port') || portsOfDevice(listings, id).length) return [];
  return portsOfMachine(listings, name).filter((port) => !port.device_id);
}

export function hasNamesake(listings: Listings, { name }: Server): boolean {
  return serversNamed(listings, name).length > 1;
}

/** Two ports of one name are two machines', so then all have to agree. */
export function vouchedForBy(ports: readonly Port[], evidence: string): Inheritance {
  const anyMarked = new Set(ports.map(({ name }) => name)).size === ports.length;
  return { from: ports.map(({ id }) => resourceKey('port', id)), evidence, anyMarked, outlives: true };
}
