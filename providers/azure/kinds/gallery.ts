import { COMPUTE_API, GALLERIES_API, type Spec } from './shared/kind.ts';

const shared = { service: 'compute', apiVersion: GALLERIES_API, needs: ['scale-set'] };

export const gallery: Spec = { ...shared, kind: 'gallery', type: 'Microsoft.Compute/galleries', listing: 'if-offered' };

export const galleryImage: Spec = {
  ...shared,
  kind: 'gallery-image',
  type: 'Microsoft.Compute/galleries/images',
  listing: { under: gallery.kind, path: 'images', onlyIfOwned: true },
  nesting: 'first',
};

export const galleryImageVersion: Spec = {
  ...shared,
  kind: 'gallery-image-version',
  type: 'Microsoft.Compute/galleries/images/versions',
  hidesUsers: true,
  listing: { under: galleryImage.kind, path: 'versions', onlyIfOwned: true },
  nesting: 'first',
};

export const image: Spec = {
  ...shared,
  kind: 'image',
  type: 'Microsoft.Compute/images',
  apiVersion: COMPUTE_API,
  hidesUsers: true,
  listing: 'if-offered',
};
