import { type AzureKind, COMPUTE_API } from './shared/kind.ts';

export const machineExtension: AzureKind = {
  name: 'machine-extension',
  type: 'Microsoft.Compute/virtualMachines/extensions',
  ...COMPUTE_API,
  nesting: 'automatic',
};
