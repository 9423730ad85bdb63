import type { AzureKind } from './shared/kind.ts';
import { ON_A_SUBNET } from './shared/on-a-subnet.ts';

export const securityGroup: AzureKind = {
  ...ON_A_SUBNET,
  name: 'network-security-group',
  type: 'Microsoft.Network/networkSecurityGroups',
  listing: 'always',
};
