import type { Claim, Purpose } from 'cloudreap/plugin';
import { parseType } from '../client/ids.ts';
import { type ArmRecord, getTag, getTexts } from '../client/records.ts';
import { BOUND_ELSEWHERE, type Facts } from '../facts.ts';
import type { Producer, Subject, TaggedRecord } from './producer.ts';

const CLUSTER_KEY = 'k8s-azure-cluster-name';
const CLUSTER_KEYS = [CLUSTER_KEY, 'kubernetes-cluster-name'];
/** The cluster name that the cloud provider uses unless it is given another. */
const DEFAULT_NAME = 'kubernetes';
/** A Service's resources are named `a` followed by its uid without dashes, cut to 32 characters. */
const SERVICE_NAME = /a[0-9a-f]{31}/;

/** The cloud controller manager, which makes the load balancers and public IPs of Services. */
export const cloudProvider: Producer = {
  name: 'cloud-provider',
  source: 'https://github.com/kubernetes-sigs/cloud-provider-azure/tree/master/pkg/provider',
  readTag(key, value, record) {
    if (!CLUSTER_KEYS.includes(key) || !value || value === DEFAULT_NAME) return undefined;
    const strength = weighClusterTag(record);
    return strength ? { cluster: value, strength, nameKind: 'controller' } : undefined;
  },
  hasMade: ({ tags }) => CLUSTER_KEYS.some((key) => tags.has(key)),
  describe: {
    'public-ip': describeAddress,
    'load-balancer': ({ record }) =>
      isLoadBalancerOf(record.name, DEFAULT_NAME)
        ? {
            groupEvidence: 'Service load balancer with the default cluster name "kubernetes" in',
            controllerName: DEFAULT_NAME,
          }
        : undefined,
  },
  isNamedFor: { 'load-balancer': isLoadBalancerOf },
  serviceNameStart: new RegExp(`^${SERVICE_NAME.source}`),
};

/** The cloud provider names its load balancers after the cluster, and does not tag them. */
function isLoadBalancerOf(name: string, cluster: string): boolean {
  return name === cluster || name === `${cluster}-internal`;
}

/**
 * Reads the Services that a public IP was created for. The cloud provider empties the list just before it deletes the
 * address.
 */
function readServices(record: TaggedRecord): string | undefined {
  return getTag(record, 'k8s-azure-service') || (getTag(record, 'service') ?? getTag(record, 'k8s-azure-service'));
}

/** To the cloud provider, an address that names no Service is the user's, whichever cluster it names. */
function weighClusterTag(record: TaggedRecord): Claim['strength'] | undefined {
  if (parseType(record.id ?? '') !== 'microsoft.network/publicipaddresses') return 'mark';
  const services = readServices(record);
  if (services === undefined) return undefined;
  return services ? 'mark' : 'hint';
}

function describeAddress({ record, tags }: Subject, { usedBy = [] }: Facts): Facts | undefined {
  const services = readServices(record);
  if (!services) return undefined;
  const isUnnamed = tags.get(CLUSTER_KEY) === DEFAULT_NAME;
  return {
    traits: {
      purpose: describePurpose(record, services, {
        inUse: usedBy.length ? BOUND_ELSEWHERE : undefined,
        controllerName: isUnnamed ? DEFAULT_NAME : undefined,
      }),
    },
    groupEvidence: isUnnamed ? 'Service public IP with the default cluster name "kubernetes" in' : undefined,
  };
}

function describePurpose(record: ArmRecord, list: string, more: Partial<Purpose>): Purpose | undefined {
  const services = list.split(',').flatMap((service) => service.trim() || []);
  if (!services.length || !record.properties) return undefined;
  const names = [...getTexts(record, 'properties.ipAddress'), ...(SERVICE_NAME.exec(record.name.toLowerCase()) ?? [])];
  return {
    type: 'service',
    names,
    objects: services.map((service) => `service ${service}`),
    recordedAs: 'address',
    ...more,
  };
}
