// Some producers mark a machine's ports and nothing else of it. Until a boot succeeds, only names join its parts.
import { type Inheritance, resourceKey } from 'cloudreap/plugin';
import type { Port, Server } from '../client/records.ts';
import { MACHINES } from '../marks/machines.ts';
import { indexBy, type Listings } from './listings.ts';
import { portsOfDevice } from './topology.ts';

/** Ports that show whose a server is. */
export interface VouchingPorts {
  producer: string;
  ports: readonly Port[];
  evidence: string;
}

const PORT_EVIDENCE = MACHINES.flatMap(({ portEvidence, producer }) =>
  portEvidence ? { ...portEvidence, producer } : [],
);

export function machineOf(port: Port): string | undefined {
  return PORT_EVIDENCE.flatMap(({ readMachine }) => readMachine?.(port) ?? [])[0];
}

const serversNamed = indexBy('server', ({ name }) => [name]);
/** The ports that name this machine, bound or not. */
export const portsOfMachine = indexBy('port', (port) => [machineOf(port)]);

/** For each producer, the bound ports that it made for this server. */
export function listVouchingPorts(listings: Listings, { id, name }: Server): VouchingPorts[] {
  return PORT_EVIDENCE.flatMap(({ isPortOf, producer, text }) => {
    const ports = portsOfDevice(listings, id).filter((port) => name && isPortOf(port, name));
    return ports.length ? { producer, ports, evidence: text } : [];
  });
}

/** The ports that were made for a server which then failed to boot, and so never bound them. */
export function unboundPorts(listings: Listings, { id, name }: Server): Port[] {
  if (!listings.has('port') || portsOfDevice(listings, id).length) return [];
  return portsOfMachine(listings, name).filter((port) => !port.device_id);
}

/** The producer that names a port's machine. */
export function findPortProducer(port: Port | undefined): string | undefined {
  return port && PORT_EVIDENCE.find(({ readMachine }) => readMachine?.(port) !== undefined)?.producer;
}

export function hasNamesake(listings: Listings, { name }: Server): boolean {
  return serversNamed(listings, name).length > 1;
}

/** Two ports of one name are two machines', so then all have to agree. */
export function vouchedForBy(ports: readonly Port[], evidence: string): Inheritance {
  const anyMarked = new Set(ports.map(({ name }) => name)).size === ports.length;
  return { from: ports.map(({ id }) => resourceKey('port', id)), evidence, anyMarked, outlives: true };
}
