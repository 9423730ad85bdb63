import { idsAt, type Item, listAt, numberAt, textAt } from '../client/records.ts';
import { COMPUTE_API, type Facts, type Spec } from './shared/kind.ts';
import { identitiesOf } from './virtual-machine.ts';

const PROFILE = 'properties.virtualMachineProfile';

export const scaleSet: Spec = {
  kind: 'scale-set',
  type: 'Microsoft.Compute/virtualMachineScaleSets',
  service: 'compute',
  apiVersion: COMPUTE_API,
  role: 'machine',
  listing: 'if-offered',
  needs: ['virtual-machine', 'lock'],
  deleteQuery: { forceDeletion: 'true' },
  describe(item: Item): Facts {
    const nics = listAt(item, `${PROFILE}.networkProfile.networkInterfaceConfigurations.properties`);
    const addresses = nics.flatMap((nic) => listAt(nic, 'ipConfigurations.properties'));
    const [location, name, count] = [
      textAt(item, 'location'),
      textAt(item, 'sku.name'),
      numberAt(item, 'sku.capacity'),
    ];
    return {
      traits: { running: count !== 0 },
      uses: [
        ...nics.flatMap((nic) => idsAt(nic, 'networkSecurityGroup')),
        ...addresses.flatMap((one) =>
          idsAt(one, 'subnet', 'loadBalancerBackendAddressPools', 'loadBalancerInboundNatPools'),
        ),
        ...idsAt(item, `${PROFILE}.storageProfile.imageReference`),
        ...identitiesOf(item),
      ],
      principalId: textAt(item, 'identity.principalId'),
      size: location && name && count ? { location, name, count } : undefined,
    };
  },
};
