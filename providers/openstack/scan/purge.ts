// A purge also deletes resources that no cluster owns. This file adds what only matters for those: who else may use
// them, and the dependencies that OpenStack itself does not enforce.
import { type Exemption, isRecord, type Link, parseJson, type Resource } from 'cloudreap/plugin';
import { type Image, type Network, readProjectId, type RecordSet } from '../client/records.ts';
import { findPortsAnsweringFor } from '../kinds/port.ts';
import { linkFrom, linkTo, type OpenStackKind, requireListings } from '../kinds/shared/kind.ts';
import { findPublisher, listFloatingIpKeys } from './dns-targets.ts';
import type { Derivation, Listings } from './listings.ts';
import { readVipLoadBalancerId } from './octavia-ports.ts';
import {
  listForeignGateways,
  listImageSharings,
  listRbacSharings,
  namesOtherProject,
  SHARED,
  type Sharing,
} from './sharing.ts';
import { isOfferedToOthers } from './topology.ts';

declare module '../client/records.ts' {
  interface Records {
    'rbac-policy': Sharing;
    'foreign-gateway': Sharing;
    'image-member': Sharing;
  }
}

export const PURGE_LISTINGS: readonly Pick<OpenStackKind, 'service' | 'lists' | 'ifRefused' | 'reusesListing'>[] = [
  { service: 'network', lists: { 'rbac-policy': listRbacSharings, 'foreign-gateway': listForeignGateways } },
  { service: 'image', lists: { 'image-member': listImageSharings } },
];

/** The facts to set on a resource. `moreLinks` and `needs` are added to those that it has. */
type Addition = Partial<Resource> & { moreLinks?: Link[] };

const hasLoadBalancer: Derivation<boolean> = (listings) =>
  listings.all('port').some((port) => readVipLoadBalancerId(port) !== undefined);

/**
 * Cinder keeps the key of an encrypted volume in the project's Barbican, and so it does for that volume's backups and
 * images. It does not say which key, and deletes the key itself along with the volume.
 * See `create_encryption_key` in https://github.com/openstack/cinder/blob/master/cinder/volume/volume_utils.py
 */
const mayHaveEncryptedData: Derivation<boolean> = (listings) =>
  listings.all('volume').some(({ encrypted }) => encrypted) ||
  listings.all('backup').length > 0 ||
  listings.all('image').some((image) => 'cinder_encryption_key_id' in image);

const ADDITIONS: Readonly<Record<string, (listings: Listings, resource: Resource) => Addition>> = {
  network: (listings, { id }) => describeNeutronSharing(listings, id, listings.get('network', id)),
  'subnet-pool': (listings, { id }) => describeNeutronSharing(listings, id, listings.get('subnet-pool', id)),
  'security-group': (listings, { id, name }) =>
    name === 'default'
      ? { exemption: { reason: "is the project's default security group" } }
      : describeNeutronSharing(listings, id, listings.get('security-group', id)),
  'router-interface': (listings, { id }) => ({
    exemption: listings.get('foreign-gateway', id)?.exemption,
    needs: requireListings({ 'foreign-gateway': true }),
  }),
  // An unbound port often reserves a virtual address, which keepalived moves between servers.
  port: (listings, { id, key }) => {
    const port = listings.get('port', id);
    const users = port && !port.device_id ? findPortsAnsweringFor(listings, port).map((user) => user.id) : [];
    return { moreLinks: linkFrom('port', users, 'keeps', key) };
  },
  // A load balancer that is kept also keeps the servers behind it.
  server: (listings) => {
    const isNeeded = listings.derive(hasLoadBalancer);
    return { needs: requireListings({ 'load-balancer': isNeeded, member: isNeeded }) };
  },
  'load-balancer': (listings, { id }) => {
    const isOwn = readProjectId(listings.get('load-balancer', id) ?? { id }) === listings.projectId;
    return isOwn ? { needs: requireListings({ member: true }) } : { userTags: 'ignored' };
  },
  image: (listings, { id, key }) => describeImage(listings, listings.get('image', id) as Image, key),
  snapshot: () => ({ needs: requireListings({ image: true, volume: true }) }),
  backup: (listings, { id }) => ({ moreLinks: linkTo('uses', 'container', [listings.get('backup', id)?.container]) }),
  share: (listings, { id }) => ({ exemption: listings.get('share', id)?.is_public ? SHARED : undefined }),
  // Swift's clients and its S3 API store the pieces of a large object in a second container.
  container: (listings, { id }) => ({
    exemption: namesOtherProject(listings.get('container', id)?.acl, listings.projectId) ? SHARED : undefined,
    moreLinks: linkTo('keeps', 'container', [`${id}_segments`, `${id}+segments`]),
    needs: requireListings({ backup: true, container: true }),
  }),
  // Its records were written by people or by controllers anywhere, and cannot be created again from the project.
  'dns-zone': (listings, { id }) => ({
    holdsData: true,
    exemption: listings.get('dns-zone', id)?.shared ? SHARED : undefined,
  }),
  stack: describeStack,
  'dns-record': describeRecord,
  'volume-transfer': () => ({
    exemption: {
      reason: 'offers a volume to another project',
      remedy: 'delete the transfer to have the volume deleted',
    },
  }),
  'key-pair': describeUsersOwn,
  'application-credential': describeUsersOwn,
  // A key cannot be created again, and whatever it has encrypted is lost with it.
  secret: (listings, { id, purpose }) => {
    const isKey = listings.get('secret', id)?.secret_type === 'symmetric';
    const exemption: Exemption = {
      reason: 'may be the key of an encrypted volume, backup or image',
      remedy: 'run again once those are deleted',
    };
    return {
      holdsData: purpose === undefined,
      exemption: isKey && listings.derive(mayHaveEncryptedData) ? exemption : undefined,
      needs: requireListings({ volume: isKey, backup: isKey, image: isKey }),
    };
  },
};

