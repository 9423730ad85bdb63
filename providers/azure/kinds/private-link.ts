import { idsAt, type Item, listAt, textAt, textsAt } from '../client/records.ts';
import { type Facts, NETWORK_API, type Spec } from './shared/kind.ts';

const shared = { service: 'network', apiVersion: NETWORK_API, listing: 'if-offered' } as const;

export const privateEndpoint: Spec = {
  ...shared,
  kind: 'private-endpoint',
  type: 'Microsoft.Network/privateEndpoints',
  describe(item: Item): Facts {
    const targets = textsAt(
      item,
      'properties.privateLinkServiceConnections.properties.privateLinkServiceId',
      'properties.manualPrivateLinkServiceConnections.properties.privateLinkServiceId',
    );
    return {
      uses: [...idsAt(item, 'properties.subnet'), ...targets],
      source: targets[0],
      makes: idsAt(item, 'properties.networkInterfaces'),
    };
  },
};

export const privateLinkService: Spec = {
  ...shared,
  kind: 'private-link-service',
  type: 'Microsoft.Network/privateLinkServices',
  needs: ['private-endpoint'],
  describe: (item) => ({
    uses: idsAt(
      item,
      'properties.loadBalancerFrontendIpConfigurations',
      'properties.ipConfigurations.properties.subnet',
    ),
    makes: idsAt(item, 'properties.networkInterfaces'),
  }),
};

/** The endpoints that are connected to a resource of any type. They may be in any subscription. */
export function consumersOf(item: Item, spec: Spec): string[] {
  // A link service cannot be deleted while it has any connection, even one that carries nothing.
  const holds = (connection: unknown): boolean =>
    spec === privateLinkService ||
    !/^(rejected|disconnected)$/i.test(textAt(connection, 'privateLinkServiceConnectionState.status') ?? '');
  return listAt(item, 'properties.privateEndpointConnections.properties')
    .filter(holds)
    .flatMap((connection) => idsAt(connection, 'privateEndpoint'));
}
