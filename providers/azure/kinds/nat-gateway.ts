import type { AzureKind } from './shared/kind.ts';
import { ON_A_SUBNET } from './shared/on-a-subnet.ts';

export const natGateway: AzureKind = {
  ...ON_A_SUBNET,
  name: 'nat-gateway',
  type: 'Microsoft.Network/natGateways',
  listing: 'if-offered',
};
