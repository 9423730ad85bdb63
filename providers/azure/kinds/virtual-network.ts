import { idsAt, type Item, listAt, textsAt } from '../client/records.ts';
import { NETWORK_API, type ServiceLink, type Spec } from './shared/kind.ts';

const shared = { service: 'network', apiVersion: NETWORK_API };

/** The properties by which a subnet names what is attached to it. */
export const ATTACHMENTS = ['networkSecurityGroup', 'routeTable', 'natGateway'];

export const virtualNetwork: Spec = {
  ...shared,
  kind: 'virtual-network',
  type: 'Microsoft.Network/virtualNetworks',
  role: 'network',
  listing: 'always',
  needs: [
    'network-interface',
    'load-balancer',
    'scale-set',
    'private-endpoint',
    'private-dns-zone',
    'private-dns-link',
  ],
  describe: (item) => ({
    embedded: [...listAt(item, 'properties.subnets'), ...listAt(item, 'properties.virtualNetworkPeerings')],
  }),
};

function serviceLinksOf(item: Item): ServiceLink[] | undefined {
  const links = ['serviceAssociationLinks', 'resourceNavigationLinks']
    .flatMap((name) => listAt(item, `properties.${name}`))
    .flatMap((link) =>
      textsAt(link, 'id').map((id) => ({
        id,
        holder: textsAt(link, 'properties.link', 'properties.linkedResourceType')[0],
      })),
    );
  return links.length ? links : undefined;
}

export const subnet: Spec = {
  ...shared,
  kind: 'subnet',
  type: 'Microsoft.Network/virtualNetworks/subnets',
  nesting: 'automatic',
  describe: (item) => ({
    usedBy: idsAt(
      item,
      'properties.ipConfigurations',
      'properties.privateEndpoints',
      'properties.applicationGatewayIPConfigurations',
      'properties.ipConfigurationProfiles',
    ),
    serviceLinks: serviceLinksOf(item),
    attached: idsAt(item, ...ATTACHMENTS.map((name) => `properties.${name}`)),
  }),
};

export const peering: Spec = {
  ...shared,
  kind: 'peering',
  type: 'Microsoft.Network/virtualNetworks/virtualNetworkPeerings',
  nesting: 'automatic',
  describe: (item) => ({ remote: idsAt(item, 'properties.remoteVirtualNetwork')[0] }),
};
