import { galleryImage } from './gallery-image.ts';
import { type AzureKind, GALLERIES_API } from './shared/kind.ts';

export const galleryImageVersion: AzureKind = {
  ...GALLERIES_API,
  needs: ['scale-set'],
  name: 'gallery-image-version',
  type: 'Microsoft.Compute/galleries/images/versions',
  hidesUsers: true,
  listing: { under: galleryImage.name, path: 'versions', onlyIfOwned: true },
  nesting: 'first',
};
