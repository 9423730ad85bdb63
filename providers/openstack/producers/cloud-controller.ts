// The OpenStack cloud controller manager, which makes a load balancer for each Service. It knows its cluster only by its
// own `--cluster-name`. It keeps the other tags of a load balancer when it changes its own, so ours are safe.
import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import type { Producer } from './producer.ts';
import { claimOwnership, matchDescription } from './shared/patterns.ts';

const PREFIX = 'kube_service_';
/** A namespace and a Service name contain no underscore, so everything before them is the cluster's name. */
const NAME = /^kube_service_(.*)_([^_]+)_([^_]+)$/s;
const DESCRIPTION = /^(?:Floating IP for )?Kubernetes external service \S+ from cluster (\S+)$/;
const GROUP_DESCRIPTION = /^Security Group for \S+ Service LoadBalancer in cluster (\S+)$/;
/** Old releases left the cluster out. */
const SERVICE_IN_DESCRIPTION = /^(?:Floating IP for )?Kubernetes external service (\S+\/\S+)(?: from cluster \S*)?$/;
const SERVICE_OF_GROUP = /^Security Group for (\S+\/\S+) Service LoadBalancer/;

export const cloudController: Producer = {
  name: 'cloud-controller',
  source: 'https://github.com/kubernetes/cloud-provider-openstack/blob/c453fb7/pkg/openstack/loadbalancer.go',
  sign: /^kube_service_|^lb-sg-|Kubernetes external service /,
  readDescription: (description) => [
    ...matchDescription(description, DESCRIPTION, 'controller'),
    ...matchDescription(description, GROUP_DESCRIPTION, 'controller'),
  ],
  claims: {
    // Renaming a cluster rewrites the name and tags but not the description, so all three are read. On a load balancer
    // that the controller did not name, a tag only shows that a Service uses it.
    'load-balancer': (record) => (record.name?.startsWith(PREFIX) ? [...readName(record), ...readTags(record)] : []),
    listener: readTags,
    'security-group': readName,
  },
  services: {
    namePrefix: PREFIX,
    sharing: { isPoolOf: ({ name, tags }, tag) => Boolean(name?.endsWith(`_${tag}`) || tags?.includes(tag)) },
    loadBalancerDescription: /^Kubernetes external service /,
    addressDescription: /^Floating IP for Kubernetes external service /,
    groupName: /^lb-sg-/,
    readCluster,
    readObject,
    readGroupUid: (name) => /^lb-sg-([0-9a-f-]{36})-/.exec(name)?.[1],
  },
};

function readCluster(name: string): string | undefined {
  return NAME.exec(name)?.[1];
}

function readName({ name }: BaseRecord): Claim[] {
  return claimOwnership(readCluster(name ?? ''), `name ${name}`, 'controller');
}

function readTags({ tags }: BaseRecord): Claim[] {
  return (tags ?? []).flatMap((tag) => claimOwnership(readCluster(tag), `tag ${tag}`, 'controller'));
}

function readObject(text: string): string | undefined {
  const [, , namespace, name] = NAME.exec(text) ?? [];
  const service = namespace
    ? `${namespace}/${name}`
    : (SERVICE_IN_DESCRIPTION.exec(text) ?? SERVICE_OF_GROUP.exec(text))?.[1];
  return service && `service ${service}`;
}
