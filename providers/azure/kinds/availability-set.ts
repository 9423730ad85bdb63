import { idsAt } from '../client/records.ts';
import { COMPUTE_API, type Spec } from './shared/kind.ts';

export const availabilitySet: Spec = {
  kind: 'availability-set',
  type: 'Microsoft.Compute/availabilitySets',
  service: 'compute',
  apiVersion: COMPUTE_API,
  listing: 'if-offered',
  needs: ['virtual-machine'],
  describe: (item) => ({ usedBy: idsAt(item, 'properties.virtualMachines') }),
};
