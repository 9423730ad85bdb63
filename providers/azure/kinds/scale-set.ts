import { idsAt, listAt, numberAt, textAt } from '../client/records.ts';
import { type AzureKind, COMPUTE_API } from './shared/kind.ts';
import { identitiesOf } from './virtual-machine.ts';

const PROFILE = 'properties.virtualMachineProfile';

export const scaleSet: AzureKind = {
  name: 'scale-set',
  type: 'Microsoft.Compute/virtualMachineScaleSets',
  ...COMPUTE_API,
  role: 'machine',
  listing: 'if-offered',
  needs: ['virtual-machine', 'lock'],
  deleteQuery: { forceDeletion: 'true' },
  describe(record) {
    const nics = listAt(record, `${PROFILE}.networkProfile.networkInterfaceConfigurations.properties`);
    const addresses = nics.flatMap((nic) => listAt(nic, 'ipConfigurations.properties'));
    const [location, name, count] = [
      textAt(record, 'location'),
      textAt(record, 'sku.name'),
      numberAt(record, 'sku.capacity'),
    ];
    return {
      traits: { running: count !== 0 },
      uses: [
        ...nics.flatMap((nic) => idsAt(nic, 'networkSecurityGroup')),
        ...addresses.flatMap((one) =>
          idsAt(one, 'subnet', 'loadBalancerBackendAddressPools', 'loadBalancerInboundNatPools'),
        ),
        ...idsAt(record, `${PROFILE}.storageProfile.imageReference`),
        ...identitiesOf(record),
      ],
      hostNamePrefix: (textAt(record, `${PROFILE}.osProfile.computerNamePrefix`) ?? record.name).toLowerCase(),
      principalId: textAt(record, 'identity.principalId'),
      size: location && name && count ? { location, name, count } : undefined,
    };
  },
};
