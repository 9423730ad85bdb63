import { resourceKey } from '../../../src/plugin/index.ts';
import { parentIdOf, typeOf } from '../client/ids.ts';
import type { Item } from '../client/records.ts';
import { availabilitySet } from './availability-set.ts';
import { disk, snapshot } from './disk.ts';
import { dnsRecord, dnsZone, privateDnsLink, privateDnsRecord, privateDnsZone } from './dns.ts';
import { eventTopic } from './event-topic.ts';
import { gallery, galleryImage, galleryImageVersion, image } from './gallery.ts';
import { managedIdentity, roleAssignment } from './identity.ts';
import { loadBalancer } from './load-balancer.ts';
import { networkInterface } from './network-interface.ts';
import { consumersOf, privateEndpoint, privateLinkService } from './private-link.ts';
import { publicIp } from './public-ip.ts';
import { resourceGroup } from './resource-group.ts';
import { scaleSet } from './scale-set.ts';
import type { ChildListing, Facts, Spec } from './shared/kind.ts';
import { storageAccount } from './storage-account.ts';
import { natGateway, routeTable, securityGroup } from './subnet-attachments.ts';
import { machineExtension, virtualMachine } from './virtual-machine.ts';
import { peering, subnet, virtualNetwork } from './virtual-network.ts';

const DATA_SERVICES =
  /^microsoft\.(sql|dbfor\w+|documentdb|cache|keyvault|netapp|containerregistry|recoveryservices)\//;

/** Any other type, which goes by the generic delete. */
export const otherResource: Spec = {
  kind: 'resource',
  type: '',
  service: 'resources',
  nesting: 'cascades',
  describe: ({ id }) => ({ traits: { holdsData: DATA_SERVICES.test(typeOf(id)) } }),
};

export const SPECS: readonly Spec[] = [
  resourceGroup,
  virtualMachine,
  machineExtension,
  scaleSet,
  availabilitySet,
  disk,
  snapshot,
  gallery,
  galleryImage,
  galleryImageVersion,
  image,
  networkInterface,
  publicIp,
  loadBalancer,
  virtualNetwork,
  subnet,
  peering,
  securityGroup,
  routeTable,
  natGateway,
  privateEndpoint,
  privateLinkService,
  dnsZone,
  dnsRecord,
  privateDnsZone,
  privateDnsRecord,
  privateDnsLink,
  storageAccount,
  eventTopic,
  managedIdentity,
  roleAssignment,
  otherResource,
];

const BY_TYPE = new Map(SPECS.map((spec) => [spec.type.toLowerCase(), spec]));

export function specOf(id: string): Spec {
  const type = typeOf(id);
  return BY_TYPE.get(type) ?? BY_TYPE.get(type.replace(/\/[^/]+$/, '/*')) ?? otherResource;
}

export function factsOf(item: Item): Facts {
  const spec = specOf(item.id);
  const facts = spec.describe?.(item) ?? {};
  const consumers = consumersOf(item, spec);
  return consumers.length ? { ...facts, usedBy: [...(facts.usedBy ?? []), ...consumers] } : facts;
}

export function keyOf(id: string): string {
  return resourceKey(specOf(id).kind, id.toLowerCase());
}

/** The resource that a reference stands for: an interface's for its IP configuration, a scale set's for its machine. */
export function resourceIdOf(reference: string): string {
  let id = reference;
  for (let parent = parentIdOf(id); parent && specOf(id) === otherResource; parent = parentIdOf(id)) id = parent;
  return id;
}

export function childSpecsOf({ kind }: Spec): ({ spec: Spec } & ChildListing)[] {
  return SPECS.flatMap((spec) =>
    typeof spec.listing === 'object' && spec.listing.under === kind ? [{ spec, ...spec.listing }] : [],
  );
}

/** What a gap calls the listing of a kind. */
export function scopeOf(kind: string): string {
  return `${kind.replace(/y$/, (y) => (kind.endsWith('way') ? y : 'ie'))}s`;
}
