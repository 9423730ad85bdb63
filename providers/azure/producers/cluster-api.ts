import type { TagHazard } from 'cloudreap/plugin';
import { parseType } from '../client/ids.ts';
import { openshiftInstaller } from './openshift-installer.ts';
import type { Producer } from './producer.ts';
import { MACHINE_PART_NAMES } from './shared/names.ts';
import { hasTagStartingWith } from './shared/tags.ts';

const PREFIX = 'sigs.k8s.io_cluster-api-provider-azure_cluster_';
const MACHINE_PREFIX = 'kubernetes.io_cluster_';
const ROLE = 'sigs.k8s.io_cluster-api-provider-azure_role';

const REMEDY = 'add the tag to spec.additionalTags of the AzureCluster or AzureManagedControlPlane';
const RECONCILED: TagHazard = {
  reason: 'Cluster API keeps rewriting its tags through Azure Service Operator, which erases any other tag',
  remedy: REMEDY,
};
const REWRITTEN: TagHazard = {
  reason: 'Cluster API replaces all tags of the resource whenever it changes one of the rules',
  remedy: REMEDY,
};

/**
 * The hazards by resource type. CAPZ never updates a public IP, a route table or an availability set, so a tag is safe
 * on those.
 */
const TAG_HAZARDS = new Map([
  // See azure/services/aso/tags.go, and the services that are built on that package.
  ['microsoft.resources/resourcegroups', RECONCILED],
  ['microsoft.containerservice/managedclusters', RECONCILED],
  ['microsoft.network/virtualnetworks', RECONCILED],
  ['microsoft.network/natgateways', RECONCILED],
  ['microsoft.network/bastionhosts', RECONCILED],
  ['microsoft.network/privateendpoints', RECONCILED],
  // See spec.go in azure/services/securitygroups and azure/services/loadbalancers.
  ['microsoft.network/networksecuritygroups', REWRITTEN],
  ['microsoft.network/loadbalancers', REWRITTEN],
]);

/** Cluster API's provider for Azure (CAPZ). Its tags hold a cluster's name, and not its namespace. */
export const clusterApi: Producer = {
  name: 'cluster-api',
  source: 'https://github.com/kubernetes-sigs/cluster-api-provider-azure/tree/main/azure/services',
  ownershipTagPrefixes: [PREFIX, MACHINE_PREFIX],
  clusterIds: 'reusable',
  hasMade: (subject) => hasTagStartingWith(subject, PREFIX),
  describe: {
    'virtual-machine': ({ tags }) => (tags.get(ROLE) === 'control-plane' ? { traits: { urgent: true } } : undefined),
    'load-balancer': ({ tags }) => (tags.get(ROLE) === 'apiserver' ? { servesApi: true } : undefined),
  },
  // OpenShift's installer runs the provider only until the cluster is up.
  tagHazard: ({ resource }, taggers) =>
    taggers.has(openshiftInstaller) ? undefined : TAG_HAZARDS.get(parseType(resource.id)),
  machinePartNames: MACHINE_PART_NAMES,
};
