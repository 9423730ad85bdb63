// Some producers record the cluster only on a machine's ports. Until a boot succeeds and binds those ports, only names
// connect them to the server and its disks.
import { append, type Inheritance, resourceKey } from 'cloudreap/plugin';
import type { Port, Server } from '../client/records.ts';
import { parseTime } from '../marks/facts.ts';
import { MACHINES, readDisk } from '../marks/machines.ts';
import type { PortReading } from '../producers/producer.ts';
import { type Derivation, indexBy, type Listings } from './listings.ts';
import { findPortsOfDevice } from './topology.ts';

/** The ports that show which cluster owns a machine. */
export interface EvidencePorts {
  producer?: string;
  ports: readonly Port[];
  /** This is false if the ports may belong to another machine. The machine is then only suspected. */
  isCertain: boolean;
}

interface NamedPort extends PortReading {
  port: Port;
  producer: string;
}

/** Nova's and Neutron's hosts may disagree about the time. */
const CLOCK_SLACK_MS = 60_000;
const NOT_BOOTED = /^(ERROR|BUILD)$/;
const NO_PORTS: EvidencePorts = { ports: [], isCertain: false };
const PORT_EVIDENCE = MACHINES.flatMap(({ portEvidence, producer }) =>
  portEvidence ? { ...portEvidence, producer } : [],
);

const findServersByName = indexBy('server', ({ name }) => [name]);
const findDisksOfMachine = indexBy('volume', (volume) => [readDisk(volume)?.machine]);

/** A port's name can be read in several ways. It counts only for the longest name that a server or a disk has. */
const indexPortsByMachine: Derivation<Map<string, NamedPort[]>> = (listings) => {
  const exists = ({ machine }: PortReading): boolean =>
    findServersByName(listings, machine).length > 0 || findDisksOfMachine(listings, machine).length > 0;
  const index = new Map<string, NamedPort[]>();
  for (const port of listings.all('port')) {
    for (const { readPortName, producer } of PORT_EVIDENCE) {
      const reading = readPortName?.(port).find(exists);
      if (reading) append(index, reading.machine, { port, producer, ...reading });
    }
  }
  return index;
};

/** Whether the port could be the only evidence of who owns a server or a disk, even one that a failed listing hides. */
export function mayProveOwnership(port: Port): boolean {
  return !port.device_id && PORT_EVIDENCE.some(({ readPortName }) => readPortName?.(port).length);
}

/** The ports that name this machine, bound or not. */
export function findPortsOfMachine(listings: Listings, machine: string | undefined): EvidencePorts {
  const named = machine === undefined ? undefined : listings.derive(indexPortsByMachine).get(machine);
  return named ? summarise(named, ({ certainty }) => certainty !== 'doubtful') : NO_PORTS;
}

/** For each producer, the bound ports that it made for this server. */
export function listBoundPorts(listings: Listings, { id, name }: Server): (EvidencePorts & { evidence: string })[] {
  return PORT_EVIDENCE.flatMap(({ isPortOf, producer, text }) => {
    const ports = findPortsOfDevice(listings, id).filter((port) => name && isPortOf(port, name));
    return ports.length ? { producer, ports, isCertain: true, evidence: text } : [];
  });
}

/** The ports that were made for a server which then failed to boot, and so never bound them. */
export function findUnboundPorts(listings: Listings, server: Server): EvidencePorts {
  if (!listings.has('port') || findPortsOfDevice(listings, server.id).length) return NO_PORTS;
  const unbound = (listings.derive(indexPortsByMachine).get(server.name ?? '') ?? []).filter(
    ({ port }) => !port.device_id,
  );
  const isOnlyServer = findServersByName(listings, server.name).length === 1;
  return summarise(
    unbound,
    ({ port, certainty }) =>
      isOnlyServer && (certainty === 'certain' || (certainty === 'likely' && couldHaveFailedWith(server, port))),
  );
}

/** A machine's ports are made before its server. */
function couldHaveFailedWith(server: Server, port: Port): boolean {
  const portMs = Date.parse(parseTime(port.created_at) ?? '');
  const isOlder = Date.parse(parseTime(server.created) ?? '') + CLOCK_SLACK_MS < portMs;
  return NOT_BOOTED.test(server.status ?? '') && !isOlder;
}

function summarise(named: readonly NamedPort[], isCertain: (one: NamedPort) => boolean): EvidencePorts {
  return { producer: named[0]?.producer, ports: named.map(({ port }) => port), isCertain: named.some(isCertain) };
}

/** Normally one tagged port is enough. Two ports with one name belong to two machines, so then all have to agree. */
export function inheritFromPorts({ ports, isCertain }: EvidencePorts, evidence: string): Inheritance {
  const anyMarked = new Set(ports.map(({ name }) => name)).size === ports.length;
  const from = ports.map(({ id }) => resourceKey('port', id));
  return { from, evidence, anyMarked, outlives: true, onlySuspects: !isCertain };
}
