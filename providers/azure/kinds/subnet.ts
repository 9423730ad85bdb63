import { type ArmRecord, idsAt, listAt, textsAt } from '../client/records.ts';
import type { ServiceLink } from '../facts.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

/** The properties by which a subnet names what is attached to it. */
export const ATTACHMENTS = ['networkSecurityGroup', 'routeTable', 'natGateway'];

function serviceLinksOf(record: ArmRecord): ServiceLink[] | undefined {
  const links = ['serviceAssociationLinks', 'resourceNavigationLinks']
    .flatMap((name) => listAt(record, `properties.${name}`))
    .flatMap((link) =>
      textsAt(link, 'id').map((id) => ({
        id,
        holder: textsAt(link, 'properties.link', 'properties.linkedResourceType')[0],
      })),
    );
  return links.length ? links : undefined;
}

export const subnet: AzureKind = {
  ...NETWORK_API,
  name: 'subnet',
  type: 'Microsoft.Network/virtualNetworks/subnets',
  nesting: 'automatic',
  describe: (record) => ({
    usedBy: idsAt(
      record,
      'properties.ipConfigurations',
      'properties.privateEndpoints',
      'properties.applicationGatewayIPConfigurations',
      'properties.ipConfigurationProfiles',
    ),
    serviceLinks: serviceLinksOf(record),
    attached: idsAt(record, ...ATTACHMENTS.map((name) => `properties.${name}`)),
  }),
};
