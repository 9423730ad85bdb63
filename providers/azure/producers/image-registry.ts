import type { Producer } from './producer.ts';

export const REGISTRY_ACCOUNT_PREFIX = 'imageregistry';

/** OpenShift's image registry operator, which stores the images in an account of its own. */
export const imageRegistry: Producer = {
  name: 'image-registry',
  source: 'https://github.com/openshift/cluster-image-registry-operator/tree/master/pkg/storage/azure',
  hasMade: ({ kind, record }) => kind === 'storage-account' && record.name.startsWith(REGISTRY_ACCOUNT_PREFIX),
};
