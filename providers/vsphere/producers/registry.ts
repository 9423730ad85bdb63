// This file combines the rules of all producers, so that kinds and scans need not know any single one.
import { type Claim, claimsByName, copyWith, type SignOfLife } from 'cloudreap/plugin';
import type { Entity, Group, Machine, Rule } from '../client/inventory.ts';
import type { Volume } from '../client/volumes.ts';
import * as all from './index.ts';
import type { Producer, ScanView } from './producer.ts';

const PRODUCERS: readonly Producer[] = Object.values(all);

/** A scan asks about every VM, so each question goes only to the producers that can answer it. */
function listWith(member: keyof Producer): Producer[] {
  return PRODUCERS.filter((producer) => producer[member] !== undefined);
}

const NAMING_VMS = listWith('fitsVmName');
const RECOGNISING_VMS = listWith('hasMadeVm');
const CLAIMING_VOLUMES = listWith('claimVolume');
const CATEGORY_PREFIXES = PRODUCERS.flatMap(({ categoryPrefix }) => categoryPrefix ?? []);
const IMAGE_NAMES = PRODUCERS.flatMap(({ imageName }) => imageName ?? []);
const CONTROL_PLANE_NAMES = PRODUCERS.flatMap(({ controlPlaneName }) => controlPlaneName ?? []);

/** The id in the name of a category that could hold a cluster's ownership tag. */
export function readCategoryName(name: string): string | undefined {
  const prefix = CATEGORY_PREFIXES.find((one) => name.startsWith(one));
  return prefix === undefined ? undefined : name.slice(prefix.length);
}

/**
 * Names the category of the tag that a repair attaches to an untagged VM. It belongs to the producer that names VMs.
 */
export function nameCategory(cluster: string): string {
  return `${NAMING_VMS.find(({ categoryPrefix }) => categoryPrefix)?.categoryPrefix}${cluster}`;
}

export function readPolicyName(name: string): { cluster: string; producer: string } | undefined {
  for (const { name: producer, policyPrefix } of PRODUCERS) {
    if (policyPrefix && name.startsWith(policyPrefix)) return { cluster: name.slice(policyPrefix.length), producer };
  }
  return undefined;
}

function findMakerOfVm(name: string, machine: Machine): Producer | undefined {
  return RECOGNISING_VMS.find((producer) => producer.hasMadeVm?.(name, machine));
}

function findNamer(rest: string, machine: Machine): Producer | undefined {
  return NAMING_VMS.find((producer) => producer.fitsVmName?.(rest, machine));
}

/** One claim for each id that the VM's name fits, with the longest id last. */
export function claimVmByName(name: string, machine: Machine): Claim[] {
  if (findMakerOfVm(name, machine)) return [];
  const claims = claimsByName(name, (rest) => findNamer(rest, machine) !== undefined);
  return claims.map((claim) => copyWith(claim, { nameKind: 'id' }));
}

export interface VmTraits {
  /** The name of the producer that probably created the VM. */
  producer?: string;
  isImage: boolean;
  isControlPlane: boolean;
  /** Whether the VM belongs to vSphere itself, and so cannot be a node. */
  isSystem: boolean;
}

export function readVmTraits(name: string, machine: Machine, claims: readonly Claim[]): VmTraits {
  const byName = claims.findLast(({ strength }) => strength === 'name');
  const maker = byName ? findNamer(name.slice(byName.cluster.length + 1), machine) : findMakerOfVm(name, machine);
  return {
    producer: maker?.name,
    isImage: machine.isTemplate || IMAGE_NAMES.some((pattern) => pattern.test(name)),
    isControlPlane: CONTROL_PLANE_NAMES.some((pattern) => pattern.test(name)),
    isSystem: maker?.makesSystemVms ?? false,
  };
}

export function findUntaggedNodes(scan: ScanView): Map<string, Claim> {
  return new Map(PRODUCERS.flatMap((producer) => [...(producer.findUntaggedNodes?.(scan) ?? [])]));
}

export function claimDrsEntry(entry: Group | Rule, hostCluster: Entity, scan: ScanView): Claim[] {
  return PRODUCERS.flatMap((producer) => producer.claimDrsEntry?.(entry, hostCluster, scan) ?? []);
}

export function claimVolume(volume: Volume): Claim[] {
  return CLAIMING_VOLUMES.flatMap((producer) => producer.claimVolume?.(volume) ?? []);
}

/** CNS does not say which program registered a volume, so these traits apply to every volume that it lists. */
export const VOLUME_TRAITS = {
  producer: CLAIMING_VOLUMES[0]?.name,
  tagHazard: PRODUCERS.find(({ tagHazard }) => tagHazard?.volume)?.tagHazard?.volume,
};

export function mayBeVolumeIdOf(cnsId: string, cluster: string): boolean {
  return PRODUCERS.some((producer) => producer.mayBeVolumeIdOf?.(cnsId, cluster));
}

/** The name of the producer that made a plain disk file as a Kubernetes volume. */
export function findMakerOfFile(file: string): string | undefined {
  return PRODUCERS.find(({ volumeFile }) => volumeFile?.test(file))?.name;
}

/** Returns the signs of life by volume id. If a volume has several, a current one wins. */
export function findSignsOfLife(scan: ScanView): Map<string, SignOfLife> {
  const signs = new Map<string, SignOfLife>();
  for (const producer of PRODUCERS) {
    for (const [id, sign] of producer.findSignsOfLife?.(scan) ?? []) if (!signs.get(id)?.isCurrent) signs.set(id, sign);
  }
  return signs;
}
