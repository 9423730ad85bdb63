// OpenShift's CI jobs, which give each cluster an application credential. They record the cluster's name, to which the
// installer adds a random ending to make the id.
import type { Producer } from './producer.ts';
import { claimIfKnown } from './shared/patterns.ts';

const CLUSTER_NAME = /(?:^| )PROW_CLUSTER_NAME=(\S+)/;

export const openshiftCi: Producer = {
  name: 'openshift-ci',
  source: 'https://github.com/openshift/release/pull/43348',
  claims: {
    'application-credential': ({ description }) =>
      claimIfKnown(CLUSTER_NAME.exec(description ?? '')?.[1], `description "${description}"`),
  },
};
