// Matches names against the naming patterns of all the producers.
import { producers } from '../producers/index.ts';

function findMatch(name: string, patterns: readonly (RegExp | undefined)[]): RegExpExecArray | undefined {
  for (const pattern of patterns) {
    const match = pattern?.exec(name);
    if (match) return match;
  }
  return undefined;
}

const MACHINE_PART_NAMES = [...new Set(producers.map(({ machinePartNames }) => machinePartNames))];
const SERVICE_NAME_STARTS = producers.flatMap(({ serviceNameStart }) => serviceNameStart ?? []);
const GROUP_NAMES = producers.flatMap(({ groupName }) => groupName ?? []);

/** Whether only this cluster's own controllers would give this name to such a resource in the cluster's group. */
export function isNamedFor(kind: string, name: string, cluster: string): boolean {
  return producers.some((producer) => producer.isNamedFor?.[kind]?.(name, cluster));
}

/** Finds the machine that a disk or a network interface is named after. */
export function findMachineIn(kind: string, name: string): string | undefined {
  const patterns = MACHINE_PART_NAMES.map((byKind) => byKind?.[kind]);
  return findMatch(name, patterns)?.[1];
}

/** Finds the prefix that identifies a Service in the name of a front end, rule or probe. */
export function findServiceIn(name: string): string | undefined {
  return findMatch(name, SERVICE_NAME_STARTS)?.[0];
}

/** Finds the cluster that a resource group seems to be named after. */
export function findClusterInGroupName(name: string): string | undefined {
  return findMatch(name.toLowerCase(), GROUP_NAMES)?.[1];
}

export function isDomainOf(domain: string, cluster: string): boolean {
  return producers.some((producer) => producer.isDomainOf?.(domain, cluster));
}

export function isApiHostOf(host: string, cluster: string): boolean {
  return producers.some((producer) => producer.isApiHostOf?.(host, cluster));
}

/** A cluster that `--resource-group` did not pick is called `<name>@<its group>`. This returns the name alone. */
export function stripGroupSuffix(cluster: string): string {
  return cluster.replace(/@.*/, '');
}

/** Lists a name and its parent domains. For `a.b.c`, these are `a.b.c`, `b.c` and `c`. */
export function listDomains(name: string): string[] {
  return name.split('.').map((_, index, labels) => labels.slice(index).join('.'));
}
