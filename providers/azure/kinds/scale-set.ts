import { getIds, getNumber, getText, getValues } from '../client/records.ts';
import { type AzureKind, COMPUTE_API } from './shared/kind.ts';
import { readIdentities } from './virtual-machine.ts';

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
    const nics = getValues(record, `${PROFILE}.networkProfile.networkInterfaceConfigurations.properties`);
    const addresses = nics.flatMap((nic) => getValues(nic, 'ipConfigurations.properties'));
    const location = getText(record, 'location');
    const name = getText(record, 'sku.name');
    const count = getNumber(record, 'sku.capacity');
    return {
      traits: { running: count !== 0, billing: { isDeallocated: count === 0 } },
      unusedEvidence: count === 0 ? 'it has no instances' : undefined,
      uses: [
        ...nics.flatMap((nic) => getIds(nic, 'networkSecurityGroup')),
        ...addresses.flatMap((one) =>
          getIds(one, 'subnet', 'loadBalancerBackendAddressPools', 'loadBalancerInboundNatPools'),
        ),
        ...getIds(record, `${PROFILE}.storageProfile.imageReference`),
        ...readIdentities(record),
      ],
      hostNamePrefix: (getText(record, `${PROFILE}.osProfile.computerNamePrefix`) ?? record.name).toLowerCase(),
      principalId: getText(record, 'identity.principalId'),
      size: location && name && count ? { location, name, count } : undefined,
    };
  },
};
