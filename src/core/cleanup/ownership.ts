// Works out who owns what in a scan, with the help of what the clusters' Kubernetes APIs last said.
import { groupBy, type Resource } from '../../plugin/index.ts';
import { listControllerNames } from '../ask/records.ts';
import { findReferred } from '../ask/referred.ts';
import { type InventoryIndex, formatName, isMachine } from '../inventory.ts';
import { isDefaultName } from '../names/cluster-id.ts';
import type { Assignment } from '../ownership/owners.ts';
import { Ownership } from '../ownership/ownership.ts';
import { createMachineFinder } from '../prune/proof.ts';
import { References } from './references.ts';
import type { CleanupSubject } from './subject.ts';

/** Returns the scan's ownership, in which the cluster also owns what its recorded objects refer to. */
export function findCleanupOwnership(scan: InventoryIndex, subject: CleanupSubject): Ownership {
  const { cluster, keep, sharedNames, ignoresMachine } = subject;
  const resources = Array.from(scan.resources(), (one) =>
    isMachine(one) && ignoresMachine?.(one) ? { ...one, role: undefined } : one,
  );
  const plain = scan.with(resources);
  const aliases = subject.aliases.filter(
    (alias) => alias !== cluster && !isDefaultName(alias) && !sharedNames.has(alias),
  );
  const inCloud = new Ownership(plain, { cluster, isId: true, aliases, keep, assigned: assignNodes(plain, subject) });

  const referred = findReferred(
    inCloud,
    cluster,
    subject.referrers.map((referrer) => ({ ...referrer, isProved: true })),
  );
  addBySharedName(inCloud, subject, referred);
  const othersRefer = new References(subject.others.flatMap(({ referrers }) => referrers));
  for (const key of referred.keys()) {
    const resource = plain.get(key) as Resource;
    if (othersRefer.listById(resource).length || findOtherUser(inCloud, cluster, resource)) referred.delete(key);
  }
  const parts = addServiceParts(scan, inCloud, subject, referred);
  const inventory = parts.length ? plain.with([...resources, ...parts]) : plain;
  // A name that is another cluster's id is dropped, because it would otherwise refuse the whole plan.
  const usable = aliases.filter((alias) => !inCloud.names.findProofAgainstAlias(alias));
  const policy = { ...inCloud.policy, aliases: usable, referred };
  addAttachments(new Ownership(inventory, { ...policy, referred: new Map(referred) }), cluster, referred);
  return new Ownership(inventory, policy);
}

/** Whether a controller inside the cluster created the resource for a Service or an Ingress. */
export function isForService({ purpose, servesOnly, automatic }: Resource): boolean {
  return !automatic && (purpose?.type === 'service' || servesOnly !== undefined);
}

/** Whether this cleanup or the infrastructure provider deletes the load balancer, and so every attachment on it. */
export function isDeletedWhole(ownership: Ownership, cluster: string, host: Resource): boolean {
  return ownership.owns(cluster, host) && (isForService(host) || ownership.getAttribution(host)?.basis === 'marked');
}

/** Lists the resource and everything that the cloud deletes along with it, apart from resources in their own right. */
export function listWithChildren(inventory: InventoryIndex, parent: Resource): Resource[] {
  const family = new Set([parent]);
  for (const member of family) {
    for (const { from, link } of inventory.incoming(member))
      if (link.relation === 'dies-with' && (from.automatic || from.host !== undefined)) family.add(from);
  }
  return [...family];
}

/**
 * Gives each recorded Node's machine, and its ports, to that Node's cluster. Cluster API tags no VM on vSphere, and on
 * OpenStack it writes a name that clusters in several namespaces can share.
 */
