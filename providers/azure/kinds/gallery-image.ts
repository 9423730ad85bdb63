import { gallery } from './gallery.ts';
import { type AzureKind, GALLERIES_API } from './shared/kind.ts';

export const galleryImage: AzureKind = {
  ...GALLERIES_API,
  needs: ['scale-set'],
  name: 'gallery-image',
  type: 'Microsoft.Compute/galleries/images',
  listing: { under: gallery.name, path: 'images', onlyIfOwned: true },
  nesting: 'first',
};
