// OpenShift's image registry operator, which stores images in a Swift container.
import type { Producer } from './producer.ts';
import { matchMetadata } from './shared/patterns.ts';

/** Swift does not preserve the case of a metadata key, so the client returns keys in lower case. */
const CLUSTER_KEY = 'openshiftclusterid';

export const imageRegistry: Producer = {
  name: 'image-registry',
  source: 'https://github.com/openshift/cluster-image-registry-operator/tree/main/pkg/storage/swift',
  sign: /-image-registry-/,
  // A container without this metadata existed before the cluster, so its name alone proves nothing.
  claims: { container: (container) => matchMetadata(container, CLUSTER_KEY) },
};