function assignNodes(inventory: InventoryIndex, subject: CleanupSubject): Map<string, Assignment> {
  const findMachine = createMachineFinder(inventory);
  const assigned = new Map<string, Assignment>();
  // The cluster's own Nodes come last, so that no other record can hide one of them.
  for (const owner of [...subject.others, subject]) {
    const assignment = { cluster: owner === subject ? subject.cluster : owner.label, evidence: 'it is a Node' };
    for (const machine of owner.nodes.flatMap((providerId) => findMachine({ providerId }) ?? [])) {
      const ports = inventory.listKeptWith(machine).filter(({ purpose }) => purpose?.type === 'machine-part');
      for (const { key } of [machine, ...ports]) assigned.set(key, assignment);
    }
  }
  return assigned;
}

/** A name that other clusters use too counts only for a load balancer on the cluster's own network, and its address. */
function addBySharedName(ownership: Ownership, subject: CleanupSubject, referred: Map<string, string>): void {
  const { inventory } = ownership;
  const { cluster, aliases } = subject;
  const named = [...inventory.resources()].filter((resource) => {
    const [name = '', second] = listControllerNames(resource);
    const isOnlyName = second === undefined && aliases.includes(name) && !ownership.names.isId(name);
    return isOnlyName && isForService(resource) && resource.host === undefined && !ownership.owns(cluster, resource);
  });
  for (const resource of named.filter(({ endpoint }) => endpoint)) {
    const network = inventory.listNeighbours(resource).find((one) => one.role === 'network');
    if (network && ownership.owns(cluster, network) && !referred.has(resource.key))
      referred.set(
        resource.key,
        `it has the name that the cluster's controllers use, and is on ${formatName(network)}`,
      );
  }
  for (const { key, purpose } of named) {
    const parent = inventory.get(purpose?.partOf ?? '');
    if (parent && referred.has(parent.key) && !referred.has(key))
      referred.set(key, `a controller created it for ${formatName(parent)}`);
  }
}

/** Finds a machine of another cluster that has adopted the volume. */
function findOtherUser(ownership: Ownership, cluster: string, resource: Resource): Resource | undefined {
  if (!resource.holdsData) return undefined;
  const machines = ownership.inventory.listAttachedMachines(resource);
  return machines.find((machine) => ownership.getAttribution(machine) && !ownership.owns(cluster, machine));
}

/**
 * Handles the load balancers that Services share. One that exists only for this cluster's Services is added to
 * `referred` as a whole. For one that belongs to somebody else, this adds and returns those Services' attachments.
 */
function addServiceParts(
  scan: InventoryIndex,
  inCloud: Ownership,
  { cluster, referrers }: CleanupSubject,
  referred: Map<string, string>,
): Resource[] {
  const references = new References(referrers);
  const parts = [...scan.addServiceParts().resources()].filter((one) => one.host !== undefined && isForService(one));
  const added: Resource[] = [];
  for (const [hostKey = '', onHost] of groupBy(parts, ({ host }) => host)) {
    const host = inCloud.inventory.get(hostKey);
    if (!host || referred.has(hostKey) || isDeletedWhole(inCloud, cluster, host)) continue;
    const matches = onHost.flatMap((part) => {
      const referrer = references.findForPart(part, host);
      return referrer ? { part, evidence: `a controller created it for the cluster's ${referrer.object}` } : [];
    });
    if (matches.length && matches.length === host.servesOnly?.length) {
      referred.set(hostKey, "a controller created it, and it serves only the cluster's Services");
      continue;
    }
    for (const { part, evidence } of matches) referred.set(part.key, evidence);
    added.push(...matches.flatMap(({ part }) => (scan.get(part.key) ? [] : part)));
  }
  return added;
}

/**
 * Adds the attachments that are deleted with a Service's resource, such as the binding of its address. One that names
 * another cluster is left out, and so blocks that resource.
 */
function addAttachments(ownership: Ownership, cluster: string, referred: Map<string, string>): void {
  for (const parent of ownership.listMembers(cluster).filter(isForService)) {
    const names = listControllerNames(parent);
    for (const child of listWithChildren(ownership.inventory, parent)) {
      if (child.automatic || ownership.owns(cluster, child)) continue;
      if (child.claims.every((claim) => names.includes(claim.cluster)))
        referred.set(child.key, `it is deleted along with ${formatName(parent)}`);
    }
  }
}
