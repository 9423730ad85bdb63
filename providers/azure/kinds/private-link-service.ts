import { type ArmRecord, idsAt, listAt, textAt } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const privateLinkService: AzureKind = {
  ...NETWORK_API,
  listing: 'if-offered',
  name: 'private-link-service',
  type: 'Microsoft.Network/privateLinkServices',
  needs: ['private-endpoint'],
  describe: (record) => ({
    uses: idsAt(
      record,
      'properties.loadBalancerFrontendIpConfigurations',
      'properties.ipConfigurations.properties.subnet',
    ),
    makes: idsAt(record, 'properties.networkInterfaces'),
  }),
};

/** The endpoints that are connected to a resource of any type. They may be in any subscription. */
export function consumersOf(record: ArmRecord, kind: AzureKind): string[] {
  // A link service cannot be deleted while it has any connection, even one that carries nothing.
  const holds = (connection: unknown): boolean =>
    kind === privateLinkService ||
    !/^(rejected|disconnected)$/i.test(textAt(connection, 'privateLinkServiceConnectionState.status') ?? '');
  return listAt(record, 'properties.privateEndpointConnections.properties')
    .filter(holds)
    .flatMap((connection) => idsAt(connection, 'privateEndpoint'));
}