export function addPurgeFacts(listings: Listings, resource: Resource): Resource {
  const addition = ADDITIONS[resource.kind]?.(listings, resource);
  if (!addition) return resource;
  const { links = resource.links, moreLinks = [], needs = [], ...facts } = addition;
  return { ...resource, ...facts, links: [...links, ...moreLinks], needs: [...(resource.needs ?? []), ...needs] };
}

/** Without its claims, such a resource is kept even if the purge deletes the cluster that it was created for. */
function describeUsersOwn(_listings: Listings, { container }: Resource): Addition {
  const exemption = { reason: "belongs to the login's user, and not to the project" };
  return container ? { exemption } : { exemption, claims: [], inherits: [] };
}

/**
 * A record is part of its zone, and keeps the floating IPs that it points at, since anybody may get an address that has
 * been released. A record that Neutron has published is deleted with its port or floating IP instead.
 */
function describeRecord(listings: Listings, { id, producer, links }: Resource): Addition {
  const record = listings.get('dns-record', id) as RecordSet;
  if (producer === 'neutron')
    return {
      purgedWith: findPublisher(listings, record),
      links: links.map((link) => (link.relation === 'dies-with' ? { ...link, optional: true } : link)),
    };
  const addresses = listFloatingIpKeys(listings, record);
  return {
    moreLinks: addresses.flatMap((to): Link[] =>
      to.startsWith('floating-ip/') ? [{ relation: 'keeps', to, sameCluster: true }] : [],
    ),
  };
}

/** Deleting a stack detaches the volumes that it has attached, even if neither end is one of its parts. */
function describeStack(listings: Listings, { id, key }: Resource): Addition {
  const volumes = (listings.get('stack', id)?.parts ?? []).flatMap(({ type, fate, physicalId }) =>
    type === 'OS::Cinder::VolumeAttachment' && fate !== 'retained' ? physicalId : [],
  );
  const attachments = volumes.flatMap((volume) => listings.get('volume', volume)?.attachments ?? []);
  const servers = attachments.map(({ server_id }) => server_id);
  return { moreLinks: linkFrom('server', servers, 'keeps', key), needs: requireListings({ volume: volumes.length }) };
}

function describeNeutronSharing(listings: Listings, id: string, record: Network | undefined): Addition {
  return {
    exemption: listings.get('rbac-policy', id)?.exemption ?? (isOfferedToOthers(record) ? SHARED : undefined),
    needs: requireListings({ 'rbac-policy': true }),
  };
}

/**
 * The snapshot of a server is an image. If the server boots from a volume, the image is empty and only refers to
 * volume snapshots. A shelved server's disk is such an image too.
 * See `snapshot_volume_backed` and `shelve` in https://github.com/openstack/nova/blob/master/nova/compute/api.py
 */
function describeImage(listings: Listings, image: Image, key: string): Addition {
  const server = listings.get('server', image.instance_uuid);
  const mapping = parseJson(image.block_device_mapping ?? '[]');
  const snapshots = (Array.isArray(mapping) ? mapping : []).flatMap((disk: unknown) =>
    isRecord(disk) && typeof disk.snapshot_id === 'string' ? disk.snapshot_id : [],
  );
  const shelved = server?.status?.startsWith('SHELVED') ? [server.id] : [];
  return {
    exemption: listings.get('image-member', image.id)?.exemption,
    holdsData: image.image_type === 'snapshot' || image.image_type === 'backup' || snapshots.length > 0,
    moreLinks: [
      ...linkTo('uses', 'snapshot', snapshots),
      ...linkTo('uses', 'image', [image.kernel_id, image.ramdisk_id]),
      ...linkFrom('server', shelved, 'uses', key),
    ],
    needs: requireListings({ 'image-member': true }),
  };
}
