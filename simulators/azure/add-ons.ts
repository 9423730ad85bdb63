// What drivers, backup tools and other services put beside a cluster. Each function gives the ids of what it made.
import type { AzureCloud } from './cloud.ts';
import { type Group, ref } from './parts.ts';
import type { Json } from './store.ts';

const PARTNER = '/subscriptions/7e57ab1e-0000-4000-8000-00000000000f/resourceGroups/partner';

const parseName = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

function amend(cloud: AzureCloud, id: string, properties: Json): string {
  const body = cloud.get(id)?.body;
  return cloud.add(id, { ...body, properties: { ...body?.properties, ...properties } });
}

/** The file CSI driver tags the account, and nothing else. */
export function addPrivateShare(
  group: Group,
  network: string,
  subnet: string,
): Record<'account' | 'nic' | 'endpoint' | 'zone' | 'link' | 'record', string> {
  const name = 'f0a1b2c3d4e5f60718293a4';
  const account = group.add(`Storage/storageAccounts/${name}`, { 'k8s-azure-created-by': 'azure' });
  const nic = group.add(`Network/networkInterfaces/${name}-pvtendpoint.nic.1`, undefined, {
    ipConfigurations: [{ properties: { subnet: ref(subnet) } }],
  });
  const endpoint = group.add(`Network/privateEndpoints/${name}-pvtendpoint`, undefined, {
    subnet: ref(subnet),
    networkInterfaces: [ref(nic)],
    privateLinkServiceConnections: [{ properties: { privateLinkServiceId: account } }],
  });
  const zone = group.add('Network/privateDnsZones/privatelink.file.core.windows.net');
  const link = group.child(zone, `virtualNetworkLinks/${parseName(network)}-vnetlink`, {
    virtualNetwork: ref(network),
  });
  return { account, nic, endpoint, zone, link, record: group.record(zone, name, '10.0.128.9') };
}

/** Velero copies the disk's tags, and adds its own. */
export function addVeleroSnapshot(cloud: AzureCloud, group: Group, disk: string): string {
  return group.add(`Compute/snapshots/backup-of-${parseName(disk)}`, {
    ...cloud.get(disk)?.body.tags,
    'velero.io-backup': 'nightly',
  });
}

/**
 * The simulated topic outlives its source. Azure may or may not delete it, and this is the harder case for cloudreap.
 */
export function addEventTopic(group: Group, source: string): string {
  return group.add(`EventGrid/systemTopics/${parseName(source)}-events`, undefined, { source });
}

export function addServiceLink(cloud: AzureCloud, subnet: string): string {
  const properties = { linkedResourceType: 'Microsoft.Web/serverfarms' };
  return amend(cloud, subnet, {
    serviceAssociationLinks: [{ id: `${subnet}/serviceAssociationLinks/AppServiceLink`, properties }],
  });
}

/** Connects a private endpoint of another subscription. */
export function connectPartner(cloud: AzureCloud, target: string): string {
  const privateEndpoint = ref(`${PARTNER}/providers/Microsoft.Network/privateEndpoints/partner-endpoint`);
  const properties = { privateEndpoint, privateLinkServiceConnectionState: { status: 'Approved' } };
  return amend(cloud, target, { privateEndpointConnections: [{ properties }] });
}
