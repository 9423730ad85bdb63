import type { AzureKind } from './shared/kind.ts';
import { ON_A_SUBNET } from './shared/on-a-subnet.ts';

export const routeTable: AzureKind = {
  ...ON_A_SUBNET,
  name: 'route-table',
  type: 'Microsoft.Network/routeTables',
  listing: 'if-offered',
};
