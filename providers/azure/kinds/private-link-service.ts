import { type ArmRecord, getIds, getText, getValues } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const privateLinkService: AzureKind = {
  ...NETWORK_API,
  listing: 'if-offered',
  name: 'private-link-service',
  type: 'Microsoft.Network/privateLinkServices',
  needs: ['private-endpoint'],
  describe: (record) => ({
    uses: getIds(
      record,
      'properties.loadBalancerFrontendIpConfigurations',
      'properties.ipConfigurations.properties.subnet',
    ),
    unusedEvidence: 'no private endpoint is connected to it',
    makes: getIds(record, 'properties.networkInterfaces'),
  }),
};

/** Reads the private endpoints that are connected to a resource of any type. They may be in any subscription. */
export function readConsumers(record: ArmRecord, kind: AzureKind): string[] {
  // A link service cannot be deleted while it has any connection, even one that carries nothing.
  const blocksDeletion = (connection: unknown): boolean =>
    kind === privateLinkService ||
    !/^(rejected|disconnected)$/i.test(getText(connection, 'privateLinkServiceConnectionState.status') ?? '');
  return getValues(record, 'properties.privateEndpointConnections.properties')
    .filter(blocksDeletion)
    .flatMap((connection) => getIds(connection, 'privateEndpoint'));
}
