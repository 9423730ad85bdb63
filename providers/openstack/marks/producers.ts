// This file identifies the producer of a record, and applies that producer's rules.
import type { TagHazard } from 'cloudreap/plugin';
import type { BaseRecord, FloatingIp, Port, Records, Scope } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { Producer, Storage } from '../producers/producer.ts';
import { hasTagKey, listTexts, matchName } from '../producers/shared/patterns.ts';

const HAZARDS = producers.flatMap(({ tagHazard }) => tagHazard ?? []);
const PORTS = producers.flatMap(({ ports }) => ports ?? []);
const STORAGE = producers.flatMap(({ storage }) => storage ?? []);

/** Finds the producer that probably created the record. */
export function findProducer(kind: string, record: BaseRecord): Producer | undefined {
  const texts = listTexts(record);
  return (
    producers.find(({ sign }) => sign && texts.some((text) => sign.test(text))) ??
    producers.find((producer) => producer.mayHaveMade?.(record, kind))
  );
}

/**
 * Names the ownership tag that the producer should have set and did not. If the record shows no producer, that of
 * `parent` is used.
 */
export function findMissingTag<Kind extends Scope>(
  kind: Kind,
  record: Records[Kind],
  parent?: BaseRecord,
): string | undefined {
  const required = (findProducer(kind, record) ?? (parent && findProducer('', parent)))?.requiredTag;
  // A repair must not write a tag where a producer manages the tags.
  if (!required?.kinds.includes(kind) || findTagHazard(kind, record)) return undefined;
  const hasTag = hasTagKey(record, required.key) || record.metadata?.[required.key] !== undefined;
  return hasTag ? undefined : `${required.type} ${required.key}`;
}

/** The key that `repair` writes on this kind. */
export function findRepairKey(kind: Scope): string | undefined {
  return producers.find(({ requiredTag }) => requiredTag?.kinds.includes(kind))?.requiredTag?.key;
}

export function findTagHazard<Kind extends Scope>(kind: Kind, record: Records[Kind]): TagHazard | undefined {
  return HAZARDS.flatMap((hazards) => hazards[kind]?.(record) ?? [])[0];
}

/** Lists the clusters that a router is named after, for producers that do not tag their routers. */
export function listRouterClusters(router: BaseRecord): string[] {
  const claims = producers.flatMap(({ routerName }) => (routerName ? matchName(router, routerName) : []));
  return claims.map(({ cluster }) => cluster);
}

/** Whether a producer keeps this resource unused on purpose, for later use. */
export function isSpare<Kind extends Scope>(kind: Kind, record: Records[Kind]): boolean {
  return producers.some((producer) => producer.isSpare?.[kind]?.(record));
}

export function isAllocatedByProducer(address: FloatingIp): boolean {
  return producers.some((producer) => producer.hasAllocated?.(address));
}

/** Returns the type of the storage driver that created the resource for Kubernetes, if any did. */
export function findStorageDriver<Kind extends Scope>(
  kind: Kind,
  record: Records[Kind],
): Storage['driver'] | undefined {
  return STORAGE.find(({ hasMade }) => hasMade[kind]?.(record))?.driver;
}

export function hasSubportOwner({ device_owner: owner }: Port): boolean {
  return owner === 'trunk:subport' || PORTS.some(({ subportOwner }) => subportOwner && subportOwner === owner);
}

/** The id of the server for which this port reserves an egress address. */
export function findReservingServer(port: Port): string | undefined {
  for (const { readReservingServer } of PORTS) {
    const server = readReservingServer?.(port);
    if (server !== undefined) return server;
  }
  return undefined;
}
