// This file asks all producers of machines about one name, port or volume.
import type { Claim } from 'cloudreap/plugin';
import type { Port, Volume } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { Disk, Machines } from '../producers/producer.ts';
import { matchName } from '../producers/shared/patterns.ts';

/** The machine rules of each producer, with the producer's name. */
export const MACHINES: readonly (Machines & { producer: string })[] = producers.flatMap(({ name, machines }) =>
  machines ? { ...machines, producer: name } : [],
);

export function isControlPlane(name: string | null | undefined): boolean {
  return MACHINES.some(({ controlPlaneName }) => controlPlaneName?.test(name ?? ''));
}

/** Returns a claim for each cluster that could have a machine of this name. */
export function readMachineName(machine: string, evidence: string): Claim[] {
  const claims = MACHINES.flatMap(({ name: rest }) => (rest ? matchName({ name: machine }, rest) : []));
  return claims.map((claim) => ({ ...claim, evidence }));
}

/** The names of the machines that a port may have been made for. It is empty for any other port, such as a VIP's. */
export function listMachinesOfPort(port: Port): string[] {
  return [...new Set(MACHINES.flatMap((machines) => machines.listMachinesOfPort?.(port) ?? []))];
}

export function isRecordedByManager(port: Port): boolean {
  return MACHINES.some((machines) => machines.isRecordedByManager?.(port));
}

/** Returns undefined unless a producer created the volume as a machine's disk. */
export function readDisk(volume: Volume): (Disk & { producer: string }) | undefined {
  for (const { readDisk: read, producer } of MACHINES) {
    const disk = read?.(volume);
    if (disk) return { ...disk, producer };
  }
  return undefined;
}

/** Older producers gave a root volume the name of its machine. */
export function isRootVolumeName(name: string, machine: string): boolean {
  return name === machine || MACHINES.some(({ nameRootVolume }) => nameRootVolume?.(machine) === name);
}
