import type { BaseRecord } from '../client/records.ts';
import { CLUSTER_TAG, INSTALLER_DESCRIPTION } from './claims.ts';

/** The first that fits a resource's name, description or a tag names its likely producer. */
const SIGNS: readonly [string, RegExp][] = [
  ['machine-api', /openshift-machine-api-/],
  ['kuryr', /kuryr|^ns\/.+-(sub)?net$|^sg\/|^[0-9a-f-]{36}\/|(^|,)openshiftClusterID=[^,]+,/],
  ['installer', new RegExp(`^${INSTALLER_DESCRIPTION}$|openshift-cluster-api-guests-|-bootstrap-fip$`)],
  ['cluster-api', /cluster-api-provider-openstack|^k8s-cluster(api)?-/],
  ['ingress-controller', /^kube_ingress_|Kubernetes [Ii]ngress /],
  ['cloud-controller', /^kube_service_|^lb-sg-|Kubernetes external service /],
  ['cinder-csi', /Cinder CSI driver$/],
  ['manila-csi', /manila\.csi\.openstack\.org$/],
  ['octavia', /^(octavia|ovn)-lb-/],
  ['egress-ip', /^egressip-/],
  ['image-registry', /-image-registry-/],
];

const TAGGING_PRODUCERS = new Set(['machine-api', 'kuryr', 'installer']);

function hasClusterTag({ tags }: BaseRecord): boolean {
  return tags?.some((tag) => tag.startsWith(`${CLUSTER_TAG}=`)) ?? false;
}

export function producerOf(record: BaseRecord): string | undefined {
  const texts = [record.name ?? '', record.description ?? '', ...(record.tags ?? [])];
  const producer = SIGNS.find(([, sign]) => texts.some((text) => sign.test(text)))?.[0];
  if (producer) return producer;
  if (record.description?.startsWith(`${CLUSTER_TAG}=`)) return 'kuryr';
  return hasClusterTag(record) ? 'installer' : undefined;
}

/** OpenShift's producers tag all their Neutron resources; upstream ones tag none. `parent` speaks for a bare resource. */
export function missingClusterTag(record: BaseRecord, parent?: BaseRecord): string | undefined {
  const producer = producerOf(record) ?? (parent && producerOf(parent));
  return TAGGING_PRODUCERS.has(producer ?? '') && !hasClusterTag(record) ? `tag ${CLUSTER_TAG}` : undefined;
}
