// Magnum's `magnum-cluster-api` driver. Cluster API makes the cluster, and the driver adds one application credential.
import type { Producer } from './producer.ts';
import { claimIfKnown } from './shared/patterns.ts';

export const magnum: Producer = {
  name: 'magnum',
  source: 'https://github.com/vexxhost/magnum-cluster-api/blob/3890a36/magnum_cluster_api/driver.py',
  claims: {
    // The name is the cluster's UUID, which is also the name that the cluster's controllers use.
    'application-credential': ({ name, description }) =>
      name && description === `Magnum cluster (${name})` ? claimIfKnown(name, `description "${description}"`) : [],
  },
};
