import { type AzureKind, GALLERIES_API } from './shared/kind.ts';

export const gallery: AzureKind = {
  ...GALLERIES_API,
  needs: ['scale-set'],
  name: 'gallery',
  type: 'Microsoft.Compute/galleries',
  listing: 'if-offered',
};
