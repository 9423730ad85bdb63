import { type ArmRecord, getIds, getTexts, getValues } from '../client/records.ts';
import type { ServiceLink } from '../facts.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

/** The properties by which a subnet names what is attached to it. */
export const ASSOCIATION_PROPERTIES = ['networkSecurityGroup', 'routeTable', 'natGateway'];

function readServiceLinks(record: ArmRecord): ServiceLink[] | undefined {
  const links = ['serviceAssociationLinks', 'resourceNavigationLinks']
    .flatMap((name) => getValues(record, `properties.${name}`))
    .flatMap((link) =>
      getTexts(link, 'id').map((id) => ({
        id,
        user: getTexts(link, 'properties.link', 'properties.linkedResourceType')[0],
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
    usedBy: getIds(
      record,
      'properties.ipConfigurations',
      'properties.privateEndpoints',
      'properties.applicationGatewayIPConfigurations',
      'properties.ipConfigurationProfiles',
    ),
    serviceLinks: readServiceLinks(record),
    attached: getIds(record, ...ASSOCIATION_PROPERTIES.map((name) => `properties.${name}`)),
  }),
};
