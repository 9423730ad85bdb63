// Whether a machine's part still has the name that its producer gave it. People rename what they want to keep.
// Cluster API, whose code OpenShift's machine API shares, names a port `<machine>-<index>` or `<machine>-<nameSuffix>`,
// and a root volume `<machine>-root`:
// https://github.com/kubernetes-sigs/cluster-api-provider-openstack/blob/02a3173/pkg/cloud/services/compute/instance.go
import type { Port, Server, Trunk } from '../client/records.ts';
import { clusterApiName, tagClaims } from '../marks/claims.ts';
import type { Derivation, Listings } from './listings.ts';
import { isInstallersPort } from './machines.ts';
import { portsOfDevice } from './topology.ts';

/** The ending that Kubernetes generates for a Machine's name. */
const GENERATED_ENDING = /-[bcdfghjklmnpqrstvwxz2456789]{5}$/;
const KUBERNETES_NAME = /^[a-z0-9.-]+$/;
const INSTALLERS_TRUNK = /-(master|worker)-trunk-\d+$/;

/** A `nameSuffix` can be any text, so it counts only if a running server's port has it too. */
const suffixesInUse: Derivation<Set<string>> = (listings) => {
  const suffixes = new Set<string>();
  for (const { id, name, status } of listings.all('server')) {
    if (!name || status !== 'ACTIVE') continue;
    for (const port of portsOfDevice(listings, id))
      if (port.name && `${port.name}-`.startsWith(`${name}-`)) suffixes.add(port.name.slice(name.length));
  }
  return suffixes;
};

/** With its server, this also tells whether the server was renamed. */
export function isPortRenamed(listings: Listings, port: Port, server?: Server): boolean {
  const name = port.name ?? '';
  // Release 0.10 put the namespace before the name of the bastion's port, and not before the bastion's.
  if (isInstallersPort(port) || name.replace(/-\d+$/, '') === `${clusterApiName(port)}-bastion`) return false;
  const suffixes = listings.derive(suffixesInUse);
  const cuts = [...[...name.matchAll(/-/g)].map(({ index }) => index), name.length];
  return !cuts.some((cut) => {
    const machine = name.slice(0, cut);
    const suffix = name.slice(cut);
    // Old releases added no suffix.
    const isProducers = suffix ? /^-\d+$/.test(suffix) || suffixes.has(suffix) : GENERATED_ENDING.test(machine);
    return isProducers && isMachineName(machine, port) && (!server || server.name === machine);
  });
}

/** A machine's name nearly always starts with its cluster's. One that does not must at least look generated. */
function isMachineName(machine: string, port: Port): boolean {
  if (!KUBERNETES_NAME.test(machine)) return false;
  const described = clusterApiName(port);
  const ids = tagClaims([...(port.tags ?? []), described ?? '']).map(({ cluster }) => cluster);
  const cluster = [...ids, described].find((name) => name && machine.includes(`${name}-`));
  return cluster === undefined ? GENERATED_ENDING.test(machine) : machine.startsWith(`${cluster}-`);
}

/** A trunk has the name of its port or, in old releases, of its machine. */
export function isTrunkRenamed({ name }: Trunk, parent: Port | undefined): boolean {
  if (!name || !parent?.name) return false;
  return !`${parent.name}-`.startsWith(`${name}-`) && !INSTALLERS_TRUNK.test(name);
}
