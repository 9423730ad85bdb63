import { getIds, getTexts } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const privateEndpoint: AzureKind = {
  ...NETWORK_API,
  listing: 'if-offered',
  name: 'private-endpoint',
  type: 'Microsoft.Network/privateEndpoints',
  describe(record) {
    const targets = getTexts(
      record,
      'properties.privateLinkServiceConnections.properties.privateLinkServiceId',
      'properties.manualPrivateLinkServiceConnections.properties.privateLinkServiceId',
    );
    const states = getTexts(
      record,
      'properties.privateLinkServiceConnections.properties.privateLinkServiceConnectionState.status',
      'properties.manualPrivateLinkServiceConnections.properties.privateLinkServiceConnectionState.status',
    );
    const isCutOff = states.length > 0 && states.every((state) => /^(rejected|disconnected)$/i.test(state));
    return {
      unusedEvidence: isCutOff ? 'its connection was rejected or disconnected' : undefined,
      uses: [...getIds(record, 'properties.subnet'), ...targets],
      source: targets[0],
      makes: getIds(record, 'properties.networkInterfaces'),
    };
  },
};
