// A purge also deletes resources that no cluster owns. This file adds what only matters for those.
import type { ScanRequest } from 'cloudreap/plugin';
import { isSameId, parseGroupId, parseName } from '../client/ids.ts';
import { disk } from '../kinds/disk.ts';
import { dnsRecord } from '../kinds/dns-record.ts';
import { dnsZone } from '../kinds/dns-zone.ts';
import { galleryImageVersion } from '../kinds/gallery-image-version.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { peering } from '../kinds/peering.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { roleAssignment } from '../kinds/role-assignment.ts';
import { isZoneApex } from '../kinds/shared/dns.ts';
import { toKey } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import type { Attachment } from './attachments.ts';
import {
  type Draft,
  type Drafts,
  findParent,
  findReferenced,
  groupChildrenByParent,
  isInManagedGroup,
} from './drafts.ts';
import { isManagedCluster } from './managed-clusters.ts';
import { EVERY_LISTING } from './scopes.ts';

/** Whether the resource is, or is in, a resource group that a purge names. */
export function isPurged({ resource }: Draft, { purge }: Pick<ScanRequest, 'purge'>): boolean {
  const groupId = purge && parseGroupId(resource.id);
  return groupId !== undefined && (purge?.covers(parseName(groupId)) ?? false);
}

/** A role assignment belongs with its principal, wherever it grants access. */
export function addLocations(drafts: Drafts): void {
  for (const draft of drafts.values()) {
    const { resource, kind, group } = draft;
    if (kind === resourceGroup) resource.location = resource.name;
    else if (kind !== roleAssignment) resource.locatedIn = findParent(drafts, draft)?.resource.key ?? group;
  }
}

/** `loginId` is the object id of the principal that has logged in, if its token shows that. */
export function addPurgeFacts(drafts: Drafts, request: Pick<ScanRequest, 'purge'>, loginId: string | undefined): void {
  const versions = groupChildrenByParent(drafts, galleryImageVersion);
  const records = groupChildrenByParent(drafts, dnsRecord);
  for (const draft of drafts.values()) {
    const { resource, kind, facts, owners } = draft;
    // A scale set that names an image without a version boots each new machine from the latest one.
    for (const version of (facts.uses ?? []).flatMap((id) => versions.get(toKey(id)) ?? []))
      link(resource, 'keeps', version.resource);
    for (const identity of (facts.identities ?? []).flatMap((id) => findReferenced(drafts, id) ?? []))
      link(resource, 'keeps', identity.resource);
    const remote = findReferenced(drafts, facts.remote);
    // Azure deletes a network that has a peering, and the network at the other end silently loses its connection.
    if (kind === peering && remote) link(resource, 'keeps', remote.resource);
    if (!isPurged(draft, request) || kind === roleAssignment) continue;
    if (facts.remote !== undefined && !remote) {
      const parent = findParent(drafts, draft) ?? draft;
      const exemption = {
        reason: `is connected to the network ${parseName(facts.remote)}, which this login cannot see`,
        remedy: 'remove that peering or link to have it deleted',
      };
      for (const one of [draft, parent]) one.resource.exemption = exemption;
    }
    if (loginId !== undefined && isSameId(facts.principalId, loginId))
      resource.exemption = { reason: 'is the identity that cloudreap has logged in with' };
    // Without its machine, an OS disk is data like any other disk.
    if (kind === disk && !owners.length && resource.purpose?.partOf === undefined) resource.holdsData = true;
    // A public zone's records were written by people or by controllers anywhere, and cannot be created again.
    if (kind === dnsZone && !owners.length)
      resource.holdsData = records.get(resource.key)?.some((record) => !isZoneApex(record.resource.id));
    // cloudreap knows neither what a resource of another type stores, nor what uses it.
    if (kind === otherResource && !owners.length && !isManagedCluster(draft)) {
      resource.holdsData = true;
      resource.needs = [...(resource.needs ?? []), ...EVERY_LISTING];
    }
  }
}

/** A kept subnet keeps its security group, route table and NAT gateway, unless those are a cluster's. */
export function keepWithSubnets(drafts: Drafts, associations: readonly Attachment[]): void {
  for (const association of associations) {
    const subnet = drafts.get(association.host ?? '');
    const attached = findReferenced(drafts, association.data.attachedId);
    if (subnet && attached && !attached.owners.length && !isInManagedGroup(drafts, attached))
      link(subnet.resource, 'keeps', association, { sameCluster: true });
  }
}
