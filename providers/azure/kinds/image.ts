import { type AzureKind, COMPUTE_API } from './shared/kind.ts';

export const image: AzureKind = {
  service: 'compute',
  needs: ['scale-set'],
  name: 'image',
  type: 'Microsoft.Compute/images',
  apiVersion: COMPUTE_API,
  hidesUsers: true,
  listing: 'if-offered',
};
