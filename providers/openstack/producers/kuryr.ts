// Kuryr, a network plugin of OpenShift up to 4.14, and what the network operator sets up for it.
import type { BaseRecord } from '../client/records.ts';
import { CLUSTER_KEY, CLUSTER_TAG } from './installer.ts';
import type { Producer } from './producer.ts';
import { listTexts, matchName, matchTagsInDescription } from './shared/patterns.ts';

const TAG = new RegExp(`^${CLUSTER_KEY}=(.+)$`, 's');
const SIGN = new RegExp(`kuryr|^ns/.+-(sub)?net$|^sg/|^[0-9a-f-]{36}/|(^|,)${CLUSTER_KEY}=[^,]+,`);

export const kuryr: Producer = {
  name: 'kuryr',
  source: 'https://github.com/openshift/kuryr-kubernetes/tree/c917bd0/kuryr_kubernetes/controller/drivers',
  sign: SIGN,
  mayHaveMade: hasTagAsDescription,
  // Kuryr also writes its tags into the description, which is there even if the call to tag the resource failed.
  readDescription: (description) => matchTagsInDescription(description, TAG),
  claims: {
    network: (network) => matchName(network, /^kuryr-service-network$/),
    subnet: (subnet) => matchName(subnet, /^kuryr-service-subnet$/),
    'subnet-pool': (pool) => matchName(pool, /^kuryr-pod-subnetpool$/),
    'security-group': (group) => matchName(group, /^kuryr-pods-security-group$/),
  },
  requiredTag: CLUSTER_TAG,
  // Kuryr keeps pools of unused ports for future pods.
  isSpare: { port: hasMade },
  // This device owner looks like a Nova availability zone, but is not one.
  ports: { subportOwner: 'compute:kuryr' },
};

function hasTagAsDescription({ description }: BaseRecord): boolean {
  return description?.startsWith(`${CLUSTER_KEY}=`) ?? false;
}

function hasMade(record: BaseRecord): boolean {
  return hasTagAsDescription(record) || listTexts(record).some((text) => SIGN.test(text));
}
