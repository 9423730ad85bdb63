import type { Producer } from './producer.ts';
import { hasTagStartingWith } from './shared/tags.ts';

const PREFIX = 'openshift.io_cloud-credential-operator_';

/** ccoctl creates OpenShift's workload identities. The user chooses the name in its tag, so the tag is only a hint. */
export const ccoctl: Producer = {
  name: 'ccoctl',
  source: 'https://github.com/openshift/cloud-credential-operator/tree/master/pkg/cmd/provisioning/azure',
  readTag: (key, value) =>
    key.startsWith(PREFIX) && value === 'owned'
      ? { cluster: key.slice(PREFIX.length), strength: 'hint', onlyIfKnown: true }
      : undefined,
  hasMade: (subject) => hasTagStartingWith(subject, PREFIX),
};
